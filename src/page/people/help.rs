//! The page's part in a request for help: outlining the targets, and watching for the task to be done.

use std::collections::HashMap;
use std::str::FromStr;
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep, timeout};
use ts_rs::TS;

use crate::bidi::ContextId;
use crate::error::{Code, Result};
use crate::page::Handle;
use crate::page::script::{self, function};
use crate::page::target::{Target, resolve};
use crate::session::Tab;

/// A call that a page takes with it as it leaves may never be answered.
const LONGEST_LOOK: Duration = Duration::from_secs(5);
const LOOK_AGAIN: Duration = Duration::from_millis(250);
const RENEW_OUTLINES: Duration = Duration::from_millis(500);
/// An outline that is not renewed ends by itself after this long.
const OUTLINE_LASTS: Duration = Duration::from_secs(2);
const MAX_CRITERIA: usize = 16;

/// `--completion-criteria`
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Criteria {
    #[serde(default)]
    all: Vec<Criterion>,
    #[serde(default)]
    any: Vec<Criterion>,
    stable_for_ms: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
struct Criterion {
    url_contains: Option<String>,
    selector_exists: Option<String>,
    selector_missing: Option<String>,
    text_exists: Option<String>,
    text_missing: Option<String>,
}

#[derive(Serialize, TS)]
struct MeetsCriteria<'a>(&'a Criteria);
function!(MeetsCriteria<'_>, reads "meetsCriteria" => bool);

impl FromStr for Criteria {
    type Err = String;

    fn from_str(text: &str) -> Result<Criteria, String> {
        let criteria: Criteria = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let entries: Vec<_> = criteria.all.iter().chain(&criteria.any).collect();
        if !(1..=MAX_CRITERIA).contains(&entries.len()) || entries.contains(&&Criterion::default()) {
            return Err(format!(
                r#"give 1 to {MAX_CRITERIA} criteria, as in {{"any": [{{"url_contains": "/done"}}]}}"#
            ));
        }
        Ok(criteria)
    }
}

impl Criteria {
    /// Refuses a selector that is not CSS, before the person is disturbed.
    pub async fn validate(&self, tab: &Tab) -> Result<()> {
        match self.hold_in(tab).await {
            Err(error) if error.code == Code::InvalidSelector => Err(error),
            _ => Ok(()),
        }
    }

    async fn hold_in(&self, tab: &Tab) -> Result<bool> {
        script::read(tab, tab.context(), &MeetsCriteria(self)).await
    }

    /// Returns once they have held for long enough. A page that cannot be asked, as between two others, meets none.
    pub async fn met_in(&self, tab: &Tab) {
        let stable_for = Duration::from_millis(self.stable_for_ms.unwrap_or(1000));
        let mut held_since = None;
        loop {
            sleep(LOOK_AGAIN).await;
            let holds = matches!(timeout(LONGEST_LOOK, self.hold_in(tab)).await, Ok(Ok(true)));
            held_since = holds.then(|| held_since.unwrap_or_else(Instant::now));
            if held_since.is_some_and(|since| since.elapsed() >= stable_for) {
                return;
            }
        }
    }
}

/// Keeps the targets outlined while the person has the tab, also in the pages that follow.
pub async fn keep_outlined(tab: &Tab, targets: &[Target]) -> ! {
    let mut reveal = true;
    loop {
        if tab.control().is_handed_over() {
            let _ = timeout(LONGEST_LOOK, outline_targets(tab, targets, reveal)).await;
            reveal = false;
        }
        sleep(RENEW_OUTLINES).await;
    }
}

async fn outline_targets(tab: &Tab, targets: &[Target], reveal: bool) {
    let mut by_frame: HashMap<ContextId, Vec<Handle>> = HashMap::new();
    for node in join_all(targets.iter().map(|target| resolve(tab, target))).await.into_iter().flatten() {
        by_frame.entry(node.frame).or_default().push(node.handle);
    }
    join_all(by_frame.iter().map(|(frame, elements)| outline(tab, frame, elements, reveal))).await;
}

pub async fn clear_outlines(tab: &Tab) {
    let frames = tab.frames();
    let _ = timeout(OUTLINE_LASTS, join_all(frames.iter().map(|(frame, _)| outline(tab, frame, &[], false)))).await;
}

#[derive(Serialize, TS)]
struct Highlight<'a> {
    elements: &'a [Handle],
    for_ms: u128,
    /// Whether to scroll to the first of them.
    reveal: bool,
}
function!(Highlight<'_>, reads "highlight" => ());

/// The person may be leaving the page, so a failure is no fault.
async fn outline(tab: &Tab, frame: &ContextId, elements: &[Handle], reveal: bool) {
    let _ = script::read(tab, frame, &Highlight { elements, for_ms: OUTLINE_LASTS.as_millis(), reveal }).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn criteria_that_would_hold_at_once_or_never_be_read_are_refused() {
        for text in [
            "{}",
            r#"{"any": []}"#,
            r#"{"all": [{}]}"#,
            r#"{"any": [{"url": "a"}]}"#,
            r#"{"url_contains": "a"}"#,
            "done",
        ] {
            assert!(text.parse::<Criteria>().is_err(), "{text}");
        }
        assert!(r#"{"all": [{"text_exists": "Hi"}], "stable_for_ms": 0}"#.parse::<Criteria>().is_ok());
    }
}
