//! Claims about a page, and what is found in their place when they are untrue.

use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use crate::error::{Code, Result};
use crate::page::Handle;
use crate::page::act::wait::{self, State};
use crate::page::script::{self, function};
use crate::page::target::{Target, resolve};
use crate::secrets::mask_url;
use crate::session::Tab;
use crate::util::{Locked, one_line};

/// However short the timeout, a claim gets one whole look; the runner stops a verb only later than this.
const LAST_LOOK: Duration = Duration::from_millis(1500);

pub enum Claim {
    Url(String),
    Title(String),
    Text { text: String, shown: bool },
    Element(Target, Trait),
}

#[derive(Serialize, TS)]
#[serde(tag = "of", content = "is", rename_all = "snake_case")]
pub enum Trait {
    #[serde(skip)]
    InState(State),
    #[serde(skip)]
    Count(usize),
    Text {
        text: String,
        shown: bool,
    },
    ExactText(String),
    Value(String),
    Attribute {
        name: String,
        value: String,
    },
}

/// Returns what the element has instead, unless it has the trait.
#[derive(Serialize, TS)]
struct Contradiction<'a> {
    handle: &'a Handle,
    wanted: &'a Trait,
}
function!(Contradiction<'_>, reads "contradiction" => Option<String>);

/// Waits until the deadline for all claims to be true at once. Otherwise gives one that is not, and what was found.
pub async fn first_untrue<'c>(tab: &Tab, claims: &'c [Claim]) -> Result<Option<(&'c Claim, String)>> {
    let untrue = Mutex::new(None);
    let looking = wait::until(tab, || async {
        let mut first = None;
        for claim in claims {
            if let Some(found) = claim.contradiction(tab).await? {
                first = Some((claim, found));
                break;
            }
        }
        let is_settled = first.is_none() || tab.call().remaining().is_zero();
        *untrue.locked() = first;
        Ok(is_settled)
    });
    match tokio::time::timeout_at(tab.call().deadline() + LAST_LOOK, looking).await {
        Ok(looked) => looked.map(|()| untrue.locked().take()),
        Err(_) => untrue.locked().take().map(Some).ok_or_else(|| tab.call().timed_out()),
    }
}

impl Claim {
    /// What is found instead, unless the claim is true now.
    async fn contradiction(&self, tab: &Tab) -> Result<Option<String>> {
        match self {
            Claim::Url(pattern) => {
                let url = tab.url();
                Ok((!wait::url_matches(pattern, &url)).then(|| format!("{:?}", one_line(&mask_url(&url), 300))))
            }
            Claim::Title(part) => {
                let title = script::identify(tab).await?.title;
                Ok((!title.contains(part)).then(|| format!("{:?}", one_line(&title, 200))))
            }
            Claim::Text { text, shown } => {
                let found = if *shown { "no such text" } else { "that it does" };
                Ok((!wait::shows_text(tab, text, *shown).await?).then(|| found.to_owned()))
            }
            Claim::Element(target, wanted) => match wanted.contradiction(tab, target).await {
                Err(error) if error.code == Code::TargetNotFound => Ok(Some("no such element".to_owned())),
                // The element was rendered anew between finding and reading it.
                Err(error) if error.code == Code::StaleRef && !target.is_ref() => Ok(Some(error.message)),
                found => found,
            },
        }
    }
}

impl Trait {
    async fn contradiction(&self, tab: &Tab, target: &Target) -> Result<Option<String>> {
        match self {
            Trait::InState(state) if wait::is_in_state(tab, target, *state).await? => Ok(None),
            Trait::InState(_) => resolve(tab, target).await.map(|_| Some("that it is not".to_owned())),
            Trait::Count(wanted) => Ok(Some(count(tab, target).await?).filter(|n| n != wanted).map(|n| n.to_string())),
            _ => {
                let node = resolve(tab, target).await?;
                script::read(tab, &node.frame, &Contradiction { handle: &node.handle, wanted: self }).await
            }
        }
    }
}

async fn count(tab: &Tab, target: &Target) -> Result<usize> {
    match resolve(tab, target).await {
        Ok(_) => Ok(1),
        Err(error) if error.code == Code::TargetNotFound => Ok(0),
        Err(error) => error.details.get("matches").and_then(|n| n.as_u64()).map(|n| n as usize).ok_or(error),
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let to_show = |text: &str, shown: bool| format!("{}to show {text:?}", if shown { "" } else { "not " });
        match self {
            Claim::Url(pattern) => write!(f, "the URL {pattern:?}"),
            Claim::Title(part) => write!(f, "a title with {part:?}"),
            Claim::Text { text, shown } => write!(f, "the page {}", to_show(text, *shown)),
            Claim::Element(target, wanted) => match wanted {
                Trait::InState(state) => write!(f, "{target} to be {}", format!("{state:?}").to_lowercase()),
                Trait::Count(count) => write!(f, "{count} of {target}"),
                Trait::Text { text, shown } => write!(f, "{target} {}", to_show(text, *shown)),
                Trait::ExactText(text) => write!(f, "{target} to read {text:?}"),
                Trait::Value(value) => write!(f, "{target} to hold {value:?}"),
                Trait::Attribute { name, value } => write!(f, "{target} to have {name}={value:?}"),
            },
        }
    }
}
