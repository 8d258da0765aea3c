//! A tab that a session holds, and what its events have told of it.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, watch};

use super::browser_ui::BrowserUi;
use super::consent::Control;
use super::library::CHANNEL;
use super::loans::{Lease, Loans};
use super::meanwhile::Meanwhile;
use super::policy::Guards;
use super::recorder::Recorder;
use super::state::TabState;
use super::tab_setup::TabSetup;
use crate::bidi::browsing_context::{Info, NavigationInfo, UserPrompt};
use crate::bidi::{ContextId, Event, json};
use crate::error::Error;
use crate::extension::TabNumber;
use crate::util::{Locked, unix_ms};

static LAST_TAB_ID: AtomicU32 = AtomicU32::new(0);

/// A tab's number: never reused, and never the same in two sessions or two browsers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[schemars(description = "")]
pub struct TabId(u32);

impl TabId {
    pub(super) fn next() -> TabId {
        TabId(LAST_TAB_ID.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub(super) fn was_issued(self) -> bool {
        (1..=LAST_TAB_ID.load(Ordering::Relaxed)).contains(&self.0)
    }
}

impl std::str::FromStr for TabId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<TabId, Self::Err> {
        text.trim().parse().map(TabId).map_err(|_| "a tab id is a number from `tabvalet tab list`")
    }
}

impl fmt::Display for TabId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How a session came to hold a tab.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Holding {
    Created,
    Popup { opener: TabId },
    Borrowed,
}

#[derive(Debug, Clone)]
pub struct Frame {
    /// Absent for the tab itself.
    pub parent: Option<ContextId>,
    pub url: String,
}

#[derive(Default)]
pub struct PageState {
    /// The tab's own context and every frame in it.
    pub frames: HashMap<ContextId, Frame>,
    pub dialog: Option<UserPrompt>,
    /// The tab's navigation that has started, and has neither committed nor failed yet.
    pub departure: Option<NavigationInfo>,
    /// Why the tab is no longer held.
    pub gone: Option<Error>,
}

#[derive(Debug, Clone)]
pub enum TabEvent {
    Bidi(Arc<Event>),
    /// From `notify` in the page library.
    Message {
        frame: ContextId,
        message: Arc<Message>,
    },
    /// The tab opened this one, which the session now holds too.
    Popup(TabId),
}

#[derive(Debug, Deserialize)]
pub struct Message {
    pub kind: String,
    pub document: String,
    pub data: serde_json::Value,
}

/// Every event from the moment that it was asked for. It ends when the tab is no longer held.
pub type TabEvents = mpsc::UnboundedReceiver<TabEvent>;

pub struct HeldTab {
    pub id: TabId,
    pub context: ContextId,
    pub holding: Holding,
    /// It is in the session's own user context, which has none of the person's cookies or site data.
    pub signed_out: bool,
    pub recorder: Recorder,
    pub control: Control,
    pub meanwhile: Meanwhile,
    pub(super) browser_ui: BrowserUi,
    pub(super) since_ms: u64,
    /// The extension's id of it, once that is known.
    pub(super) number: OnceLock<TabNumber>,
    /// Its session's.
    loans: Arc<Loans>,
    /// What undoes the changes that would outlast the session's hold.
    pub(super) undo: Mutex<Vec<BoxFuture<'static, ()>>>,
    pub(super) state: TabState,
    pub(super) page: watch::Sender<PageState>,
    pub(super) setup: TabSetup,
    pub(super) guards: Guards,
    subscribers: Mutex<Vec<mpsc::UnboundedSender<TabEvent>>>,
}

impl HeldTab {
    pub(super) fn new(id: TabId, context: ContextId, holding: Holding, signed_out: bool, loans: Arc<Loans>) -> HeldTab {
        let frames = HashMap::from([(context.clone(), Frame { parent: None, url: "about:blank".to_owned() })]);
        HeldTab {
            id,
            context,
            meanwhile: Meanwhile::new(holding == Holding::Borrowed),
            holding,
            signed_out,
            recorder: Recorder::default(),
            control: Control::default(),
            browser_ui: BrowserUi::default(),
            since_ms: unix_ms(),
            number: OnceLock::new(),
            loans,
            undo: Mutex::default(),
            state: TabState::default(),
            page: watch::Sender::new(PageState { frames, ..PageState::default() }),
            setup: TabSetup::default(),
            guards: Guards::default(),
            subscribers: Mutex::default(),
        }
    }

    /// Whether it is the session's own, and the person has not worked in it.
    pub(super) fn is_disposable(&self) -> bool {
        self.holding != Holding::Borrowed && !self.control.was_worked_in()
    }

    pub fn url(&self) -> String {
        self.page.borrow().frames.get(&self.context).map(|frame| frame.url.clone()).unwrap_or_default()
    }

    /// The terms on which it is borrowed, if it is.
    pub fn lease(&self) -> Option<Lease> {
        self.loans.of_tab(self.id).terms().cloned()
    }

    /// Also true for the moment between the end of a loan and letting go of its tab.
    pub(super) fn is_lent_to_read(&self) -> bool {
        self.holding == Holding::Borrowed && self.lease().is_none_or(|lease| lease.read_only)
    }

    /// Returns once the tab is no longer held, with the reason.
    pub async fn gone(&self) -> Error {
        let mut state = self.page.subscribe();
        loop {
            if let Some(why) = state.borrow_and_update().gone.clone() {
                return why;
            }
            // The sender is `self.page`, so this cannot fail.
            let _ = state.changed().await;
        }
    }

    pub fn has_frame(&self, context: &ContextId) -> bool {
        self.page.borrow().frames.contains_key(context)
    }

    pub fn events(&self) -> TabEvents {
        let (sender, events) = mpsc::unbounded_channel();
        let mut subscribers = self.subscribers.locked();
        subscribers.retain(|subscriber| !subscriber.is_closed());
        if self.page.borrow().gone.is_none() {
            subscribers.push(sender);
        }
        events
    }

    pub(super) fn announce(&self, event: &TabEvent) {
        self.subscribers.locked().retain(|subscriber| subscriber.send(event.clone()).is_ok());
    }

    pub(super) fn mark_gone(&self, why: Error) {
        self.page.send_modify(|state| state.gone = Some(why));
        self.subscribers.locked().clear();
    }

    /// Updates the tab's state from an event, passes the event to its subscribers, and returns it.
    pub(super) fn apply(&self, event: &Arc<Event>) -> TabEvent {
        let told = library_message(event).unwrap_or_else(|| TabEvent::Bidi(event.clone()));
        self.follow_control(&told);
        self.page.send_if_modified(|state| state.apply(event));
        if !self.control.is_handed_over() {
            self.recorder.observe(event);
            let url_of = |frame: &ContextId| self.page.borrow().frames.get(frame).map(|frame| frame.url.clone());
            self.meanwhile.observe(&told, |frame| url_of(frame).unwrap_or_default());
        }
        self.announce(&told);
        told
    }

    fn follow_control(&self, event: &TabEvent) {
        let event = match event {
            TabEvent::Message { message, .. } if message.kind == "person" => return self.control.person_acted(),
            TabEvent::Bidi(event) => &**event,
            _ => return,
        };
        // A tab's or frame's first page replaces nothing that the agent could have meant.
        let had_page = |frame| self.page.borrow().frames.get(frame).is_some_and(|frame| frame.url != "about:blank");
        match event {
            Event::NavigationCommitted(info) if !had_page(&info.context) => {}
            Event::NavigationCommitted(info) if info.context == self.context => {
                self.control.page_replaced(&info.context)
            }
            Event::NavigationCommitted(info) => self.control.frame_replaced(&info.context),
            Event::ContextDestroyed(info) => self.control.frame_closed(&info.context),
            _ => {}
        }
    }
}

fn library_message(event: &Event) -> Option<TabEvent> {
    let Event::Message(message) = event else { return None };
    let text = message.data.value.as_str().filter(|_| message.channel == CHANNEL)?;
    Some(TabEvent::Message { frame: message.source.context.clone()?, message: Arc::new(json::parse(text).ok()?) })
}

impl super::Tab {
    pub fn meanwhile(&self) -> &Meanwhile {
        &self.held.meanwhile
    }
}

impl PageState {
    /// Returns whether anything changed.
    fn apply(&mut self, event: &Event) -> bool {
        match event {
            Event::ContextCreated(info) => {
                // A frame that comes back with its page may be known from before.
                self.frames.remove(&info.context);
                self.add_frames(info, info.parent.as_ref());
            }
            Event::ContextDestroyed(info) => self.remove_frame(&info.context),
            Event::NavigationStarted(info) if self.frames.get(&info.context).is_some_and(|it| it.parent.is_none()) => {
                self.departure = Some(info.clone());
            }
            Event::NavigationFailed(info) => drop(self.departure.take_if(|own| own.navigation == info.navigation)),
            Event::FetchError(exchange) => {
                return self.departure.take_if(|own| exchange.ends_navigation(own.navigation.as_ref())).is_some();
            }
            Event::NavigationCommitted(info) | Event::FragmentNavigated(info) | Event::HistoryUpdated(info) => {
                self.departure
                    .take_if(|own| own.context == info.context && matches!(event, Event::NavigationCommitted(_)));
                self.frames.entry(info.context.clone()).and_modify(|frame| frame.url.clone_from(&info.url));
            }
            Event::UserPromptOpened(prompt) => self.dialog = Some(prompt.clone()),
            Event::UserPromptClosed(_) => self.dialog = None,
            _ => return false,
        }
        true
    }

    /// An address that an event has told stays, since the event may be newer than the tree.
    pub(super) fn add_frames(&mut self, info: &Info, parent: Option<&ContextId>) {
        if self.frames.get(&info.context).is_none_or(|known| known.url == "about:blank") {
            self.frames.insert(info.context.clone(), Frame { parent: parent.cloned(), url: info.url.clone() });
        }
        for child in info.children.iter().flatten() {
            self.add_frames(child, Some(&info.context));
        }
    }

    pub(super) fn remove_frame(&mut self, context: &ContextId) {
        self.dialog.take_if(|dialog| dialog.context == *context);
        self.frames.remove(context);
        let children = self.frames.iter().filter(|(_, frame)| frame.parent.as_ref() == Some(context));
        for child in children.map(|(child, _)| child.clone()).collect::<Vec<_>>() {
            self.remove_frame(&child);
        }
    }
}
