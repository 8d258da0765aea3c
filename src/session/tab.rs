//! The only way to a page: a `Tab` to read it, an `InputTab` to act on it.

use std::ops::Deref;
use std::sync::Arc;

use super::recorder::Recorder;
use super::{
    Call, Class, Control, Effect, Frame, HeldTab, Holding, PageState, Returned, Session, TabEvents, TabId, Turn,
};
use crate::bidi::browsing_context::UserPrompt;
use crate::bidi::script::LocalValue;
use crate::bidi::{ContextId, Reads, Targeted};
use crate::browser::gaps::input::Abilities;
use crate::browser::gaps::script::Order;
use crate::browser::gaps::{Gap, ReadingGap};
use crate::error::{Code, Error, Result};
use crate::util::{Locked, one_line};

/// A held tab, for the length of one command. Cheap to clone.
#[derive(Clone)]
pub struct Tab {
    pub(super) turn: Turn,
    pub(super) held: Arc<HeldTab>,
}

/// A tab that the command may also change.
#[derive(Clone)]
pub struct InputTab(pub(super) Tab);

impl Tab {
    pub fn id(&self) -> TabId {
        self.held.id
    }

    pub fn context(&self) -> &ContextId {
        &self.held.context
    }

    pub fn url(&self) -> String {
        self.held.url()
    }

    /// The tab's own context and every frame in it, in no order.
    pub fn frames(&self) -> Vec<(ContextId, Frame)> {
        self.held.state.borrow().frames.clone().into_iter().collect()
    }

    pub fn frame(&self, context: &ContextId) -> Option<Frame> {
        self.held.state.borrow().frames.get(context).cloned()
    }

    pub fn dialog(&self) -> Option<UserPrompt> {
        self.held.state.borrow().dialog.clone()
    }

    /// For a command that must know beforehand that it would not be sent.
    pub fn require_no_dialog(&self) -> Result<()> {
        self.dialog().map_or(Ok(()), |dialog| Err(blocked(&dialog)))
    }

    /// Learns of a page, and its frames, that came without an announcement. Its commit is then among the events.
    pub async fn catch_up(&self) -> Result<()> {
        self.session().catch_up_with(&self.held).await
    }

    pub fn events(&self) -> TabEvents {
        self.held.events()
    }

    pub fn holding(&self) -> &Holding {
        &self.held.holding
    }

    pub fn control(&self) -> &Control {
        &self.held.control
    }

    /// Returns once the tab is no longer held, with the reason.
    pub async fn gone(&self) -> Error {
        self.held.gone().await
    }

    pub fn recorder(&self) -> &Recorder {
        &self.held.recorder
    }

    /// The tab's one value of this type, made on first use.
    pub fn memory<T: Default + Send + Sync + 'static>(&self) -> Arc<T> {
        self.held.memory.get()
    }

    pub fn turn(&self) -> &Turn {
        &self.turn
    }

    pub fn session(&self) -> &Arc<Session> {
        &self.turn.session
    }

    pub fn call(&self) -> &Call {
        &self.turn.call
    }

    pub async fn send<C: Reads>(&self, command: &C) -> Result<C::Reply> {
        self.send_any(command).await
    }

    pub async fn gap<G: ReadingGap>(&self, frame: &ContextId, gap: G) -> Result<G::Output> {
        self.guarded(frame, false, gap.fill(&self.session().host.browser, frame)).await
    }

    /// Calls a function of the page library; `page::script` is the typed way to do so.
    pub async fn call_library(&self, frame: &ContextId, arguments: &[LocalValue], order: Order) -> Result<Returned> {
        let host = &self.session().host;
        self.guarded(frame, false, host.library.call(&host.browser, frame, arguments, order)).await
    }

    async fn send_any<C: Targeted>(&self, command: &C) -> Result<C::Reply> {
        let exchange = self.session().host.browser.client.send(command);
        self.guarded(command.context(), C::PASSES_DIALOG, exchange).await
    }

    /// Runs an exchange with a frame of this tab, and gives up when its reply can no longer come.
    async fn guarded<T>(
        &self,
        frame: &ContextId,
        passes_dialog: bool,
        exchange: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let obstacle = |state: &PageState| {
            let frame_gone =
                || (!state.frames.contains_key(frame)).then(|| Code::FrameGone.because("the frame is gone"));
            state
                .gone
                .clone()
                .or_else(frame_gone)
                .or_else(|| state.dialog.as_ref().filter(|_| !passes_dialog).map(blocked))
        };
        let mut changes = self.held.state.subscribe();
        if let Some(error) = obstacle(&changes.borrow_and_update()) {
            return Err(error);
        }
        let obstructed = async {
            // The sender lives in `self.held`, so this cannot fail.
            while changes.changed().await.is_ok() {
                if let Some(error) = obstacle(&changes.borrow_and_update()) {
                    return error;
                }
            }
            std::future::pending().await
        };
        // No browser announces the end of the frames of a page that was left.
        let note_if_gone = |error: &Error| {
            if frame != self.context() && error.details.get("bidi_error").is_some_and(|code| code == "no such frame") {
                self.held.state.send_modify(|state| state.remove_frame(frame));
            }
        };
        tokio::select! {
            biased;
            reply = exchange => reply.inspect_err(note_if_gone),
            error = obstructed => Err(error),
            () = self.session().host.browser.crash_of(self.context()), if self.turn.intent.class != Class::Navigate => {
                Err(Code::TabCrashed.because(format!("the page in tab {} has crashed", self.id())))
            }
        }
    }
}

fn blocked(dialog: &UserPrompt) -> Error {
    let text = one_line(&dialog.message, 500);
    Code::DialogOpen
        .because(format!("the page waits on a dialog ({}): {text:?}", dialog.r#type))
        .with_detail("dialog", serde_json::json!({"type": dialog.r#type, "message": text}))
}

impl InputTab {
    pub fn abilities(&self) -> Abilities {
        self.session().host.browser.abilities()
    }

    pub fn effect(&self) -> &Effect {
        &self.call().effect
    }

    /// Sends any command. Whoever calls it moves the `effect`, since only they know what counts as evidence.
    pub async fn act<C: Targeted>(&self, command: &C) -> Result<C::Reply> {
        self.0.send_any(command).await
    }

    /// Has this done when the session lets go of the tab, open or closed, to undo a change that would outlast that.
    pub fn when_released(&self, gap: impl Gap + 'static) {
        let (host, context) = (self.session().host.clone(), self.context().clone());
        self.held.undo.locked().push(Box::pin(async move { drop(gap.fill(&host.browser, &context).await) }));
    }

    pub async fn act_by_gap<G: Gap>(&self, frame: &ContextId, gap: G) -> Result<G::Output> {
        self.0.guarded(frame, false, gap.fill(&self.session().host.browser, frame)).await
    }
}

impl Deref for InputTab {
    type Target = Tab;

    fn deref(&self) -> &Tab {
        &self.0
    }
}
