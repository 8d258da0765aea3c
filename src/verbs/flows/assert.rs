//! `assert`.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::argument::{Parsed, at_least_one, excludes, needs};
use crate::error::{Code, Result};
use crate::page::flows::assertion::{self, Claim};
use crate::page::target::Target;
use crate::session::Tab;
use crate::verbs::arguments::Assignment;
use crate::verbs::{Class, Verb};

/// Fail unless the page is as described, or becomes so within the timeout
///
/// With a target alone, the element must be visible.
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Assert {
    /// A ref (@e4), a CSS selector or a locator
    target: Option<Target>,
    /// The state that the target is in
    #[arg(long, value_enum, ignore_case = true)]
    state: Option<crate::page::act::wait::State>,
    /// Text that the target, or else the page, shows
    #[arg(long, allow_hyphen_values = true)]
    text: Option<Parsed<NotBlank>>,
    /// Text that the target, or else the page, does not show
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    no_text: Option<Parsed<NotBlank>>,
    /// The whole of the target's text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    exact_text: Option<String>,
    /// The whole of the field's value
    #[arg(long, allow_hyphen_values = true)]
    value: Option<String>,
    /// The whole value of one of the target's attributes
    #[arg(long, value_name = "NAME=VALUE")]
    attribute: Option<Parsed<Assignment>>,
    /// How many elements the target matches
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// A part of the URL or, with * for any characters, the whole of it
    #[arg(long, value_name = "PATTERN")]
    url: Option<Parsed<NotBlank>>,
    /// A part of the page's title
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<Parsed<NotBlank>>,
}

#[derive(Clone)]
struct NotBlank(String);

impl std::str::FromStr for NotBlank {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<NotBlank, Self::Err> {
        (!text.trim().is_empty()).then(|| NotBlank(text.to_owned())).ok_or("it is empty, so it would always hold")
    }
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

    fn check(&self) -> Result<()> {
        let (target, count) = (("TARGET", self.target.is_some()), ("--count", self.count.is_some()));
        let texts = [("--text", self.text.is_some()), ("--no-text", self.no_text.is_some())];
        let of_element = [
            ("--state", self.state.is_some()),
            ("--exact-text", self.exact_text.is_some()),
            ("--value", self.value.is_some()),
            ("--attribute", self.attribute.is_some()),
        ];
        of_element.into_iter().chain([count]).try_for_each(|flag| needs(flag, &[target]))?;
        excludes(count, &[&texts[..], &of_element].concat())?;
        at_least_one(&[target, texts[0], texts[1], ("--url", self.url.is_some()), ("--title", self.title.is_some())])
    }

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

        let [text, no_text, url, title] =
            [self.text, self.no_text, self.url, self.title].map(|given| given.map(|text| text.into_value().0));
        let texts = [text.map(|text| (text, true)), no_text.map(|text| (text, false))].into_iter().flatten();
        let mut claims = Vec::from_iter(url.map(Claim::Url).into_iter().chain(title.map(Claim::Title)));
        let Some(target) = self.target else {
            claims.extend(texts.map(|(text, shown)| Claim::Text { text, shown }));
            return claims;
        };
        let others = [
            self.state.map(InState),
            self.exact_text.map(ExactText),
            self.value.map(Value),
            self.attribute.map(Parsed::into_value).map(|Assignment { name, value }| Attribute { name, value }),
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
