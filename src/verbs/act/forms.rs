//! `fill`, `select`, `check` and `uncheck`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::action::{Acted, Action, Checks, text_of};
use crate::argument::{at_least_one, at_most_one, exactly_one};
use crate::error::{Code, Context, Error, Result};
use crate::page::act::{Actor, Filled, Place, Selected, Subject};
use crate::page::target::Target;
use crate::session::EffectState;
use crate::verbs::NamedFile;

/// Set the value of a field, an editor, a slider, a date picker or a grid cell, and read it back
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
    /// Add it at the end, and keep the rest
    #[arg(long)]
    #[serde(default)]
    append: bool,
    /// Put it at the caret, in place of any selected text
    #[arg(long)]
    #[serde(default)]
    insert: bool,
    /// Put it in place of this passage, which must occur once
    #[arg(long, value_name = "PASSAGE", allow_hyphen_values = true)]
    replace: Option<String>,
    /// For `fill-form`: a list or a box is set too.
    #[arg(skip)]
    #[serde(skip)]
    takes_any_kind: bool,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Fill {
    pub fn of_any_kind(target: &str, value: &str) -> Result<Fill> {
        let fill = serde_json::from_value(serde_json::json!({"target": target, "value": value}));
        Ok(Fill { takes_any_kind: true, ..fill.or_code(Code::InvalidArgument, target)? })
    }

    /// For a target that takes no text, as `refusal` has said.
    async fn choose(&self, actor: &Actor, value: String, refusal: Error) -> Result<Acted> {
        let mut chosen = select(actor, &self.target, std::slice::from_ref(&value)).await;
        if let Ok(wanted) = value.trim().to_ascii_lowercase().parse()
            && is_wrong_kind(&chosen, actor)
        {
            chosen = set_checked(actor, &self.target, wanted).await;
        }
        if is_wrong_kind(&chosen, actor) {
            let hint = "Name a field that can be edited, a list or a box; a box takes true or false.";
            return Err(refusal.with_hint(hint));
        }
        chosen
    }

    fn place(&self) -> Place {
        match &self.replace {
            Some(passage) => Place::Passage(passage.clone()),
            None if self.append => Place::End,
            None if self.insert => Place::Caret,
            None => Place::Whole,
        }
    }
}

impl Action for Fill {
    const NAME: &str = "fill";
    const EXAMPLE: &str = "fill @e1 --value Ada";

    fn checks(&self) -> &Checks {
        &self.checks
    }

    fn input(&self) -> String {
        let from_file = self.value_file.as_ref().map(|file| format!("the content of {}", file.display()));
        let value = from_file.or(self.value.clone()).unwrap_or_default();
        match self.place() {
            Place::Whole => value,
            Place::Caret => format!("{value} (at the caret)"),
            Place::End => format!("{value} (at the end)"),
            Place::Passage(passage) => format!("{value} (in place of {passage:?})"),
        }
    }

    fn check(&self) -> Result<()> {
        at_most_one(&[("--append", self.append), ("--insert", self.insert), ("--replace", self.replace.is_some())])?;
        if self.replace.as_deref() == Some("") {
            return Err(Code::InvalidArgument.because("--replace needs a passage"));
        }
        exactly_one(&[("--value", self.value.is_some()), ("--value-file", self.value_file.is_some())])
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::read(&self.value_file)
    }

    async fn act(&self, actor: &mut Actor) -> Result<Acted> {
        let value = text_of(actor.tab(), self.value.as_deref(), self.value_file.as_deref()).await?;
        if value.is_empty() && (self.append || self.insert) {
            return Err(Code::InvalidArgument.because("there is no text to add"));
        }
        let subject = Subject::Named(self.target.clone());
        let filled = actor.fill(&subject, &value, self.place(), self.value_file.is_some()).await;
        let is_other_kind = self.takes_any_kind && is_wrong_kind(&filled, actor);
        let (target, filled) = match filled {
            Err(refusal) if is_other_kind => return self.choose(actor, value, refusal).await,
            filled => filled?,
        };
        let acted = Acted::on("filled", &target);
        let Some(Filled { value, reformatted, partial, invalid, chosen, unconfirmed }) = filled else {
            return Ok(unread(acted));
        };
        if let Some(why) = unconfirmed {
            return Ok(acted.unconfirmed(&why));
        }
        let remarks = [
            reformatted.then(|| "as the page formats it".to_owned()),
            partial.then(|| "checked as far as the editor draws it".to_owned()),
            invalid.as_ref().map(|why| format!("the form finds it invalid: {why:?}")),
            chosen.map(|chosen| {
                if chosen { "that option is chosen" } else { "no option is chosen; `select` chooses one" }.to_owned()
            }),
        ];
        let acted = acted.saying(format_args!(": {value:?}")).with("value", value).with("invalid", invalid);
        let acted = acted.with("chosen", chosen);
        let acted = acted.with("reformatted", reformatted.then_some(true)).with("partial", partial.then_some(true));
        Ok(remarks.into_iter().flatten().fold(acted, |acted, remark| acted.saying(format_args!("; {remark}"))))
    }
}

/// Choose options of a list, a combobox or a menu, by value or label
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
        select(actor, &self.target, &self.values).await
    }
}

async fn select(actor: &Actor, target: &Target, values: &[String]) -> Result<Acted> {
    let (target, selected) = actor.select(&Subject::Named(target.clone()), values).await?;
    let acted = Acted::on("selected in", &target);
    Ok(match selected {
        Some(Selected { labels, unconfirmed: Some(why) }) => {
            acted.saying(format_args!(": clicked {labels:?}")).unconfirmed(&why)
        }
        Some(Selected { labels, .. }) => acted.saying(format_args!(": {labels:?}")).with("selected", labels),
        None => unread(acted),
    })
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

/// A combobox that cannot be searched is a read-only field.
fn is_wrong_kind<T>(attempt: &Result<T>, actor: &Actor) -> bool {
    attempt.as_ref().is_err_and(|error| matches!(error.code, Code::WrongTarget | Code::TargetReadonly))
        && actor.tab().effect().state() == EffectState::None
}
