//! `fill`, `select`, `check` and `uncheck`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Acted, Action, Checks, text_of};
use crate::argument::{at_least_one, exactly_one};
use crate::error::Result;
use crate::page::act::{Actor, Filled, Subject};
use crate::page::target::Target;
use crate::session::EffectState;
use crate::verbs::NamedFile;

/// Replace the content of a field or an editor, and read it back
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Fill {
    /// A ref (@e4), a CSS selector or a locator
    target: Target,
    /// The new content; an empty one clears the field
    #[arg(long, allow_hyphen_values = true)]
    value: Option<String>,
    /// Take the content from a file, or with - from standard input, without its final line break
    #[arg(long, value_name = "FILE")]
    value_file: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Fill {
    const NAME: &str = "fill";
    const EXAMPLE: &str = "fill @e1 --value Ada";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        let from_file = self.value_file.as_ref().map(|file| format!("the content of {}", file.display()));
        from_file.or(self.value.clone()).unwrap_or_default()
    }

    fn check(&self) -> Result<()> {
        exactly_one(&[("--value", self.value.is_some()), ("--value-file", self.value_file.is_some())])
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::read(&self.value_file)
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let value = text_of(actor.tab(), self.value.as_deref(), self.value_file.as_deref()).await?;
        let (target, filled) =
            actor.fill(&Subject::Named(self.target.clone()), &value, self.value_file.is_some()).await?;
        let acted = Acted::on("filled", &target);
        let Some(Filled { value, reformatted, partial, invalid }) = filled else {
            return Ok(unread(acted));
        };
        let remarks = [
            reformatted.then(|| "as the page formats it".to_owned()),
            partial.then(|| "checked as far as the editor draws it".to_owned()),
            invalid.as_ref().map(|why| format!("the form finds it invalid: {why:?}")),
        ];
        let acted = acted.saying(format_args!(": {value:?}")).with("value", value).with("invalid", invalid);
        let acted = acted.with("reformatted", reformatted.then_some(true)).with("partial", partial.then_some(true));
        Ok(remarks.into_iter().flatten().fold(acted, |acted, remark| acted.saying(format_args!("; {remark}"))))
    }
}

/// Choose options of a list or a combobox, by value or label
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Select {
    /// A ref (@e4), a CSS selector or a locator
    target: Target,
    /// An option's value, or else its label; repeat it for a multiple choice
    #[arg(long = "value", value_name = "VALUE", required = true, allow_hyphen_values = true)]
    #[serde(rename = "value")]
    values: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Select {
    const NAME: &str = "select";
    const EXAMPLE: &str = "select @e2 --value Medium";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        self.values.join("\n")
    }

    fn check(&self) -> Result<()> {
        at_least_one(&[("--value", !self.values.is_empty())])
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let (target, labels) = actor.select(&Subject::Named(self.target.clone()), &self.values).await?;
        let acted = Acted::on("selected in", &target);
        Ok(match labels {
            Some(labels) => acted.saying(format_args!(": {labels:?}")).with("selected", labels),
            None => unread(acted),
        })
    }
}

/// Check a box, a radio button or a switch, unless it is checked
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Check {
    /// A ref (@e4), a CSS selector or a locator
    target: Target,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Check {
    const NAME: &str = "check";
    const EXAMPLE: &str = "check @e3";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        set_checked(actor, &self.target, true).await
    }
}

/// Uncheck a box or a switch, unless it is unchecked
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Uncheck {
    /// A ref (@e4), a CSS selector or a locator
    target: Target,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Action for Uncheck {
    const NAME: &str = "uncheck";
    const EXAMPLE: &str = "uncheck @e3";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        set_checked(actor, &self.target, false).await
    }
}

async fn set_checked(actor: &Actor, target: &Target, wanted: bool) -> Result<Acted> {
    let (target, read_back) = actor.set_checked(&Subject::Named(target.clone()), wanted).await?;
    if !read_back {
        return Ok(unread(Acted::on("clicked", &target)));
    }
    let already = if actor.tab().effect().state() == EffectState::None { "already " } else { "" };
    Ok(Acted::on(&format!("{already}{}", if wanted { "checked" } else { "unchecked" }), &target)
        .with("checked", wanted))
}

fn unread(acted: Acted) -> Acted {
    acted.saying("; the page went on before it could be read back").with("read_back", false)
}
