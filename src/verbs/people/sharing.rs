//! Shared control's part in every command on a tab, so that no verb has to remember it.

use crate::error::Result;
use crate::page::people::sight::{self, News};
use crate::session::{Moment, Tab};
use crate::util::{one_line, printable};
use crate::verbs::{Outcome, meanwhile};

/// Runs a verb, and has its reply count as what the agent knows of the tab. `relied_on` is `--observation`.
pub async fn share(
    tab: Option<Tab>,
    relied_on: Option<String>,
    verb: impl Future<Output = Result<Outcome>>,
) -> Result<Outcome> {
    let Some(tab) = &tab else { return verb.await };
    if let Some(id) = &relied_on {
        tab.control().permit_relying_on(id)?;
    }
    let began = Moment::now();
    if tab.turn().intent.class.is_action() {
        tab.meanwhile().agent_acts();
    }
    let mut result = verb.await;
    meanwhile::tell(tab, result.as_mut().map_or_else(|error| &mut *error.details, |outcome| &mut outcome.json));
    let News { observation_id, new_page } = sight::conclude(tab, began, result.as_ref().is_ok_and(Outcome::is_ok));
    let mut outcome = result?;
    if let Some(id) = observation_id {
        outcome.json.insert("observation_id".to_owned(), id.into());
    }
    if let Some(url) = new_page.filter(|url| !outcome.text.contains(url)) {
        outcome.text += &format!("\n[a new page has loaded: {}]", one_line(&printable(&url), 300));
        outcome.json.insert("new_page".to_owned(), url.into());
    }
    Ok(outcome)
}
