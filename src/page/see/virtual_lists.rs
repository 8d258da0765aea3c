//! Reading lists, grids and editors that draw only the rows in view, by scrolling through them.

use futures_util::future::join_all;
use serde::Serialize;
use ts_rs::TS;

use super::survey::{self, Pass, Survey};
use crate::bidi::ContextId;
use crate::error::Result;
use crate::page::script::{self, ReadingFunction, function};
use crate::page::{Handle, Node, wakefulness};
use crate::session::Tab;

/// What each row is read as.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(super) enum Reading {
    Text,
    Markdown,
    Data,
}

/// Collects the rows of the document's virtual lists, and puts the lists back. The page keeps the rows.
#[derive(Serialize, TS)]
struct ScrollThrough<'a> {
    scope: Option<&'a Handle>,
    reading: Reading,
    for_ms: u128,
}
function!(ScrollThrough<'_>, reads "scrollThrough" => ());

/// Ends the scrolling if it is still under way, and drops the rows.
#[derive(Serialize, TS)]
struct StopScrollingThrough;
function!(StopScrollingThrough, reads "stopScrollingThrough" => ());

/// Surveys the scope. If that finds virtual lists, scrolls through them and surveys it again.
///
/// `function` gets the scope, and whether to include the rows that scrolling has collected.
pub(super) async fn survey_all_rows<F, T>(
    tab: &Tab,
    scope: Option<&Node>,
    reading: Reading,
    function: impl Fn(Option<Handle>, bool) -> F,
) -> Result<Survey<T>>
where
    F: ReadingFunction<Reply = Pass<T>>,
    T: Send,
{
    let drawn = survey::scoped(tab, scope, |scope| function(scope, false)).await?;
    if !drawn.omitted.has_virtual_lists() {
        return Ok(drawn);
    }
    wakefulness::wake(tab).await?;
    let documents = drawn.into_documents().into_iter().filter(|document| document.omitted.has_virtual_lists());
    let mut scrolled = Scrolled { tab: tab.clone(), frames: documents.map(|document| document.frame).collect() };
    // The rest of the time is for putting the lists back, and for the second survey.
    let for_ms = (tab.call().remaining() * 2 / 3).as_millis();
    let scrolls = scrolled.frames.iter().map(async |frame| {
        let scope = scope.filter(|node| node.frame == *frame).map(|node| &node.handle);
        script::read(tab, frame, &ScrollThrough { scope, reading, for_ms }).await
    });
    // A list that could not be gone through is reported as partial.
    tab.call().waiting_for("a list to be scrolled through");
    join_all(Vec::from_iter(scrolls)).await;
    let whole = survey::scoped(tab, scope, |scope| function(scope, true)).await;
    stop(tab.clone(), std::mem::take(&mut scrolled.frames)).await;
    whole
}

/// Stops the scrolling in these frames if the command is interrupted.
struct Scrolled {
    tab: Tab,
    frames: Vec<ContextId>,
}

impl Drop for Scrolled {
    fn drop(&mut self) {
        if !self.frames.is_empty() {
            tokio::spawn(stop(self.tab.clone(), std::mem::take(&mut self.frames)));
        }
    }
}

async fn stop(tab: Tab, frames: Vec<ContextId>) {
    join_all(frames.iter().map(|frame| script::read(&tab, frame, &StopScrollingThrough))).await;
}
