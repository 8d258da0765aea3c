//! Scrolling for a picture, which is undone however the command ends.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::survey::{self, Pass};
use crate::bidi::ContextId;
use crate::bidi::capture::Area;
use crate::error::Result;
use crate::page::script::{self, function};
use crate::page::{Handle, Node, wakefulness};
use crate::session::Tab;

pub struct Scrolling {
    tab: Tab,
    frames: Vec<ContextId>,
}

/// One screenful of what scrolls: the page, or the pane of a page that keeps its content in one.
#[derive(Deserialize, TS)]
pub struct Screen {
    /// How far it really scrolled.
    pub top: f64,
    pub height: f64,
    pub total_height: f64,
    /// In the viewport.
    #[ts(optional)]
    pub pane: Option<Area>,
    /// Whether the browser drew it. If not, the page has not heard that it came into view.
    pub drawn: bool,
}

#[derive(Serialize, TS)]
struct NoteScroll<'a> {
    target: Option<&'a Handle>,
}
function!(NoteScroll<'_>, reads "noteScroll" => Pass<()>);

#[derive(Serialize, TS)]
struct BringIntoPicture<'a>(&'a Handle);
function!(BringIntoPicture<'_>, reads "bringIntoPicture" => ());

#[derive(Serialize, TS)]
struct LoadScreenAt(f64);
function!(LoadScreenAt, reads "loadScreenAt" => Screen);

#[derive(Serialize, TS)]
struct RestoreScroll;
function!(RestoreScroll, reads "restoreScroll" => ());

impl Scrolling {
    pub async fn begin(tab: &Tab, target: Option<&Node>) -> Result<Scrolling> {
        wakefulness::wake(tab).await?;
        let noted = survey::whole_page(tab, &NoteScroll { target: target.map(|node| &node.handle) }).await?;
        let frames = noted.into_documents().into_iter().map(|document| document.frame).collect();
        Ok(Scrolling { tab: tab.clone(), frames })
    }

    pub async fn bring_into_picture(&self, node: &Node) -> Result<()> {
        script::read(&self.tab, &node.frame, &BringIntoPicture(&node.handle)).await
    }

    /// Scrolls there, and waits for what the page loads only on demand.
    pub async fn load_screen_at(&self, top: f64) -> Result<Screen> {
        script::read(&self.tab, self.tab.context(), &LoadScreenAt(top)).await
    }

    pub async fn undo(mut self) {
        restore(self.tab.clone(), std::mem::take(&mut self.frames)).await;
    }
}

impl Drop for Scrolling {
    fn drop(&mut self) {
        if !self.frames.is_empty() {
            tokio::spawn(restore(self.tab.clone(), std::mem::take(&mut self.frames)));
        }
    }
}

pub async fn restore(tab: Tab, frames: Vec<ContextId>) {
    // A frame that has gone has no position to restore.
    join_all(frames.iter().map(|frame| script::read(&tab, frame, &RestoreScroll))).await;
}
