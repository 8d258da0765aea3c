//! A dialog that closely follows another gets a "block further dialogs" box in Firefox. That makes it a kind which
//! Firefox's BiDi neither announces nor answers. Marionette does both.

use std::time::Duration;

use super::Workaround;
use crate::bidi::ContextId;
use crate::bidi::browsing_context::HandleUserPrompt;
use crate::browser::{Browser, Engine};
use crate::error::{Code, Result};

/// How closely, with a margin.
const SUCCESSIVE_WITHIN: Duration = Duration::from_millis(3200);

impl Browser {
    /// For how long after a dialog the next may go unannounced.
    pub fn hides_dialogs_for(&self) -> Duration {
        if matches!(self.engine, Engine::Firefox(_)) { SUCCESSIVE_WITHIN } else { Duration::ZERO }
    }

    pub fn can_find_hidden_dialogs(&self) -> bool {
        matches!(&self.engine, Engine::Firefox(firefox) if firefox.ends_session_with_client())
    }

    /// The text of the tab's dialog, announced or not.
    pub async fn text_of_dialog(&self, tab: &ContextId) -> Option<String> {
        let Engine::Firefox(firefox) = &self.engine else { return None };
        let reply = firefox.call_marionette(tab, "WebDriver:GetAlertText").await.ok()?;
        Some(reply["value"].as_str().unwrap_or_default().to_owned())
    }
}

/// Returns whether the browser will announce that the dialog has closed.
pub struct AnswerDialog(pub HandleUserPrompt);

impl Workaround for AnswerDialog {
    type Output = bool;

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<bool> {
        match (browser.client.send(&self.0).await, &browser.engine) {
            (Err(refusal), Engine::Firefox(firefox)) if refusal.code == Code::Unsupported => {
                let command = if self.0.accept { "WebDriver:AcceptAlert" } else { "WebDriver:DismissAlert" };
                firefox.call_marionette(tab, command).await.map(|_| false)
            }
            (answered, _) => answered.map(|_| true),
        }
    }
}
