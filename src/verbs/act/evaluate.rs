//! `evaluate`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::action::{Acted, Checks, text_of};
use crate::argument::exactly_one;
use crate::error::Result;
use crate::page::act::evaluate;
use crate::session::InputTab;
use crate::snapshot::fence;
use crate::verbs::{Class, NamedFile, Verb};

/// Run JavaScript in the page, and give its value; a promise is awaited
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Evaluate {
    /// A script, whose last statement gives the value
    expression: Option<String>,
    /// Take the script from a file, or with - from standard input
    #[arg(long)]
    file: Option<PathBuf>,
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
        NamedFile::read(&self.file)
    }

    async fn run(self, tab: InputTab) -> Result<Acted> {
        let expression = text_of(&tab, self.expression.as_deref(), self.file.as_deref()).await?;
        let observer = self.checks.require(&tab, expression.clone()).await?;
        let (value, followed) = evaluate(&tab, &expression).await?;
        let acted = match value {
            None => Acted::new("no value"),
            Some(Value::String(text)) => Acted::new(fence(&text)).with("value", text),
            Some(value @ (Value::Array(_) | Value::Object(_))) => {
                Acted::new(fence(&value.to_string())).with("value", value)
            }
            Some(value) => Acted::new(value.to_string()).with_even_null("value", value),
        };
        Ok(observer.conclude(acted, followed).await)
    }
}
