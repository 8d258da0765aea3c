//! A dialog that closely follows another gets a "block further dialogs" box in Firefox. That makes it a kind which
//! Firefox's BiDi neither announces nor answers. Marionette does both.

use std::time::Duration;

use super::Workaround;
use crate::bidi::ContextId;
use crate::bidi::browsing_context::{HandleUserPrompt, UserPrompt};
use crate::browser::{Browser, Engine};
use crate::error::{Code, Result};

/// How closely, with a margin.
const SUCCESSIVE_WITHIN: Duration = Duration::from_millis(3200);
/// Firefox's name for each kind with the box, and the standard's for the same without it.
const HIDDEN_KINDS: [(&str, &str); 2] = [("alertCheck", "alert"), ("confirmCheck", "confirm")];

impl Browser {
    /// For how long after a dialog the next may go unannounced.
    pub fn hides_dialogs_for(&self) -> Duration {
        if matches!(self.engine, Engine::Firefox(_)) { SUCCESSIVE_WITHIN } else { Duration::ZERO }
    }

    pub fn can_find_hidden_dialogs(&self) -> bool {
        matches!(&self.engine, Engine::Firefox(firefox) if firefox.ends_session_with_client())
    }

    /// The tab's dialog, if it is of a hidden kind. Marionette sees the other kinds too, and sooner than BiDi tells of them.
    pub async fn hidden_dialog(&self, tab: &ContextId) -> Option<UserPrompt> {
        let Engine::Firefox(firefox) = &self.engine else { return None };
        // No command returns a dialog's kind, but the error of one that it blocks names it.
        let blocked = firefox.call_marionette(tab, "WebDriver:GetWindowRect").await.err()?;
        let (_, r#type) = HIDDEN_KINDS.into_iter().find(|(kind, _)| blocked.message.contains(kind))?;
        let message = blocked.details.get("text")?.as_str()?.to_owned();
        Some(UserPrompt { context: tab.clone(), r#type: r#type.to_owned(), message, default_value: None })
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
