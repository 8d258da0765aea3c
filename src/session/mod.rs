//! Who holds which tab, and the gate: the sole maker of a `Tab`. It knows nothing of verbs' arguments or front ends.

pub mod audit;
pub mod browser_ui;
mod call;
mod clipboard;
mod clock;
mod consent;
mod events;
pub mod feed;
mod gate;
mod held_input;
mod held_tab;
mod host;
pub mod library;
pub mod lifecycle;
mod loans;
pub mod meanwhile;
mod opening;
mod page_hooks;
pub mod policy;
pub mod recorder;
pub mod routes;
mod scratch_tab;
mod sign_ins;
mod signed_out;
pub mod state;
mod tab;
mod tab_setup;
mod tabs;
mod viewing;

use std::sync::{Arc, Mutex, OnceLock};

use tokio::sync::watch::{Receiver, Sender};
use tokio_util::sync::CancellationToken;

pub use call::{Call, Effect, EffectState};
pub use consent::{Control, Exhibit, Moment, PersonsTab, Proposal, Return, Sharing, Terms, Wanted};
pub use gate::{Class, Intent, Turn};
pub use held_tab::{Frame, HeldTab, Holding, Message, PageState, TabEvent, TabEvents, TabId};
pub use host::Host;
pub use library::Library;
pub use lifecycle::Sessions;
pub use loans::Lease;
pub use scratch_tab::ScratchTab;
pub use sign_ins::{Site, Standing as SiteStanding};
pub use tab::{InputTab, Tab};
pub use tabs::WoundDown;
pub use viewing::Viewer;

use crate::caller::Copies;
use crate::error::{Code, Error};
use lifecycle::{Journal, Queue};
use policy::Policy;

/// Enough of an id to tell sessions apart and to stop one, but not to use one.
pub const PREFIX_LENGTH: usize = 4;

pub struct Session {
    id: String,
    /// What the agent calls itself. Nothing vouches for it.
    pub name: Option<String>,
    pub host: Arc<Host>,
    pub policy: Policy,
    pub sharing: Sharing,
    pub queue: Queue,
    pub clipboard: clipboard::Clipboard,
    pub downloads: browser_ui::Downloads,
    pub feed: feed::Feed,
    routes: routes::Routes,
    consent: consent::Consent,
    loans: Arc<loans::Loans>,
    sign_ins: sign_ins::SignIns,
    journal: Journal,
    signed_out: signed_out::SignedOut,
    tabs: Mutex<tabs::Tabs>,
    pub state: state::SessionState,
    audit_trail: audit::Trail,
    /// The files that a remote caller has uploaded.
    upload_copies: Copies,
    cut_off: Sender<Error>,
    ending: CancellationToken,
    why_ended: OnceLock<Error>,
    listening: OnceLock<crate::bidi::Listening>,
}

impl Session {
    fn new(
        id: String,
        name: Option<String>,
        host: Arc<Host>,
        policy: Policy,
        sharing: Sharing,
        journal: Journal,
    ) -> Arc<Session> {
        let session = Session::unlisted(id, name, host, policy, sharing, journal);
        session.listening.get_or_init(|| events::follow_events(&session));
        session.host.roster.add(&session);
        session
    }

    /// A session that hears no events, and that neither the popup nor another session knows of.
    fn unlisted(
        id: String,
        name: Option<String>,
        host: Arc<Host>,
        policy: Policy,
        sharing: Sharing,
        journal: Journal,
    ) -> Arc<Session> {
        Arc::new(Session {
            id,
            name,
            host,
            policy,
            sharing,
            journal,
            consent: consent::Consent::default(),
            loans: Arc::default(),
            sign_ins: sign_ins::SignIns::default(),
            queue: Queue::default(),
            clipboard: clipboard::Clipboard::default(),
            downloads: browser_ui::Downloads::default(),
            feed: feed::Feed::default(),
            routes: routes::Routes::default(),
            signed_out: signed_out::SignedOut::default(),
            tabs: Mutex::default(),
            state: state::SessionState::default(),
            audit_trail: audit::Trail::default(),
            upload_copies: Copies::default(),
            cut_off: Sender::new(Code::Cancelled.because("the command was cut off")),
            ending: CancellationToken::new(),
            why_ended: OnceLock::new(),
            listening: OnceLock::new(),
        })
    }

    /// The handle that gives the use of the session. Show it only to whoever started it.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn prefix(&self) -> &str {
        &self.id[..PREFIX_LENGTH]
    }

    /// Fails the commands that are running or queued now with this error.
    pub fn cut_off(&self, why: Error) {
        self.cut_off.send_replace(why);
    }

    /// Changes when commands are cut off.
    pub fn cut_offs(&self) -> Receiver<Error> {
        self.cut_off.subscribe()
    }

    /// Ends the session: its commands fail with `why` from now on, and its lifecycle winds it down.
    pub fn end(&self, why: Error) {
        if self.why_ended.set(why.clone()).is_ok() {
            self.ending.cancel();
            self.cut_off(why);
        }
    }

    /// Returns once the session has ended.
    pub async fn ended(&self) {
        self.ending.cancelled().await;
    }

    pub fn why_ended(&self) -> Option<&Error> {
        self.why_ended.get()
    }
}
