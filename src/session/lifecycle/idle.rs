//! Sessions that no one uses end by themselves, but take no unsent work with them.

use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use crate::error::Code;
use crate::session::library::{LibraryCall, function};
use crate::session::{HeldTab, Session};
use crate::util::shortened_by_env;

const LIMIT: Duration = Duration::from_secs(15 * 60);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

/// Ends the session once it has been idle for long enough.
pub async fn watch(session: std::sync::Arc<Session>) {
    let limit = shortened_by_env(LIMIT, "TABVALET_SESSION_IDLE");
    loop {
        while let Some(left) = limit.checked_sub(session.queue.idle_for()) {
            if session.ending.run_until_cancelled(tokio::time::sleep(left)).await.is_none() {
                return;
            }
        }
        let mut edited = Vec::new();
        // A signed-out tab cannot outlast its session.
        for tab in session.own_tabs().into_iter().filter(|tab| !tab.signed_out) {
            if has_unsent_edits(&session, &tab).await {
                edited.push(tab);
            }
        }
        // A command may have come while the pages were being asked.
        if session.queue.idle_for() < limit {
            continue;
        }
        let left = if edited.is_empty() { "" } else { "; a page with unsent edits was left open for the person" };
        let why =
            Code::SessionEnded.because(format!("the session was idle for {}{left}", humantime::format_duration(limit)));
        let _no_wind_down = session.journal.after_openings().await;
        session.end(why);
        for tab in edited {
            session.leave_to_person(&tab).await;
        }
        return;
    }
}

#[derive(Serialize, TS)]
struct HasUnsentEdits;
function!(HasUnsentEdits, upkeep "hasUnsentEdits" => bool);

async fn has_unsent_edits(session: &Session, tab: &HeldTab) -> bool {
    let frames: Vec<_> = tab.page.borrow().frames.keys().cloned().collect();
    let asked = frames.iter().map(|frame| LibraryCall::new(&HasUnsentEdits).send(&session.host, frame));
    match tokio::time::timeout(ANSWER_TIMEOUT, futures_util::future::join_all(asked)).await {
        Ok(answers) => answers.into_iter().flatten().any(|answer| answer.value),
        // A page behind a dialog cannot say, and may well be asking whether to save.
        Err(_) => tab.page.borrow().dialog.is_some(),
    }
}
