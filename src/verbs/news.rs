//! What every reply about a tab adds to the verb's own output, so that no verb has to remember it.

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::error::Result;
use crate::page::people::sight;
use crate::secrets::{mask_fields, mask_known, mask_url};
use crate::session::browser_ui::Notice;
use crate::session::meanwhile::{Happening, Untold};
use crate::session::{EffectState, Moment, Tab};
use crate::snapshot::fence;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct News {
    /// What has come up outside the page, such as a print dialog or a request for a permission.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
    /// What has happened in the tab since the last reply, as fenced lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meanwhile: Option<String>,
    /// The name of this look at the page, for `--observation`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observation_id: Option<String>,
    /// The address of a page that has loaded by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_page: Option<String>,
}

/// Runs a verb, and counts its reply as what the agent knows of the tab. `relied_on` is `--observation`.
pub(super) async fn run_and_tell(
    tab: &Tab,
    relied_on: Option<String>,
    verb: impl Future<Output = Result<Outcome>>,
) -> Result<Outcome> {
    if let Some(id) = &relied_on {
        tab.control().permit_relying_on(id)?;
    }
    let (began, is_action) = (Moment::now(), tab.turn().intent.class.is_action());
    if is_action {
        tab.meanwhile().agent_acts();
        tab.browser_ui().agent_acts();
    }
    let outcome = verb.await.unwrap_or_else(Outcome::from);
    if tab.call().effect.state() != EffectState::None {
        tab.recorder().note_stir();
    }
    let meanwhile = take_happenings(tab);
    let sight::News { observation_id, new_page } = sight::conclude(tab, began, outcome.is_ok());
    // An action that reports where it led has told of that page itself.
    let is_told = is_action && outcome.fields.contains_key("url");
    let new_page = new_page.filter(|_| !is_told).map(|url| mask_url(&url));
    Ok(Outcome { news: News { notices: tab.take_notices(), meanwhile, observation_id, new_page }, ..outcome })
}

fn take_happenings(tab: &Tab) -> Option<String> {
    let Untold { happenings, dropped } = tab.meanwhile().take();
    let secrets = tab.recorder().typed_secrets();
    let may_be_read = |happening: &&Happening| tab.may_tell_of(&happening.page);
    let line =
        |Happening { kind, text, .. }: &Happening| format!("{kind}: {}", mask_known(&mask_fields(text), &secrets));
    let mut lines = Vec::from_iter(happenings.iter().filter(may_be_read).map(line));
    lines.extend((dropped > 0 && !lines.is_empty()).then(|| format!("… and {dropped} more")));
    (!lines.is_empty()).then(|| fence(&lines.join("\n")))
}
