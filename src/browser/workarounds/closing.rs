//! Closing a tab whose page keeps loading itself anew.

use std::pin::pin;
use std::time::Duration;

use serde_json::json;

use crate::bidi::ContextId;
use crate::bidi::browsing_context::Close;
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Kind};
use crate::error::Result;

const ASK_AGAIN_AFTER: Duration = Duration::from_secs(1);

impl Browser {
    /// Chrome forgets that a tab is to close when a new document commits in it.
    pub async fn close_tab(&self, tab: &ContextId) -> Result<()> {
        let close = Close { context: tab.clone() };
        let mut closed = pin!(self.client.send(&close));
        loop {
            if let Ok(closed) = tokio::time::timeout(ASK_AGAIN_AFTER, &mut closed).await {
                return closed.map(drop);
            }
            if self.kind() == Kind::Chrome {
                let stop = self.cdp().send(
                    Recipient::Page(tab),
                    "Emulation.setScriptExecutionDisabled",
                    json!({"value": true}),
                );
                let _ = tokio::time::timeout(ASK_AGAIN_AFTER, stop).await;
                let _ = self.cdp().send(Recipient::Browser, "Target.closeTarget", json!({"targetId": tab})).await;
            }
        }
    }
}
