//! Consent: what the person is asked, which tabs they lend, and when they take over.

mod asking;
mod borrowing;
mod confirming;
mod control;
mod extension_link;
mod locating;
mod pointing;
mod returning;
mod roster;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64};

use tokio::sync::watch;

pub use borrowing::{Terms, Wanted};
pub(super) use confirming::Confirmation;
pub use confirming::{Exhibit, Proposal};
pub use control::{Control, Moment, Sharing};
pub(super) use extension_link::serve_extension;
pub use returning::Return;
pub use roster::PersonsTab;
pub(super) use roster::Roster;

use super::{Session, TabId, Turn};
use crate::error::{Code, Result};
use crate::extension::messages::WindowNumber;
use crate::util::unix_ms;

/// The session's state that the person sees or controls.
pub(super) struct Consent {
    since_ms: u64,
    /// The Agent Window, once the extension has found it.
    window: OnceLock<WindowNumber>,
    paused: watch::Sender<bool>,
    /// Held while a question is before the person.
    asking: tokio::sync::Mutex<()>,
    /// Held while a tab is being moved, out or back.
    moving: tokio::sync::Mutex<()>,
    /// The person has denied the session the upload of a hidden file or a key.
    pub(super) denied_private_upload: AtomicBool,
    /// How many commands have gone to whichever tab was current.
    pub(super) visits: AtomicU64,
}

impl Default for Consent {
    fn default() -> Self {
        let (window, paused, asking, moving, denied_private_upload, visits) = Default::default();
        Consent { since_ms: unix_ms(), window, paused, asking, moving, denied_private_upload, visits }
    }
}

impl Session {
    pub fn is_paused(&self) -> bool {
        *self.consent.paused.borrow()
    }

    pub(super) fn refuse_if_paused(&self) -> Result<()> {
        if self.is_paused() { Err(Code::SessionPaused.because("the person has paused this session")) } else { Ok(()) }
    }

    pub(super) fn set_paused(&self, paused: bool) {
        self.consent.paused.send_replace(paused);
        if let Err(why) = self.refuse_if_paused() {
            self.cut_off(why);
        }
        self.host.roster.changed();
    }
}

impl Turn {
    /// Returns once the session is not paused, and the person has left the tab alone for long enough.
    pub async fn await_quiet(&self) -> Result<TabId> {
        let tab = self.session.held(self.intent.tab)?;
        let quiet = async {
            let _ = self.session.consent.paused.subscribe().wait_for(|paused| !paused).await;
            tab.control.quiet().await;
        };
        tokio::select! {
            () = quiet => Ok(tab.id),
            why = tab.gone() => Err(why),
        }
    }
}
