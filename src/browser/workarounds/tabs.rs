//! The order of tabs in a window, which BiDi does not state.

use serde::Deserialize;
use serde_json::json;

use crate::bidi::ContextId;
use crate::bidi::browsing_context::GetTree;
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Kind};
use crate::error::{Code, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TabTarget {
    target_id: String,
    url: String,
    embedder_data: Option<Slot>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Slot {
    tab_strip_index: usize,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Before,
    After,
}

impl Side {
    fn of(self, index: usize) -> Option<usize> {
        match self {
            Side::Before => index.checked_sub(1),
            Side::After => index.checked_add(1),
        }
    }
}

impl Browser {
    /// A neighbour of the tab at `url`, or nothing while no tab is at that address. It reads no page.
    pub async fn tab_beside(&self, url: &str, side: Side) -> Result<Option<ContextId>> {
        match self.kind() {
            Kind::Chrome => self.tab_beside_in_chrome(url, side).await,
            Kind::Firefox => {
                // Firefox lists its loaded tabs window by window, from left to right.
                let tabs = self.client.send(&GetTree::tabs(None)).await?.contexts;
                let index = tabs.iter().position(|tab| tab.url == url).and_then(|known| side.of(known));
                Ok(index.and_then(|index| tabs.get(index)).map(|tab| tab.context.clone()))
            }
        }
    }

    async fn tab_beside_in_chrome(&self, url: &str, side: Side) -> Result<Option<ContextId>> {
        let tabs: Vec<TabTarget> = self
            .cdp()
            .get(Recipient::Browser, "Target.getTargets", json!({"filter": [{"type": "tab"}]}), "targetInfos")
            .await?;
        let Some(known) = tabs.iter().find(|tab| tab.url == url) else { return Ok(None) };
        let unordered = || {
            let why = self.shortfall().unwrap_or_else(|| "this browser does not tell the order of its tabs".into());
            Code::Unsupported.because(why).with_hint("Ask the person to update it.")
        };
        let index = side.of(known.embedder_data.ok_or_else(unordered)?.tab_strip_index);
        let window = self.window_of(known).await?;
        for tab in tabs.iter().filter(|tab| tab.embedder_data.is_some_and(|slot| Some(slot.tab_strip_index) == index)) {
            // A tab of another window may have closed since.
            if self.window_of(tab).await.is_ok_and(|other| other == window) {
                return self
                    .cdp()
                    .get(Recipient::Scope, "Tabvalet.pageOf", json!({"targetId": tab.target_id}), "targetId")
                    .await;
            }
        }
        Ok(None)
    }

    async fn window_of(&self, tab: &TabTarget) -> Result<i64> {
        self.cdp()
            .get(Recipient::Browser, "Browser.getWindowForTarget", json!({"targetId": tab.target_id}), "windowId")
            .await
    }
}
