//! What Chrome needs to be told so that a tab which nobody sees goes on working.

use serde_json::json;

use super::{Gap, ReadingGap};
use crate::bidi::ContextId;
use crate::browser::{Browser, Kind};
use crate::error::Result;

/// Has Chrome draw a tab that nobody sees. Without it, a capture of a minimised window may never come.
pub struct KeepDrawing;

impl ReadingGap for KeepDrawing {}

impl Gap for KeepDrawing {
    type Output = ();

    async fn fill(self, browser: &Browser, tab: &ContextId) -> Result<()> {
        if browser.kind() == Kind::Chrome {
            // A screencast whose frames are never sent. Starting it fails if an interrupted command has done so.
            let unseen_cast = json!({"maxWidth": 1, "maxHeight": 1, "everyNthFrame": 1_000_000});
            let _ = browser.cdp_in_tab(tab, "Page.startScreencast", unseen_cast).await;
        }
        Ok(())
    }
}

/// Without it, a hidden tab of Chrome's takes five seconds over a click, gets no focus events and loads nothing lazily.
pub struct SeemVisible;

impl ReadingGap for SeemVisible {}

impl Gap for SeemVisible {
    type Output = ();

    async fn fill(self, browser: &Browser, tab: &ContextId) -> Result<()> {
        if browser.kind() == Kind::Chrome {
            browser.cdp_in_tab(tab, "Emulation.setFocusEmulationEnabled", json!({"enabled": true})).await?;
        }
        Ok(())
    }
}
