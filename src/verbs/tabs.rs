//! `tab list`, `tab create`, `tab select` and `tab close`.

use std::fmt;
use std::time::Duration;

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::Address;
use super::{Class, Row, Verb, row};
use crate::argument::at_most_one;
use crate::error::Result;
use crate::page::{navigation, script};
use crate::session::{HeldTab, TabId, Turn, policy};
use crate::util::one_line;

/// A page that is too busy to give its title must not hold up the list.
const TITLE_TIMEOUT: Duration = Duration::from_secs(2);

pub static VERBS: &[Row] = &[
    row::<List>().open_to_servers().default_tool(),
    row::<Create>().open_to_servers(),
    row::<Select>().open_to_servers().default_tool(),
    row::<Close>().open_to_servers(),
];

/// List the session's tabs, or the person's that it may ask to borrow
#[derive(Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct List {
    #[arg(long, value_enum, default_value_t)]
    #[serde(default)]
    scope: Whose,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Whose {
    /// The tabs that this session holds, borrowed ones too
    #[default]
    Agent,
    /// The person's, by origin; with a title on a site that they have lent
    User,
    All,
}

#[derive(Serialize)]
pub struct Listed {
    tabs: Vec<Summary>,
}

#[derive(Serialize)]
struct Summary {
    tab_id: TabId,
    title: String,
    #[serde(flatten)]
    scope: Scope,
}

#[derive(Serialize)]
#[serde(tag = "scope", rename_all = "lowercase")]
enum Scope {
    Agent { url: String, current: bool, borrowed: bool, signed_out: bool },
    User { origin: String },
}

impl Verb for List {
    const NAME: &str = "tab list";
    const EXAMPLE: &str = "tab list --scope all";
    const CLASS: Class = Class::Read;
    type On = Turn;
    type Output = Listed;

    async fn run(self, turn: Turn) -> Result<Listed> {
        let held = if self.scope == Whose::User { Vec::new() } else { turn.session.tabs() };
        let persons = if self.scope == Whose::Agent { Vec::new() } else { turn.session.persons_tabs().await? };
        let mut tabs = join_all(held.iter().map(|tab| summarize(&turn, tab))).await;
        tabs.extend(persons.into_iter().map(|tab| Summary {
            tab_id: tab.id,
            title: one_line(&tab.title.unwrap_or_default(), 200),
            scope: Scope::User { origin: tab.origin.ascii_serialization() },
        }));
        Ok(Listed { tabs })
    }
}

async fn summarize(turn: &Turn, held: &HeldTab) -> Summary {
    let identify = async { script::identify(&turn.on(held.id).tab().await?).await };
    let identity = tokio::time::timeout(TITLE_TIMEOUT, identify).await.ok().and_then(Result::ok).unwrap_or_default();
    // Where the person goes while they help is not the agent's to see.
    let url = if held.control.is_handed_over() { String::new() } else { held.url() };
    let current = turn.session.current_tab_id() == Some(held.id);
    let scope = Scope::Agent { url, current, borrowed: held.lease().is_some(), signed_out: held.signed_out };
    Summary { tab_id: held.id, title: one_line(&identity.title, 200), scope }
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Summary { tab_id, title, scope } in &self.tabs {
            match scope {
                Scope::Agent { url, current, borrowed, signed_out } => {
                    let (mark, whose) =
                        (if *current { '*' } else { ' ' }, if *borrowed { "borrowed" } else { "agent" });
                    let remark = if *signed_out { " (signed out)" } else { "" };
                    writeln!(f, "{mark} {tab_id} {whose} {title:?} {}{remark}", one_line(url, 200))?;
                }
                Scope::User { origin } => writeln!(f, "  {tab_id} user {title:?} {origin}")?,
            }
        }
        Ok(())
    }
}

#[derive(Serialize)]
pub struct Changed {
    #[serde(skip)]
    done: &'static str,
    tab_id: TabId,
    current_tab_id: Option<TabId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
}

impl Changed {
    fn new(turn: &Turn, done: &'static str, tab_id: TabId) -> Changed {
        Changed { done, tab_id, current_tab_id: turn.session.current_tab_id(), url: None }
    }
}

impl fmt::Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} tab {}", self.done, self.tab_id)?;
        self.url.iter().try_for_each(|url| write!(f, " at {url}"))?;
        let other = self.current_tab_id.filter(|&current| current != self.tab_id);
        other.into_iter().try_for_each(|current| write!(f, "; the current tab is {current}"))
    }
}

/// Open a tab in the Agent Window, and make it the current one
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Create {
    /// The page to open in it
    #[arg(value_name = "URL")]
    url: Option<Address>,
    /// The same as URL
    #[arg(long = "url", value_name = "URL")]
    #[schemars(skip)]
    url_flag: Option<Address>,
    /// Leave the current tab as it is
    #[arg(long)]
    #[serde(default)]
    no_active: bool,
    /// Use none of the person's sign-ins in it; what it stores goes with the session
    #[arg(long)]
    #[serde(default)]
    signed_out: bool,
}

impl Verb for Create {
    const NAME: &str = "tab create";
    const EXAMPLE: &str = "tab create example.com";
    const CLASS: Class = Class::Arrange;
    type On = Turn;
    type Output = Changed;

    fn check(&self) -> Result<()> {
        at_most_one(&[("URL", self.url.is_some()), ("--url", self.url_flag.is_some())])
    }

    async fn run(self, turn: Turn) -> Result<Changed> {
        let url = self.url.or(self.url_flag).as_ref().map(Address::parse).transpose()?;
        let signed_out = match &url {
            Some(url) => policy::permit_new_tab(&turn, url, self.signed_out).await?,
            None => self.signed_out,
        };
        let id = turn.create_tab(!self.no_active, signed_out).await?;
        let mut created = Changed::new(&turn, if signed_out { "opened signed-out" } else { "opened" }, id);
        if let Some(url) = &url {
            let tab = turn.on(id).input_tab().await?;
            created.url = Some(navigation::navigate(&tab, url).await.map_err(|error| error.with_detail("tab_id", id))?);
        }
        Ok(created)
    }
}

/// Make a tab the one that later commands go to
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Select {
    id: Option<TabId>,
}

impl Verb for Select {
    const NAME: &str = "tab select";
    const EXAMPLE: &str = "tab select 2";
    const CLASS: Class = Class::Arrange;
    type On = Turn;
    type Output = Changed;

    async fn run(self, turn: Turn) -> Result<Changed> {
        let turn = self.id.map_or(turn.clone(), |id| turn.on(id));
        Ok(Changed::new(&turn, "selected", turn.select_tab().await?))
    }
}

/// Close a tab that the session opened
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Close {
    /// [default: the current tab]
    id: Option<TabId>,
}

impl Verb for Close {
    const NAME: &str = "tab close";
    const EXAMPLE: &str = "tab close 2";
    const CLASS: Class = Class::Arrange;
    type On = Turn;
    type Output = Changed;

    async fn run(self, turn: Turn) -> Result<Changed> {
        let turn = self.id.map_or(turn.clone(), |id| turn.on(id));
        Ok(Changed::new(&turn, "closed", turn.close_tab().await?))
    }
}
