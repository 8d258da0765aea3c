//! `select-text`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Acted, Action, Checks};
use crate::argument::Whole;
use crate::error::{Code, Result};
use crate::page::act::{Actor, Subject};
use crate::page::target::Target;

/// Select a passage of text, to copy, format or replace it
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct SelectText {
    /// The passage as the page shows it; any spaces or line breaks match
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// The field, editor or element that has it [default: the page]
    #[arg(long = "ref", visible_aliases = ["selector", "target"], value_name = "TARGET")]
    target: Option<Target>,
    /// Which occurrence, from 1, if there are several
    #[arg(long, value_name = "N")]
    nth: Option<Whole<1, { u32::MAX }>>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for SelectText {
    const NAME: &str = "select-text";
    const EXAMPLE: &str = "select-text 'by Friday' --ref @e3";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        self.text.clone()
    }

    fn check(&self) -> Result<()> {
        match self.text.trim().is_empty() {
            true => Err(Code::InvalidArgument.because("there is no text to select")),
            false => Ok(()),
        }
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let within = Subject::Named(self.target.clone().unwrap_or_else(|| "html > body".into()));
        let target = actor.select_text(&within, &self.text, self.nth.map(Whole::get)).await?;
        Ok(Acted::on("selected the passage in", &target))
    }
}
