//! The only way to a page: a `Tab` to read it, an `InputTab` to act on it.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use url::Url;

use super::consent::Confirmation;
use super::recorder::Recorder;
use super::state::TabState;
use super::{
    Call, Class, Control, Effect, Frame, HeldTab, Holding, PageState, Session, TabEvents, TabId, Turn, policy,
};
use crate::bidi::browsing_context::UserPrompt;
use crate::bidi::{ContextId, Reads, Targeted};
use crate::browser::workarounds::input::Abilities;
use crate::browser::workarounds::{ReadingWorkaround, Workaround};
use crate::error::{Code, Error, Result};
use crate::util::{Locked, one_line};

/// A held tab, for the length of one command. Cheap to clone.
///
/// It can read:
/// ```
/// # use tabvalet::{page::script::{self, ReadingFunction}, session::Tab};
/// # async fn verb(tab: Tab, function: impl ReadingFunction) {
/// let _ = script::read(&tab, tab.context(), &function).await;
/// let _ = tab.session().host.kind();
/// # }
/// ```
/// An `InputTab` can also call a function that sends input:
/// ```
/// # use tabvalet::{page::script::{self, ActingFunction}, session::InputTab};
/// # async fn verb(tab: InputTab, function: impl ActingFunction) {
/// let _ = script::act(&tab, tab.context(), &function).await;
/// # }
/// ```
/// A `Tab` cannot:
/// ```compile_fail,E0308
/// # use tabvalet::{page::script::{self, ActingFunction}, session::Tab};
/// # async fn verb(tab: Tab, function: impl ActingFunction) {
/// let _ = script::act(&tab, tab.context(), &function).await;
/// # }
/// ```
/// Nor can it pass such a function off as one that reads:
/// ```compile_fail,E0277
/// # use tabvalet::{page::script::{self, ActingFunction}, session::Tab};
/// # async fn verb(tab: Tab, function: impl ActingFunction) {
/// let _ = script::read(&tab, tab.context(), &function).await;
/// # }
/// ```
/// Nor can it reach the connection:
/// ```compile_fail,E0616
/// # async fn verb(tab: tabvalet::session::Tab) {
/// let _ = &tab.session().host.browser.client;
/// # }
/// ```
#[derive(Clone)]
pub struct Tab {
    pub(super) turn: Turn,
    pub(super) held: Arc<HeldTab>,
    pub(super) confirmation: Arc<Mutex<Confirmation>>,
    pub(super) watching_for_popups: Option<Arc<policy::Watching>>,
    /// Whether it reaches frames that may not be read; see `InputTab::for_fences`.
    reaches_all_frames: bool,
}

/// A tab that the command may also change.
#[derive(Clone)]
pub struct InputTab(pub(super) Tab);

impl Tab {
    pub(super) fn new(turn: Turn, held: Arc<HeldTab>) -> Tab {
        Tab { turn, held, confirmation: Arc::default(), watching_for_popups: None, reaches_all_frames: false }
    }

    /// For the person's own use, to which no rule for agents applies.
    pub(super) fn unrestricted(turn: Turn, held: Arc<HeldTab>) -> Tab {
        Tab { reaches_all_frames: true, ..Tab::new(turn, held) }
    }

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
        self.held.page.borrow().frames.clone().into_iter().collect()
    }

    pub fn frame(&self, context: &ContextId) -> Option<Frame> {
        self.held.page.borrow().frames.get(context).cloned()
    }

    /// The addresses of a frame and of the pages around it. A blank frame has the origin of the one around it.
    pub(super) fn addresses_around(&self, frame: &ContextId) -> Vec<Url> {
        let frames = std::iter::successors(self.frame(frame), |frame| self.frame(frame.parent.as_ref()?));
        let address = |frame: Frame| match frame.parent {
            Some(_) => frame.url,
            None => self.session().origin_page_of(&self.held),
        };
        frames.filter_map(|frame| address(frame).parse().ok()).collect()
    }

    /// Refuses a frame that the policy forbids, or whose site is not lent. Every exchange with a frame passes here.
    pub async fn permit_reading(&self, frame: &ContextId) -> Result<()> {
        for url in self.addresses_around(frame) {
            policy::permit_address(self.session(), url.as_str())?;
            self.session().permit_showing(&self.held, &url).await?;
        }
        Ok(())
    }

    pub fn dialog(&self) -> Option<UserPrompt> {
        self.held.page.borrow().dialog.clone()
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

    pub fn state(&self) -> &TabState {
        &self.held.state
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

    pub async fn read_by_workaround<G: ReadingWorkaround>(
        &self,
        frame: &ContextId,
        workaround: G,
    ) -> Result<G::Output> {
        self.guarded(frame, false, workaround.run(&self.session().host.browser, frame)).await
    }

    async fn send_any<C: Targeted>(&self, command: &C) -> Result<C::Reply> {
        let exchange = self.session().host.browser.client.send(command);
        self.guarded(command.context(), C::PASSES_DIALOG, exchange).await
    }

    /// Runs an exchange with a frame of this tab, if the frame may be used.
    pub(super) async fn guarded<T>(
        &self,
        frame: &ContextId,
        passes_dialog: bool,
        exchange: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        if !self.reaches_all_frames {
            self.permit_reading(frame).await?;
        }
        let reply = self.unless_obstructed(frame, passes_dialog, exchange).await?;
        // The reply may be from the frame's next page. An action must still hear what became of its input.
        if !self.reaches_all_frames && !matches!(self.turn.intent.class, Class::Input | Class::Script) {
            self.permit_reading(frame).await?;
        }
        Ok(reply)
    }

    /// Gives up on an exchange when its reply can no longer come.
    async fn unless_obstructed<T>(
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
        let mut changes = self.held.page.subscribe();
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
                self.held.page.send_modify(|state| state.remove_frame(frame));
            }
        };
        tokio::select! {
            biased;
            reply = exchange => reply.inspect_err(note_if_gone),
            error = obstructed => Err(error),
            // A navigation is the way out of an earlier crash.
            () = self.session().host.browser.crash_of(self.context(), self.turn.intent.class == Class::Navigate) => {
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
        match self.turn.intent.class {
            // The way out of a page that may not be used must stay open.
            Class::Navigate => {
                let exchange = self.session().host.browser.client.send(command);
                self.unless_obstructed(command.context(), C::PASSES_DIALOG, exchange).await
            }
            _ => self.0.send_any(command).await,
        }
    }

    /// A handle that also reaches forbidden frames, only to keep stray input out of them.
    pub fn for_fences(&self) -> InputTab {
        InputTab(Tab { reaches_all_frames: true, ..self.0.clone() })
    }

    /// Has this done when the session lets go of the tab, open or closed, to undo a change that would outlast that.
    pub fn when_released(&self, workaround: impl Workaround + 'static) {
        let (host, context) = (self.session().host.clone(), self.context().clone());
        self.held.undo.locked().push(Box::pin(async move { drop(workaround.run(&host.browser, &context).await) }));
    }

    pub async fn act_by_workaround<G: Workaround>(&self, frame: &ContextId, workaround: G) -> Result<G::Output> {
        self.0.guarded(frame, false, workaround.run(&self.session().host.browser, frame)).await
    }
}

impl Deref for InputTab {
    type Target = Tab;

    fn deref(&self) -> &Tab {
        &self.0
    }
}
