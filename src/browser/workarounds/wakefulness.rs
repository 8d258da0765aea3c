//! What a browser needs so that a tab which nobody sees goes on working.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::page_script::PageScript;
use super::{ReadingWorkaround, Workaround};
use crate::bidi::ContextId;
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Kind};
use crate::error::Result;
use crate::util::Locked;

/// 30 frames a second are enough for a tab that nobody sees.
const HIDDEN_FRAME_MS: u32 = 33;

/// Has Chrome draw a tab that nobody sees. Without it, a capture of a minimised window may never come.
pub struct KeepDrawing;

impl ReadingWorkaround for KeepDrawing {}

impl Workaround for KeepDrawing {
    type Output = ();

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<()> {
        if browser.kind() == Kind::Chrome {
            // A screencast whose frames are never sent. Starting it fails if an interrupted command has done so.
            let unseen_cast = json!({"maxWidth": 1, "maxHeight": 1, "everyNthFrame": 1_000_000});
            let _ = browser.cdp().send(Recipient::Page(tab), "Page.startScreencast", unseen_cast).await;
        }
        Ok(())
    }
}

/// Emulates the focus. Without it, a hidden tab of Chrome's takes five seconds over a click, gets no focus events and loads nothing lazily.
pub struct SeemVisible;

impl ReadingWorkaround for SeemVisible {}

impl Workaround for SeemVisible {
    type Output = ();

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<()> {
        if browser.kind() == Kind::Chrome {
            browser
                .cdp()
                .send(Recipient::Page(tab), "Emulation.setFocusEmulationEnabled", json!({"enabled": true}))
                .await?;
        }
        Ok(())
    }
}

/// The script by which Firefox's pages seem to be in front, while it is in a tab.
#[derive(Clone, Default)]
pub struct Foreground(Arc<Mutex<Option<PageScript>>>);

/// Firefox has no emulation of the focus, and a page that waits for it, or for a frame, would stall.
pub struct SeemInFront(pub Foreground);

impl Workaround for SeemInFront {
    type Output = ();

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<()> {
        let SeemInFront(Foreground(script)) = self;
        if browser.kind() == Kind::Chrome || script.locked().is_some() {
            return Ok(());
        }
        let keep = |added| *script.locked() = Some(added);
        PageScript::add(browser, tab, include_str!("foreground.js"), json!(HIDDEN_FRAME_MS), keep).await
    }
}

pub struct LeaveFront(pub Foreground);

impl Workaround for LeaveFront {
    type Output = ();

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<()> {
        let Some(script) = self.0.0.locked().take() else { return Ok(()) };
        script.remove(browser, tab).await
    }
}
