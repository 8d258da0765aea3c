//! Proves which BiDi context one of the extension's tabs is; `extension-lite/background/marker.js` says how.

use std::time::Duration;

use super::messages::{CloseMarker, Marker, OpenMarker};
use super::{Extension, TabNumber, in_time};
use crate::bidi::ContextId;
use crate::browser::Browser;
use crate::browser::workarounds::tabs::Side;
use crate::error::{Code, Result};
use crate::util::random_id;

const ATTEMPTS: usize = 5;
const LOOK_AGAIN: Duration = Duration::from_millis(20);

impl Extension {
    pub async fn context_of(&self, browser: &Browser, tab: TabNumber) -> Result<ContextId> {
        for _ in 0..ATTEMPTS {
            let url = format!("about:blank#tabvalet-witness-{}", random_id(26));
            let Marker { marker, tab_is } = self.call(&OpenMarker { tab, url: &url }).await?;
            let beside = in_time(tab_beside(browser, &url, tab_is)).await;
            if self.call(&CloseMarker { marker }).await? {
                return beside;
            }
        }
        Err(Code::TabNotIdentified.because("the tabs of its window kept moving"))
    }
}

/// The marker tab is polled for: it takes a moment to load, and a tab that is not admitted sends no events.
async fn tab_beside(browser: &Browser, url: &str, side: Side) -> Result<ContextId> {
    loop {
        if let Some(context) = browser.tab_beside(url, side).await? {
            return Ok(context);
        }
        tokio::time::sleep(LOOK_AGAIN).await;
    }
}
