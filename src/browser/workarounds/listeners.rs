//! The listeners that a page added before its tab was held. Only Chrome can list them.

use serde_json::json;

use crate::bidi::ContextId;
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Kind};
use crate::error::Result;

/// `getEventListeners` is a function of the developer tools' console, which exists only during such an evaluation.
const REPORT: &str = concat!("(", include_str!("listeners.js"), ")(getEventListeners)");

impl Browser {
    /// Lets `session/element-hook.js` in the tab's top document learn of them.
    pub async fn report_earlier_listeners(&self, tab: &ContextId) -> Result<()> {
        if self.kind() == Kind::Chrome {
            let params = json!({"expression": REPORT, "includeCommandLineAPI": true, "silent": true});
            self.cdp().send(Recipient::Page(tab), "Runtime.evaluate", params).await?;
        }
        Ok(())
    }
}
