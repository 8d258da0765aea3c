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
    fn enter(daemon: Daemon) -> impl Future<Output = Result<Self>> + Send;

    fn as_tab(&self) -> Option<&Tab> {
        None
    }
}

/// A command before the gate: the scope of verbs that need no session.
#[derive(Clone)]
pub struct Daemon {
    pub runner: Arc<Runner>,
    pub call: Arc<Call>,
    pub options: Options,
    pub(super) intent: Intent,
    pub(super) session: Option<Arc<Session>>,
}

impl Daemon {
    /// `--session`, or else `TABVALET_SESSION`.
    pub fn session_id(&self) -> Option<&str> {
        self.options.session.as_deref().or(self.call.caller.environment.session.as_deref()).map(str::trim)
    }
}

pub(super) fn session_required(verb: &str) -> Error {
    Code::SessionRequired.because(format!("`{verb}` needs a session"))
}

impl Scope for Daemon {
    const REACH: Reach = Reach::Daemon;

    async fn enter(daemon: Daemon) -> Result<Daemon> {
        Ok(daemon)
    }
}

impl Scope for Turn {
    const REACH: Reach = Reach::Session;

    async fn enter(daemon: Daemon) -> Result<Turn> {
        daemon.session.ok_or_else(|| session_required(daemon.intent.verb))?.enter(daemon.call, daemon.intent)
    }
}

impl Scope for Tab {
    const REACH: Reach = Reach::Tab;

    async fn enter(daemon: Daemon) -> Result<Tab> {
        Turn::enter(daemon).await?.tab().await
    }

    fn as_tab(&self) -> Option<&Tab> {
        Some(self)
    }
}

impl Scope for InputTab {
    const REACH: Reach = Reach::InputTab;

    async fn enter(daemon: Daemon) -> Result<InputTab> {
        Turn::enter(daemon).await?.input_tab().await
    }

    fn as_tab(&self) -> Option<&Tab> {
        Some(self)
    }
}

/// A turn that also reaches the runner, to run other commands or to start what outlasts the session.
pub struct Conductor {
    pub(super) daemon: Daemon,
    pub(super) turn: Turn,
}

impl Scope for Conductor {
    const REACH: Reach = Reach::Session;

    async fn enter(daemon: Daemon) -> Result<Conductor> {
        Ok(Conductor { turn: Turn::enter(daemon.clone()).await?, daemon })
    }
}
