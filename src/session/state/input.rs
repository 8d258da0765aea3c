//! What the agent's input has left behind in a tab.

use std::collections::HashSet;
use std::fmt;
use std::sync::Mutex;

use tokio::time::Instant;

use super::{Node, Point};
use crate::bidi::ContextId;
use crate::util::Locked;

#[derive(Default)]
pub struct Input {
    /// In the viewport of the context that last got a move.
    pub pointer: Mutex<Point>,
    /// Where `hover` or a `mouse` command has left the pointer, in the tab's viewport. A click or a drag clears it.
    pub pointer_in_tab: Mutex<Option<Point>>,
    /// What lay there then.
    pub under_pointer: Mutex<Option<Node>>,
    pub held: Mutex<Held>,
    /// The places that were hovered since the last press, oldest first.
    pub hovered: Mutex<Vec<Entry>>,
    /// Where a key or a button may still be down, because a command was cut short.
    pub unfinished_in: Mutex<Option<ContextId>>,
    /// The frames in which the agent may have entered a value.
    pub acted_frames: Mutex<HashSet<ContextId>>,
    /// The frames that may still show the mark of where the agent acted.
    pub marked_frames: Mutex<HashSet<ContextId>>,
    /// The last document whose page was seen to be painted.
    pub painted_document: Mutex<String>,
    /// The tab's address when its last action began, and that moment.
    pub last_action_start: Mutex<Option<(String, Instant)>>,
    pub dialog_answered_at: Mutex<Option<Instant>>,
    /// Dropping it ends the lookout for a dialog that follows the last one.
    pub dialog_lookout: Mutex<Option<tokio_util::sync::DropGuard>>,
}

impl Input {
    pub fn has_anything_down(&self) -> bool {
        let Held { button, keys } = self.held.locked().clone();
        button.is_some() || !keys.is_empty() || self.unfinished_in.locked().is_some()
    }
}

/// Where pointer input is sent: the outermost context from which the browser finds the way to the element's frame.
#[derive(Debug, Clone)]
pub struct Entry {
    pub context: ContextId,
    pub point: Point,
}

/// What `mouse down` and `key down` have left down.
#[derive(Debug, Clone, Default)]
pub struct Held {
    pub button: Option<HeldButton>,
    pub keys: Vec<Key>,
}

#[derive(Debug, Clone)]
pub struct HeldButton {
    pub button: u8,
    /// Where the press was sent.
    pub context: ContextId,
    /// The frame that got it.
    pub frame: ContextId,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    /// As in `KeyboardEvent.key`.
    pub name: String,
    /// As WebDriver names it.
    pub value: String,
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.name == " " { "Space" } else { &self.name })
    }
}
