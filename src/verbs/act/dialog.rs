//! `dialog accept` and `dialog dismiss`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Acted, Confirm};
use super::observer::Observer;
use crate::error::{Code, Result};
use crate::page::act::{Aftermath, dialog};
use crate::session::InputTab;
use crate::verbs::{Class, Verb};

const LONGEST_RUN: u32 = 200;

/// Answer the open dialog with OK, or leave the page that asks whether to
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Accept {
    /// The answer to a prompt [default: the one that it offers]
    #[arg(long, alias = "value", allow_hyphen_values = true)]
    text: Option<String>,
    /// Add what changed in the snapshot to the reply
    #[arg(long)]
    #[serde(default)]
    observe: bool,
    #[command(flatten)]
    #[serde(flatten)]
    confirm: Confirm,
}

impl Verb for Accept {
    const NAME: &str = "dialog accept";
    const EXAMPLE: &str = "dialog accept";
    const CLASS: Class = Class::Input;
    type On = InputTab;
    type Output = Acted;

    async fn run(self, tab: InputTab) -> Result<Acted> {
        self.confirm.propose(&tab, self.text.clone().unwrap_or_default());
        answer(&tab, true, self.text, self.observe).await
    }
}

/// Answer the open dialog with Cancel, stay on the page that asks whether to leave, or decline a permission or a passkey
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Dismiss {
    /// Also each dialog that follows at once, up to 200
    #[arg(long)]
    #[serde(default)]
    all: bool,
    /// Add what changed in the snapshot to the reply
    #[arg(long)]
    #[serde(default)]
    observe: bool,
    #[command(flatten)]
    #[serde(flatten)]
    confirm: Confirm,
}

impl Verb for Dismiss {
    const NAME: &str = "dialog dismiss";
    const EXAMPLE: &str = "dialog dismiss";
    const CLASS: Class = Class::Input;
    type On = InputTab;
    type Output = Acted;

    async fn run(self, tab: InputTab) -> Result<Acted> {
        self.confirm.propose(&tab, String::new());
        let (mut acted, mut dismissed) = (answer(&tab, false, None, self.observe).await?, 1);
        if !self.all {
            return Ok(acted);
        }
        while tab.dialog().is_some() && dismissed < LONGEST_RUN && !tab.call().remaining().is_zero() {
            (acted, dismissed) = (answer(&tab, false, None, self.observe).await?, dismissed + 1);
        }
        Ok(acted.saying(format_args!(", the last of {dismissed}")).with("dismissed", dismissed))
    }
}

async fn answer(tab: &InputTab, accept: bool, text: Option<String>, observe: bool) -> Result<Acted> {
    if tab.dialog().is_none() && tab.has_held_calls() {
        return decline(tab, accept, observe).await;
    }
    // No probe can run in a page that waits on a dialog, so there is no --expect.
    let observer = Observer::begin(tab, observe).await;
    let (answered, followed) = dialog::answer(tab, accept, text).await?;
    let done = if accept { "accepted" } else { "dismissed" };
    let acted = Acted::new(format!("{done} the dialog {:?}", answered.message)).with("answered", answered);
    Ok(observer.conclude(acted, followed).await)
}

async fn decline(tab: &InputTab, accept: bool, observe: bool) -> Result<Acted> {
    if accept {
        return Err(Code::PersonRequired.because("only the person can grant a permission or use a passkey"));
    }
    let (observer, aftermath) = (Observer::begin(tab, observe).await, Aftermath::begin(tab));
    tab.effect().dispatching();
    let declined = tab.decline_held_calls().await;
    if declined.is_empty() {
        tab.effect().came_to_nothing();
        return Err(Code::NoDialog.because("the frame that asked is gone"));
    }
    tab.effect().committed();
    let mut names = Vec::from_iter(declined.iter().map(|it| if it.about.is_empty() { "passkey" } else { &it.about }));
    names.dedup();
    let acted = Acted::new(format!("declined: {}", names.join(", "))).with("declined", names);
    Ok(observer.conclude(acted, aftermath.after_script().await).await)
}
