//! `tab borrow` and `tab return`.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::argument::{HOUR, MINUTE, Parsed, Time};
use crate::error::{Code, Result};
use crate::session::{Return, TabId, Terms, Turn, Wanted};
use crate::util::one_line;
use crate::verbs::arguments::Message;
use crate::verbs::{Class, Verb};

/// Ask the person to lend one of their tabs, or to renew a loan
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Borrow {
    /// An id from `tab list --scope user`; or a site, or nothing, and the person picks the tab
    #[arg(value_name = "ID")]
    id: Option<Parsed<Wanted>>,
    /// Why you need it, in words for the person
    #[arg(long, value_name = "TEXT")]
    reason: Parsed<Message>,
    /// How long you need it; an hour at most
    #[arg(long = "for", value_name = "TIME", default_value_t)]
    #[serde(default, rename = "for")]
    length: Time<1, HOUR, { 10 * MINUTE }>,
    /// Ask only to look
    #[arg(long)]
    #[serde(default)]
    read_only: bool,
}

impl std::str::FromStr for Wanted {
    type Err = String;

    fn from_str(text: &str) -> Result<Wanted, String> {
        // A number would also pass for an IP address.
        match text.trim().bytes().all(|byte| byte.is_ascii_digit()) {
            true => Ok(Wanted::Tab(text.parse()?)),
            false => text.parse().map(Wanted::OnSite),
        }
    }
}

#[derive(Serialize)]
pub struct Borrowed {
    tab_id: TabId,
    url: String,
    read_only: bool,
    /// False if it stays in the person's window.
    moved: bool,
    until_ms: u64,
    current: bool,
    #[serde(skip)]
    length: Duration,
}

impl Verb for Borrow {
    const NAME: &str = "tab borrow";
    const EXAMPLE: &str = "tab borrow 7 --reason 'Copy the March receipts' --for 10m";
    const CLASS: Class = Class::Arrange;
    const TIMEOUT: Duration = Duration::from_secs(2 * 60);
    const AWAITS_PERSON: bool = true;
    const QUEUED: bool = false;
    type On = Turn;
    type Output = Borrowed;

    async fn run(self, turn: Turn) -> Result<Borrowed> {
        let (wanted, length) = (self.id.map_or(Wanted::Any, Parsed::into_value), self.length.get());
        let tab = turn
            .borrow(wanted, Terms { reason: self.reason.into_value().0, length, read_only: self.read_only })
            .await?;
        let id = tab.id;
        let lease = tab.lease().ok_or_else(|| Code::TabNotOwned.because(format!("tab {id} has gone back already")))?;
        Ok(Borrowed {
            tab_id: id,
            url: tab.url(),
            read_only: lease.read_only,
            moved: lease.loan.moved_to.is_some(),
            until_ms: lease.loan.until_ms,
            current: turn.session.current_tab_id() == Some(id),
            length,
        })
    }
}

impl fmt::Display for Borrowed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, length) = (self.tab_id, humantime::format_duration(self.length));
        let terms = if self.read_only { ", read-only" } else { "" };
        write!(f, "borrowed tab {id} for {length}{terms}, at {}", one_line(&self.url, 200))?;
        if self.current { write!(f, "; it is the current tab") } else { write!(f, "; use it with --tab-id {id}") }
    }
}

/// Give a borrowed tab back
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct GiveBack {
    /// [default: the current tab]
    id: Option<TabId>,
}

impl Verb for GiveBack {
    const NAME: &str = "tab return";
    const EXAMPLE: &str = "tab return 7";
    const CLASS: Class = Class::Arrange;
    type On = Turn;
    type Output = Return;

    async fn run(self, turn: Turn) -> Result<Return> {
        self.id.map_or(turn.clone(), |id| turn.on(id)).return_tab().await
    }
}
