//! Whether waiting for a target is of any use. An agent thinks for seconds between commands, and what had not come
//! by then in a page where nothing stirs is not on its way.

use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use super::wait::ask_frames;
use crate::page::script::function;
use crate::session::Tab;

/// How long the page gets to answer the scrolling and hovering of the first attempts.
const LEAST_WAIT: Duration = Duration::from_millis(500);

/// The milliseconds since the document last changed or moved.
#[derive(Serialize, TS)]
struct StillFor;
function!(StillFor, reads "stillFor" => u32);

/// Whether the tab has been at rest for as long as the command would wait, unless the caller chose how long that is.
pub(super) async fn has_outlasted_wait(tab: &Tab) -> bool {
    let call = tab.call();
    let may_give_up = !call.has_own_timeout && call.timeout.saturating_sub(call.remaining()) >= LEAST_WAIT;
    if !may_give_up || tab.recorder().quiet_for().is_none_or(|quiet| quiet < call.timeout) {
        return false;
    }
    let is_still = |ms: &Option<u32>| ms.is_some_and(|ms| Duration::from_millis(ms.into()) >= call.timeout);
    ask_frames(tab, &StillFor).await.is_ok_and(|frames| frames.iter().all(is_still))
}
