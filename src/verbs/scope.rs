//! What a verb can reach is its one parameter's type.

use std::sync::Arc;

use super::{Options, Runner};
use crate::error::{Code, Error, Result};
use crate::session::{Call, InputTab, Intent, Session, Tab, Turn};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Needs no session.
    Daemon,
    Session,
    Tab,
    InputTab,
}

pub trait Scope: Sized + Send {
    const REACH: Reach;
    fn enter(request: Request) -> impl Future<Output = Result<Self>> + Send;

    fn as_tab(&self) -> Option<&Tab> {
        None
    }
}

/// A command before the gate: the scope of verbs that need no session.
#[derive(Clone)]
pub struct Request {
    pub runner: Arc<Runner>,
    pub call: Arc<Call>,
    pub options: Options,
    pub(super) intent: Intent,
    pub(super) session: Option<Arc<Session>>,
}

impl Request {
    /// `--session`, or else `TABVALET_SESSION`.
    pub fn session_id(&self) -> Option<&str> {
        self.options.session.as_deref().or(self.call.caller.environment.session.as_deref()).map(str::trim)
    }
}

pub(super) fn session_required(verb: &str) -> Error {
    Code::SessionRequired.because(format!("`{verb}` needs a session"))
}

impl Scope for Request {
    const REACH: Reach = Reach::Daemon;

    async fn enter(request: Request) -> Result<Request> {
        Ok(request)
    }
}

impl Scope for Turn {
    const REACH: Reach = Reach::Session;

    async fn enter(request: Request) -> Result<Turn> {
        request.session.ok_or_else(|| session_required(request.intent.verb))?.enter(request.call, request.intent)
    }
}

impl Scope for Tab {
    const REACH: Reach = Reach::Tab;

    async fn enter(request: Request) -> Result<Tab> {
        Turn::enter(request).await?.tab().await
    }

    fn as_tab(&self) -> Option<&Tab> {
        Some(self)
    }
}

impl Scope for InputTab {
    const REACH: Reach = Reach::InputTab;

    async fn enter(request: Request) -> Result<InputTab> {
        Turn::enter(request).await?.input_tab().await
    }

    fn as_tab(&self) -> Option<&Tab> {
        Some(self)
    }
}
