//! After a timeout: whether the page answers at all, since a snapshot of one that does not would only time out too.

use std::time::Duration;

use super::scope::Scope;
use super::{Daemon, Outcome};
use crate::page::script;
use crate::session::{Holding, Tab};

const PROBE_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) async fn explain(mut timed_out: Outcome, daemon: Daemon) -> Outcome {
    let Ok(Ok(tab)) = tokio::time::timeout(PROBE_TIMEOUT, Tab::enter(daemon)).await else { return timed_out };
    let is_silent = tokio::time::timeout(PROBE_TIMEOUT, script::identify(&tab)).await.is_err();
    if let Some(failure) = timed_out.failure.as_mut().filter(|_| is_silent) {
        failure.message += "; the page does not answer, and may hang in its own script";
        failure.hint = format!(
            "If it stays so, start afresh: `tabvalet tab create`, then `tabvalet tab {} {}`, then navigate.",
            if *tab.holding() == Holding::Borrowed { "return" } else { "close" },
            tab.id()
        );
        timed_out.fields.insert("page_hangs".into(), true.into());
    }
    timed_out
}
