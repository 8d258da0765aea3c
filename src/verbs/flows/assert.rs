//! `assert`.

use std::fmt;
use std::time::Duration;

use clap::ArgGroup;
use serde::Serialize;

use crate::error::{Code, Result};
use crate::page::flows::assertion::{self, Claim};
use crate::page::target::Target;
use crate::session::Tab;
use crate::verbs::{Class, Verb};

/// Fail unless the page is as described, or becomes so within the timeout
///
/// With a target alone, the element must be visible.
#[derive(clap::Args)]
#[command(group(ArgGroup::new("claim").required(true).multiple(true)))]
pub struct Assert {
    /// A ref (@e4), a CSS selector or a locator
    #[arg(group = "claim")]
    target: Option<Target>,
    /// The state that the target is in
    #[arg(long, value_enum, ignore_case = true, requires = "target")]
    state: Option<crate::page::act::wait::State>,
    /// Text that the target, or else the page, shows
    #[arg(long, group = "claim", allow_hyphen_values = true, value_parser = not_blank)]
    text: Option<String>,
    /// Text that the target, or else the page, does not show
    #[arg(long, group = "claim", value_name = "TEXT", allow_hyphen_values = true, value_parser = not_blank)]
    no_text: Option<String>,
    /// The whole of the target's text
    #[arg(long, requires = "target", value_name = "TEXT", allow_hyphen_values = true)]
    exact_text: Option<String>,
    /// The whole of the field's value
    #[arg(long, requires = "target", allow_hyphen_values = true)]
    value: Option<String>,
    /// The whole value of one of the target's attributes
    #[arg(long, requires = "target", value_name = "NAME=VALUE", value_parser = attribute)]
    attribute: Option<(String, String)>,
    /// How many elements the target matches
    #[arg(long, requires = "target", value_name = "N", conflicts_with_all = ["state", "text", "no_text", "exact_text", "value", "attribute"])]
    count: Option<usize>,
    /// A part of the URL or, with * for any characters, the whole of it
    #[arg(long, group = "claim", value_name = "PATTERN", value_parser = not_blank)]
    url: Option<String>,
    /// A part of the page's title
    #[arg(long, group = "claim", value_name = "TEXT", allow_hyphen_values = true, value_parser = not_blank)]
    title: Option<String>,
}

fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it is empty, so it would always hold") } else { Ok(text.to_owned()) }
}

fn attribute(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("write NAME=VALUE")
}

#[derive(Serialize)]
pub struct Held {}

impl Verb for Assert {
    const NAME: &str = "assert";
    const EXAMPLE: &str = "assert role=status --text Saved";
    const CLASS: Class = Class::Read;
    const TIMEOUT: Duration = Duration::from_secs(5);
    type On = Tab;
    type Output = Held;

    async fn run(self, tab: Tab) -> Result<Held> {
        let claims = self.into_claims();
        match assertion::first_untrue(&tab, &claims).await? {
            None => Ok(Held {}),
            Some((claim, actual)) => Err(Code::ExpectationFailed
                .because(format!("expected {claim}, found {actual}"))
                .with_detail("expected", claim.to_string())
                .with_detail("actual", actual)),
        }
    }
}

impl Assert {
    fn into_claims(self) -> Vec<Claim> {
        use assertion::Trait::{Attribute, Count, ExactText, InState, Text, Value};

        let texts = [self.text.map(|text| (text, true)), self.no_text.map(|text| (text, false))].into_iter().flatten();
        let mut claims = Vec::from_iter(self.url.map(Claim::Url).into_iter().chain(self.title.map(Claim::Title)));
        let Some(target) = self.target else {
            claims.extend(texts.map(|(text, shown)| Claim::Text { text, shown }));
            return claims;
        };
        let others = [
            self.state.map(InState),
            self.exact_text.map(ExactText),
            self.value.map(Value),
            self.attribute.map(|(name, value)| Attribute { name, value }),
            self.count.map(Count),
        ];
        let mut traits =
            Vec::from_iter(others.into_iter().flatten().chain(texts.map(|(text, shown)| Text { text, shown })));
        if traits.is_empty() {
            traits.push(InState(Default::default()));
        }
        claims.extend(traits.into_iter().map(|wanted| Claim::Element(target.clone(), wanted)));
        claims
    }
}

impl fmt::Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("it holds")
    }
}
