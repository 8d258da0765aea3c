//! Asking the person to point at elements. Their clicks are caught in every frame, also in those that may not be read.

use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use ts_rs::TS;

use crate::error::Result;
use crate::extension::Decision;
use crate::session::Tab;
use crate::session::library::{LibraryCall, function};

/// How soon a page or a frame that has just come catches clicks too.
const RENEW_EVERY: Duration = Duration::from_millis(250);
/// Without renewal the page gets its clicks back after this long, so a dead daemon cannot keep them from it.
const LAPSES_AFTER: Duration = Duration::from_secs(10);
const FRAME_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Serialize, TS)]
struct CatchClicks<'a> {
    /// What was picked for another command is forgotten.
    op: &'a str,
    /// 0 ends it.
    for_ms: u128,
}
function!(CatchClicks<'_>, upkeep "catchClicks" => ());

/// Gives the page its clicks back if the command is interrupted.
struct Catching(Option<Tab>);

impl Drop for Catching {
    fn drop(&mut self) {
        if let Some(tab) = self.0.take() {
            tokio::spawn(async move { tab.catch_clicks(Duration::ZERO).await });
        }
    }
}

impl Tab {
    /// What the person has picked stays in the page library, for the caller to read.
    pub async fn ask_to_point(&self, prompt: String) -> Result<Decision> {
        let mut catching = Catching(Some(self.clone()));
        let renew = async {
            loop {
                tokio::time::sleep(RENEW_EVERY).await;
                self.catch_clicks(LAPSES_AFTER).await;
            }
        };
        let notice = "The person has been asked in the browser to point at what they mean.";
        let decision = self.hand_over(prompt, true, notice, self.catch_clicks(LAPSES_AFTER), renew).await;
        self.catch_clicks(Duration::ZERO).await;
        catching.0 = None;
        decision
    }

    async fn catch_clicks(&self, length: Duration) {
        // A call would put the library back into a tab that the session has let go of.
        if self.held.page.borrow().gone.is_some() {
            return;
        }
        let (frames, catch) = (self.frames(), CatchClicks { op: &self.call().op_id, for_ms: length.as_millis() });
        let calls = frames.iter().map(|(frame, _)| LibraryCall::new(&catch).send(&self.session().host, frame));
        let _ = tokio::time::timeout(FRAME_TIMEOUT, join_all(Vec::from_iter(calls))).await;
    }
}
