//! The browsers' own viewers of PDFs and JSON, and their way of saving files.

use serde_json::{Value, json};

use super::{ReadingWorkaround, Workaround};
use crate::bidi::ContextId;
use crate::bidi::script::{CallFunction, Target};
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Engine, Kind, firefox};
use crate::error::Result;

/// Gives, as base64, the file that a viewer shows in the tab at this address, if the browser still has it.
pub struct ViewedFile(pub String);

impl Workaround for ViewedFile {
    type Output = Option<String>;

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<Option<String>> {
        if let Engine::Chrome(_) = browser.engine {
            let params = json!({"targetId": tab, "url": self.0});
            return browser.cdp().get(Recipient::Scope, "Tabvalet.shownFile", params, "base64").await;
        }
        if browser.kind() != Kind::Firefox {
            return Ok(None);
        }
        let (function_declaration, target) =
            (include_str!("viewed-file.js"), Target { context: tab.clone(), sandbox: None });
        let call = CallFunction { function_declaration, target, arguments: &[], await_promise: true };
        Ok(browser.client.send(&call).await?.result.and_then(|result| serde_json::from_value(result.value).ok()))
    }
}

impl ReadingWorkaround for ViewedFile {}

impl Browser {
    /// Whether it has all of the file from this address, and waits for the person to keep or discard it.
    pub async fn holds_back_download(&self, url: &str) -> bool {
        matches!(self.engine, Engine::Chrome(_))
            && self
                .cdp()
                .get(Recipient::Scope, "Tabvalet.isHeldBack", json!({"url": url}), "held")
                .await
                .unwrap_or(false)
    }

    /// Whether the person has set it to ask where each download goes.
    pub fn asks_where_to_save(&self) -> bool {
        match &self.engine {
            Engine::Chrome(chrome) => {
                let path = self.profile.folder.join(&chrome.pin.profile.directory).join("Preferences");
                let preferences = std::fs::read(path).ok().and_then(|json| serde_json::from_slice::<Value>(&json).ok());
                preferences.is_some_and(|preferences| preferences["download"]["prompt_for_download"] == true)
            }
            Engine::Firefox(_) => firefox::preferences::asks_where_to_save(&self.profile),
            Engine::Grid(_) => false,
        }
    }
}
