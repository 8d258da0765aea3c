//! Releases the keys and the button that the agent has left down in a tab, when the session lets go of that tab.

use futures_util::future::join_all;
use serde::Serialize;
use ts_rs::TS;

use super::library::{LibraryCall, function};
use super::{HeldTab, Session};
use crate::bidi::ContextId;
use crate::bidi::input::ReleaseActions;
use crate::util::Locked;

#[derive(Serialize, TS)]
struct MuteActivations;
function!(MuteActivations, upkeep "muteActivations" => ());

impl Session {
    /// The page sees them come up, and gets no click: the agent has lost the right to one.
    pub(super) async fn release_input(&self, tab: &HeldTab, frames: &[ContextId]) {
        let input = &tab.state.input;
        let held = std::mem::take(&mut *input.held.locked());
        let context = held.button.map(|held| held.context).or(input.unfinished_in.locked().take());
        join_all(frames.iter().map(|frame| LibraryCall::new(&MuteActivations).send(&self.host, frame))).await;
        let context = context.filter(|context| frames.contains(context)).unwrap_or_else(|| tab.context.clone());
        let _ = self.host.browser.client.send(&ReleaseActions { context }).await;
    }
}
