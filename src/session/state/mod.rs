//! What commands leave for later commands, by owner. It is plain data: `page` and `verbs` hold the logic.

mod element;
mod input;
mod refs;
mod views;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;

pub use element::{Handle, Node, Point};
pub use input::{Entry, Held, HeldButton, Input, Key};
pub use refs::{DocumentRefs, Refs};
pub use views::{
    Cue, CutListing, Identity, LastScreenshot, LivePicture, Observation, PendingObservation, Still, View, Views,
};

use crate::browser::workarounds::emulation::Emulation;

/// Lasts as long as its session.
#[derive(Default)]
pub struct SessionState {
    pub refs: Mutex<Refs>,
    /// Each `--op-id` that the session has used, with its command's fingerprint. It outlasts the receipt.
    pub op_ids: Mutex<HashMap<String, Vec<u8>>>,
    /// Where commands ask for a frame, while a video is being recorded.
    pub video: Mutex<Option<tokio::sync::mpsc::Sender<Cue>>>,
}

/// Lasts for as long as the session holds the tab.
#[derive(Default)]
pub struct TabState {
    pub views: Views,
    pub input: Input,
    pub emulation: Arc<Emulation>,
    pub wakefulness: Wakefulness,
}

/// What has been asked of the browser so that the tab works while nobody sees it. Each is asked once.
#[derive(Default)]
pub struct Wakefulness {
    pub draws: OnceCell<()>,
    pub seems_visible: OnceCell<()>,
    pub seems_in_front: OnceCell<()>,
}
