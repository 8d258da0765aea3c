//! `tab borrow` and `tab return`.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::parse_words;
use crate::error::{Code, Result};
use crate::session::{Return, TabId, Terms, Turn, Wanted};
use crate::util::one_line;
use crate::verbs::{Class, Verb, duration_in};

const SHORTEST_LEASE: Duration = Duration::from_secs(1);
const LONGEST_LEASE: Duration = Duration::from_secs(60 * 60);

/// Ask the person to lend one of their tabs, or to renew a loan
#[derive(clap::Args)]
pub struct Borrow {
    /// An id from `tab list --scope user`; or a site, or nothing, and the person picks the tab
    #[arg(value_name = "ID", value_parser = parse_wanted)]
    id: Option<Wanted>,
    /// Why you need it, in words for the person
    #[arg(long, value_name = "TEXT", value_parser = parse_words)]
    reason: String,
    /// How long you need it; an hour at most
    #[arg(long = "for", value_name = "TIME", default_value = "10m", value_parser = duration_in(SHORTEST_LEASE..=LONGEST_LEASE))]
    length: Duration,
    /// Ask only to look
    #[arg(long)]
    read_only: bool,
}

fn parse_wanted(text: &str) -> Result<Wanted, String> {
    // A number would also pass for an IP address.
    match text.trim().bytes().all(|byte| byte.is_ascii_digit()) {
        true => Ok(Wanted::Tab(text.parse()?)),
        false => text.parse().map(Wanted::OnSite),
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
        let Borrow { id, reason, length, read_only } = self;
        let tab = turn.borrow(id.unwrap_or(Wanted::Any), Terms { reason, length, read_only }).await?;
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
#[derive(clap::Args)]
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
