//! `evaluate`.

use std::borrow::Cow;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::action::{Acted, Checks, text_of};
use crate::argument::exactly_one;
use crate::error::Result;
use crate::page::act::evaluate;
use crate::session::InputTab;
use crate::snapshot::{cut_to_tokens, fence};
use crate::verbs::arguments::Tokens;
use crate::verbs::{Class, NamedFile, Verb};

/// Run JavaScript in the page, and give its value; a promise is awaited
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Evaluate {
    /// A script, whose last statement gives the value
    expression: Option<String>,
    /// Take the script from a file, or with - from standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// About how many tokens of the value to print; 0 for all
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    max_tokens: Tokens,
    /// Write the whole value to this file instead: a string as it is, and anything else as JSON
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

impl Verb for Evaluate {
    const NAME: &str = "evaluate";
    const EXAMPLE: &str = "evaluate document.title";
    const CLASS: Class = Class::Script;
    type On = InputTab;
    type Output = Acted;

    fn check(&self) -> Result<()> {
        exactly_one(&[("EXPRESSION", self.expression.is_some()), ("--file", self.file.is_some())])
    }

    fn files(&self) -> Vec<NamedFile> {
        [NamedFile::read(&self.file), NamedFile::written(&self.out)].concat()
    }

    async fn run(self, tab: InputTab) -> Result<Acted> {
        let expression = text_of(&tab, self.expression.as_deref(), self.file.as_deref()).await?;
        let destination = match &self.out {
            Some(path) => Some(tab.call().caller.destination(path).await?),
            None => None,
        };
        let observer = self.checks.require(&tab, expression.clone()).await?;
        let (value, followed) = evaluate(&tab, &expression).await?;
        let acted = match (value, destination) {
            (None, _) => Acted::new("no value"),
            (Some(value), None) => shown(value, self.max_tokens.as_usize()),
            (Some(value), Some(destination)) => {
                let path = destination.save(text_in(&value).as_bytes()).await?;
                Acted::new(format!("wrote {}", path.display())).with("path", path)
            }
        };
        Ok(observer.conclude(acted, followed).await)
    }
}

fn text_in(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| value.to_string().into(), Cow::from)
}

/// A value that is cut is no longer that value, so its start is given under another name.
fn shown(value: Value, max_tokens: usize) -> Acted {
    let text = text_in(&value);
    match (cut_to_tokens(&text, max_tokens), &value) {
        (_, Value::Null | Value::Bool(_) | Value::Number(_)) => Acted::new(text).with_even_null("value", value.clone()),
        (all, _) if all.len() == text.len() => Acted::new(fence(all)).with("value", &value),
        (start, _) => {
            let rest = "For all of it, evaluate with `--out FILE`; that runs the script again.";
            let summary = format!("{}\nCut: the value has {} bytes. {rest}", fence(start), text.len());
            Acted::new(summary).with("truncated", true).with("value_start", start).with("bytes", text.len())
        }
    }
}
