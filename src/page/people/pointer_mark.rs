//! The mark that shows the person where the agent acts. The page library draws it as input arrives.

use futures_util::future::join_all;
use serde::Serialize;
use ts_rs::TS;

use crate::bidi::ContextId;
use crate::page::script::{self, function};
use crate::session::Tab;
use crate::util::Locked;

#[derive(Serialize, TS)]
struct HidePointerMark;
function!(HidePointerMark, reads "hidePointerMark" => ());

/// Call before input is sent to a frame.
pub fn expect_in(tab: &Tab, frame: &ContextId) {
    tab.state().input.marked_frames.locked().insert(frame.clone());
}

/// Call before a screenshot. A frame that cannot be asked is not in the picture either.
pub async fn hide(tab: &Tab) {
    let frames = std::mem::take(&mut *tab.state().input.marked_frames.locked());
    join_all(frames.iter().map(|frame| script::read(tab, frame, &HidePointerMark))).await;
}
