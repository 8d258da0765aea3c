//! `cooperate wait` and `cooperate sync`.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Result};
use crate::page::people::sight::{self, View};
use crate::page::script::{self, Identity};
use crate::page::see;
use crate::session::{Tab, TabId, Turn};
use crate::util::one_line;
use crate::verbs::{Class, Verb};

/// Wait until the person has left the tab alone for two seconds, and the session is not paused
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Wait {}

#[derive(Serialize)]
pub struct Quiet {
    tab_id: TabId,
}

impl Verb for Wait {
    const NAME: &str = "cooperate wait";
    const EXAMPLE: &str = "cooperate wait --timeout 2m";
    const CLASS: Class = Class::Manage;
    const TIMEOUT: Duration = Duration::from_secs(5 * 60);
    const AWAITS_PERSON: bool = true;
    const QUEUED: bool = false;
    type On = Turn;
    type Output = Quiet;

    async fn run(self, turn: Turn) -> Result<Quiet> {
        Ok(Quiet { tab_id: turn.call.within("the person to finish", turn.await_quiet()).await? })
    }
}

impl fmt::Display for Quiet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tab {} is quiet; look again with `tabvalet cooperate sync` or a snapshot", self.tab_id)
    }
}

/// Look at the tab again after the person has used it, which takes control back
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Sync {}

#[derive(Serialize)]
pub struct Synced {
    #[serde(flatten)]
    page: Identity,
    /// What has changed since the last snapshot, or the whole page if it is new.
    changes: String,
}

impl Verb for Sync {
    const NAME: &str = "cooperate sync";
    const EXAMPLE: &str = "cooperate sync";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Synced;

    async fn run(self, tab: Tab) -> Result<Synced> {
        if !tab.control().is_quiet() {
            return Err(Code::PersonHasControl.because("the person is still using this tab"));
        }
        // A dialog that the person left open can be answered only once control is back.
        if let Some(dialog) = tab.dialog() {
            sight::observing(&tab, View::Outline);
            let changes =
                format!("The page waits on a dialog ({}): {:?}", dialog.r#type, one_line(&dialog.message, 500));
            return Ok(Synced { page: Identity { url: tab.url(), title: String::new() }, changes });
        }
        let (page, changes) = tokio::try_join!(script::identify(&tab), see::baseline::changes(&tab))?;
        Ok(Synced { page, changes: changes.text })
    }
}

impl fmt::Display for Synced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in control at {}\n{}", one_line(&self.page.url, 300), self.changes)
    }
}
