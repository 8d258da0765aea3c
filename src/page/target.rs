//! What a caller writes to mean an element.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::meaning::Described;
use super::script::{self, function};
use super::see::survey::{self, Pass};
use super::{Node, refs};
use crate::bidi::ContextId;
use crate::error::{Code, Error, Result};
use crate::session::Tab;

const MOST_CANDIDATES: usize = 10;

/// A ref, a CSS selector or a locator, as the caller wrote it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(from = "String")]
#[schemars(description = "")]
pub struct Target(String);

impl From<String> for Target {
    fn from(text: String) -> Target {
        text.as_str().into()
    }
}

impl From<&str> for Target {
    fn from(text: &str) -> Target {
        Target(text.trim().to_owned())
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, PartialEq)]
enum Meaning {
    Ref(u64),
    Css(String),
    Locator(Locator),
}

#[derive(Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "by", rename_all = "lowercase")]
pub(super) enum Locator {
    Role { role: String, name: Option<Sought> },
    Label { sought: Sought },
    Text { sought: Sought },
}

#[derive(Debug, PartialEq, Serialize, Deserialize, TS)]
pub(super) struct Sought {
    text: String,
    /// Whether a match of only a part is ruled out.
    whole: bool,
}

/// One document's best matches.
#[derive(Deserialize, TS)]
struct Matches {
    /// Less is better.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    rank: u64,
    count: usize,
    candidates: Vec<Described>,
}

/// Matches a CSS selector.
#[derive(Serialize, TS)]
struct Select<'a>(&'a str);
function!(Select<'_>, reads "select" => Matches);

#[derive(Serialize, TS)]
struct Locate<'a>(&'a Locator);
function!(Locate<'_>, reads "locate" => Pass<Matches>);

impl Target {
    /// Refuses a malformed ref or locator. Only a page can judge a CSS selector.
    pub fn check(&self) -> Result<()> {
        self.meaning().map(drop)
    }

    pub fn is_ref(&self) -> bool {
        self.ref_number().is_some()
    }

    pub fn ref_number(&self) -> Option<u64> {
        if let Ok(Meaning::Ref(number)) = self.meaning() { Some(number) } else { None }
    }

    fn meaning(&self) -> Result<Meaning> {
        let malformed = |expected: &str| Code::InvalidSelector.because(format!("{:?} is not {expected}", self.0));
        // The pictures of `screenshot --annotate` show refs without their `@`, and no HTML tag looks like that.
        let number = self.0.trim_start_matches('@').strip_prefix('e').and_then(|number| number.parse().ok());
        let locator = match (number, self.0.split_once('=')) {
            (Some(number), _) => return Ok(Meaning::Ref(number)),
            _ if self.0.starts_with('@') => return Err(malformed("a ref such as @e4")),
            (_, Some(("role", rest))) => {
                role_locator(rest).ok_or_else(|| malformed(r#"like role=button[name="Save"]"#))?
            }
            (_, Some(("label", rest))) => Locator::Label { sought: sought(rest).ok_or_else(|| malformed("a label"))? },
            (_, Some(("text", rest))) => Locator::Text { sought: sought(rest).ok_or_else(|| malformed("a text"))? },
            _ => return Ok(Meaning::Css(self.0.clone())),
        };
        Ok(Meaning::Locator(locator))
    }
}

fn role_locator(text: &str) -> Option<Locator> {
    let (role, filter) = text.split_once('[').map_or((text, None), |(role, filter)| (role, Some(filter)));
    let name = match filter {
        None => None,
        Some(filter) => {
            let (key, value) = filter.strip_suffix(']')?.split_once('=')?;
            let whole = [("name", true), ("name*", false)].into_iter().find(|(known, _)| *known == key.trim())?.1;
            Some(Sought { whole, ..sought(value)? })
        }
    };
    let role = role.trim().to_ascii_lowercase();
    (!role.is_empty() && role.chars().all(|c| c.is_ascii_lowercase() || c == '-'))
        .then_some(Locator::Role { role, name })
}

/// Quotes ask for the whole text.
fn sought(text: &str) -> Option<Sought> {
    let text = text.trim();
    let single_quoted = || Some(text.strip_prefix('\'')?.strip_suffix('\'')?.to_owned());
    let quoted = serde_json::from_str::<String>(text).ok().or_else(single_quoted);
    let sought = Sought { whole: quoted.is_some(), text: quoted.unwrap_or_else(|| text.to_owned()) };
    (!sought.text.trim().is_empty()).then_some(sought)
}

/// The one element that the target means now. It does not wait.
pub async fn resolve(tab: &Tab, target: &Target) -> Result<Node> {
    let top = tab.context();
    let documents: Vec<(_, Matches)> = match target.meaning()? {
        Meaning::Ref(number) => return refs::node_of(tab, number),
        Meaning::Css(selector) => {
            vec![(top.clone(), script::read(tab, top, &Select(&selector)).await?)]
        }
        Meaning::Locator(locator) => {
            let surveyed = survey::whole_page(tab, &Locate(&locator)).await?.into_documents();
            surveyed.into_iter().map(|document| (document.frame, document.found)).collect()
        }
    };
    let best_rank = documents.iter().map(|(_, matches)| matches.rank).min();
    let (mut count, mut candidates) = (0, Vec::new());
    for (frame, matches) in documents.into_iter().filter(|(_, matches)| Some(matches.rank) == best_rank) {
        count += matches.count;
        candidates.extend(matches.candidates.into_iter().map(|candidate| (frame.clone(), candidate)));
    }
    match count {
        0 => Err(Code::TargetNotFound.because(format!("nothing matches {target}"))),
        1 => {
            let (frame, only) = candidates.remove(0);
            Ok(Node { frame, handle: only.handle })
        }
        _ => Err(ambiguous(tab, target, count, &candidates)),
    }
}

fn ambiguous(tab: &Tab, target: &Target, count: usize, candidates: &[(ContextId, Described)]) -> Error {
    let line = |(frame, candidate): &(ContextId, Described)| candidate.show(tab, frame).1;
    let lines: Vec<_> = candidates.iter().take(MOST_CANDIDATES).map(line).collect();
    let more = if count > lines.len() { "; …" } else { "" };
    let message = format!("{count} elements match {target}: {}{more}", lines.join("; "));
    Code::TargetAmbiguous.because(message).with_detail("matches", count).with_detail("candidates", lines)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn locators_are_told_from_selectors() {
        let name = |text: &str, whole| json!({"text": text, "whole": whole});
        let cases = [
            (
                r#"role=Button[name="Say \"hi\" [1]"]"#,
                json!({"by": "role", "role": "button", "name": name("Say \"hi\" [1]", true)}),
            ),
            ("role=link[name*='Next']", json!({"by": "role", "role": "link", "name": name("Next", false)})),
            ("role=main", json!({"by": "role", "role": "main", "name": null})),
            ("label=a=b", json!({"by": "label", "sought": name("a=b", false)})),
            (r#"text="Sign in""#, json!({"by": "text", "sought": name("Sign in", true)})),
        ];
        for (text, expected) in cases {
            let Meaning::Locator(locator) = Target::from(text).meaning().unwrap() else {
                panic!("{text} is no locator")
            };
            assert_eq!(json!(locator), expected);
        }
        assert_eq!(Target::from("[role=button]").meaning().unwrap(), Meaning::Css("[role=button]".into()));
        assert_eq!(Target::from(" @e12 ").meaning().unwrap(), Meaning::Ref(12));
    }

    #[test]
    fn malformed_targets_are_refused() {
        for text in ["@12", "@e", "role=", "role=button[name=", "role=button[title=a]", "text=", "label=''"] {
            assert_eq!(Target::from(text).meaning().unwrap_err().code, Code::InvalidSelector, "{text}");
        }
    }

    #[test]
    fn fuzzed_targets_are_refused_or_seek_something() {
        let seeds = [
            "@e4",
            "e12",
            r#"role=button[name="Say \"hi\""]"#,
            "role=link[name*='Next']",
            "label=Email",
            "text=Sign in",
            "#a > b",
        ];
        crate::fuzz::fuzz(seeds, |text| {
            let meaning = Target::from(text).meaning();
            match &meaning {
                Ok(Meaning::Ref(number)) => assert!(text.contains(&number.to_string()) && !text.contains(['+', '-'])),
                Ok(Meaning::Css(selector)) => assert_eq!(selector, text.trim()),
                Ok(Meaning::Locator(Locator::Role { name: None, role })) => assert_ne!(role, ""),
                Ok(Meaning::Locator(
                    Locator::Role { name: Some(sought), .. } | Locator::Label { sought } | Locator::Text { sought },
                )) => assert_ne!(sought.text.trim(), ""),
                Err(error) => assert_eq!(error.code, Code::InvalidSelector),
            }
            meaning.is_ok()
        });
    }
}
