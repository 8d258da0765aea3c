//! What the agent's input has left behind in a tab.

use std::collections::HashSet;
use std::sync::Mutex;

use tokio::time::Instant;

use super::Point;
use crate::bidi::ContextId;

#[derive(Default)]
pub struct Input {
    pub pointer: Mutex<Point>,
    /// The places that were hovered since the last press, oldest first.
    pub hovered: Mutex<Vec<Entry>>,
    /// Where a key or a button may still be down, because a command was cut short.
    pub held_in: Mutex<Option<ContextId>>,
    /// The frames in which the agent may have entered a value.
    pub acted_frames: Mutex<HashSet<ContextId>>,
    /// The last document whose page was seen to be painted.
    pub painted_document: Mutex<String>,
    /// The tab's address when its last action began, and that moment.
    pub last_action_start: Mutex<Option<(String, Instant)>>,
    pub dialog_answered_at: Mutex<Option<Instant>>,
}

/// Where pointer input is sent: the outermost context from which the browser finds the way to the element's frame.
#[derive(Debug, Clone)]
pub struct Entry {
    pub context: ContextId,
    pub point: Point,
}
