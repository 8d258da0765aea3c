//! The session's own clipboard, to which `clipboard-hook.js` sends a page's copies instead of the person's.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::library::{LibraryCall, function};
use super::{HeldTab, Session, TabEvent};
use crate::util::Locked;

#[derive(Debug, Clone, Deserialize)]
pub struct Contents {
    /// A text for each media type.
    pub formats: BTreeMap<String, String>,
    /// The plain text as the agent may see it, without the values of secret fields.
    pub shown: String,
}

#[derive(Default)]
pub struct Clipboard {
    /// Nothing until the first copy.
    contents: Mutex<Option<Contents>>,
    copies: AtomicU64,
}

impl Clipboard {
    pub fn contents(&self) -> Option<Contents> {
        self.contents.locked().clone()
    }

    /// How often a page has copied to it.
    pub fn copies(&self) -> u64 {
        self.copies.load(Ordering::Relaxed)
    }

    pub fn write_text(&self, text: String) {
        let formats = BTreeMap::from([("text/plain".to_owned(), text.clone())]);
        *self.contents.locked() = Some(Contents { formats, shown: text });
    }
}

/// The page holds its replies back until then, so that the action which copied can say so.
#[derive(Serialize, TS)]
struct ConfirmCopy {
    id: u32,
}
function!(ConfirmCopy, upkeep "confirmCopy" => ());

impl Session {
    /// Takes in a page's copy, unless the session may not read that page.
    pub(super) fn note_copy(&self, tab: &HeldTab, event: &TabEvent) {
        let TabEvent::Message { frame, message } = event else { return };
        if message.kind != "copied" {
            return;
        }
        let url = tab.page.borrow().frames.get(frame).map(|frame| frame.url.clone());
        if !tab.control.is_handed_over() && url.is_some_and(|url| self.may_tell_of(tab, &url)) {
            self.clipboard.copies.fetch_add(1, Ordering::Relaxed);
            *self.clipboard.contents.locked() = Contents::deserialize(&message.data["clipboard"]).ok();
        }
        let confirm = ConfirmCopy { id: u32::deserialize(&message.data["id"]).unwrap_or_default() };
        let (host, frame) = (self.host.clone(), frame.clone());
        tokio::spawn(async move { LibraryCall::new(&confirm).send(&host, &frame).await });
    }
}
