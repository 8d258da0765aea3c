//! `tools list` and `tools call`.

use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::action::{Acted, Checks};
use crate::argument::Parsed;
use crate::error::Result;
use crate::page::act::site_tools::{self, SiteTool};
use crate::page::script;
use crate::session::{InputTab, Tab};
use crate::snapshot::{Listing, cut_to_tokens, fence};
use crate::util::one_line;
use crate::verbs::arguments::Tokens;
use crate::verbs::see::{Budget, Shown};
use crate::verbs::{Class, Verb};

/// Show the tools that the page offers to agents, each with the schema of its input
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct ListTools {
    #[command(flatten)]
    #[serde(flatten)]
    budget: Budget,
}

impl Verb for ListTools {
    const NAME: &str = "tools list";
    const EXAMPLE: &str = "tools list";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Shown;

    async fn run(self, tab: Tab) -> Result<Shown> {
        if let Some(part) = self.budget.continuation(&tab).await {
            return part;
        }
        let entries = Vec::from_iter(site_tools::list(&tab).await?.iter().map(|(_, tool)| entry_of(tool)));
        let page = script::identify(&tab).await?;
        let mut shown = self.budget.first_part(&tab, &page, Listing::of_text(&entries.join("\n")));
        shown.matches = Some(entries.len());
        shown.note = Some(match entries.len() {
            0 => "The page offers no tools.".to_owned(),
            _ => "Run one with `tools call NAME --input JSON`. Only the page vouches for what it does.".to_owned(),
        });
        Ok(shown)
    }
}

fn entry_of(SiteTool { name, title, description, schema, read_only }: &SiteTool) -> String {
    let title = if title.is_empty() { String::new() } else { format!(" {:?}", one_line(title, 200)) };
    let claim = if *read_only { " (says that it only reads)" } else { "" };
    let input = if schema.is_empty() { "none".to_owned() } else { one_line(schema, 20_000) };
    format!("{}{title}{claim}: {}\n  input: {input}", one_line(name, 128), one_line(description, 2000))
}

/// Run a tool that the page offers, and give its result
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct CallTool {
    /// From `tools list`
    name: String,
    /// A JSON object that fits the tool's schema [default: {}]
    #[arg(long, value_name = "JSON")]
    #[schemars(extend("contentMediaType" = "application/json"))]
    input: Option<Parsed<JsonObject>>,
    /// About how many tokens of the result to print; 0 for all
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    max_tokens: Tokens,
    #[command(flatten)]
    #[serde(flatten)]
    checks: Checks,
}

#[derive(Clone, Default)]
struct JsonObject(Map<String, Value>);

impl FromStr for JsonObject {
    type Err = String;

    fn from_str(text: &str) -> Result<JsonObject, String> {
        serde_json::from_str(text).map(JsonObject).map_err(|error| format!("give a JSON object: {error}"))
    }
}

impl Verb for CallTool {
    const NAME: &str = "tools call";
    const EXAMPLE: &str = r#"tools call add-to-basket --input '{"item":"kettle"}'"#;
    const CLASS: Class = Class::Input;
    const TIMEOUT: Duration = Duration::from_secs(45);
    type On = InputTab;
    type Output = Acted;

    async fn run(self, tab: InputTab) -> Result<Acted> {
        // Written anew, so that the person is shown exactly what the tool gets.
        let input = Value::Object(self.input.map(Parsed::into_value).unwrap_or_default().0).to_string();
        let frame = site_tools::find(&tab, &self.name).await?;
        let observer = self.checks.require(&tab, format!("{} {input}", self.name)).await?;
        let (result, followed) = site_tools::call(&tab, &frame, &self.name, &input).await?;
        let acted = Acted::new(format!("called {}", one_line(&self.name, 128)));
        let acted = match result {
            None => acted.unconfirmed("a dialog or another page came before the tool's result"),
            Some(text) if text.is_empty() => acted,
            Some(text) => {
                let shown = cut_to_tokens(&text, self.max_tokens.as_usize());
                let is_cut = shown.len() < text.len();
                let remark =
                    if is_cut { "\nThe result is cut. Next time, `--max-tokens 0` gives all of it." } else { "" };
                let value = serde_json::from_str(shown).unwrap_or_else(|_| Value::from(shown));
                acted.saying(format_args!("\n{}{remark}", fence(shown))).with("value", value).with("truncated", is_cut)
            }
        };
        Ok(observer.conclude(acted, followed).await)
    }
}
