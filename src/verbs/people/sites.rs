//! `site borrow`, `site list` and `site return`.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::argument::Parsed;
use crate::error::Result;
use crate::session::{Session, Site, SiteStanding, Turn};
use crate::verbs::arguments::Message;
use crate::verbs::{Class, Verb};

#[derive(Serialize)]
pub struct Entry {
    site: Site,
    state: SiteStanding,
}

impl Entry {
    pub fn all_of(session: &Session) -> Vec<Entry> {
        session.sites().into_iter().map(|(site, state)| Entry { site, state }).collect()
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match self.state {
            SiteStanding::Lent => "lent",
            SiteStanding::AskEachAction => "lent; the person is asked before each action",
            SiteStanding::LookOnly => "lent, to look only",
            SiteStanding::NoLoanNeeded => "needs no loan",
            SiteStanding::SignedOut => "only without the person's sign-in: `tab create URL --signed-out`",
            SiteStanding::NotLent => "not lent",
            SiteStanding::Denied => "denied",
        };
        write!(f, "{}: {state}", self.site)
    }
}

/// Ask the person to lend their sign-in to a site, for this session
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Borrow {
    /// A domain, or any address on it
    site: Parsed<Site>,
    /// Why you need it, in words for the person
    #[arg(long, value_name = "TEXT")]
    reason: Parsed<Message>,
}

impl Verb for Borrow {
    const NAME: &str = "site borrow";
    const EXAMPLE: &str = "site borrow example.com --reason 'Download the March invoice'";
    const CLASS: Class = Class::Arrange;
    const TIMEOUT: Duration = Duration::from_secs(2 * 60);
    const AWAITS_PERSON: bool = true;
    const QUEUED: bool = false;
    type On = Turn;
    type Output = Entry;

    async fn run(self, turn: Turn) -> Result<Entry> {
        let states = turn.session.borrow_sites(std::slice::from_ref(&*self.site), &self.reason.0, &turn.call).await?;
        turn.call.effect.committed();
        Ok(Entry { site: self.site.into_value(), state: states[0] })
    }
}

/// List the sites that this session holds, and those that it has met without a loan
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct List {}

#[derive(Serialize)]
pub struct Listed {
    sites: Vec<Entry>,
}

impl Verb for List {
    const NAME: &str = "site list";
    const EXAMPLE: &str = "site list";
    const CLASS: Class = Class::Read;
    const QUEUED: bool = false;
    type On = Turn;
    type Output = Listed;

    async fn run(self, turn: Turn) -> Result<Listed> {
        Ok(Listed { sites: Entry::all_of(&turn.session) })
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sites.is_empty() {
            return f.write_str("no sites");
        }
        self.sites.iter().try_for_each(|entry| writeln!(f, "{entry}"))
    }
}

/// Give a site's sign-in back
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct GiveBack {
    /// From `site list`
    site: Parsed<Site>,
}

#[derive(Serialize)]
pub struct Returned {
    site: Site,
}

impl Verb for GiveBack {
    const NAME: &str = "site return";
    const EXAMPLE: &str = "site return example.com";
    const CLASS: Class = Class::Arrange;
    type On = Turn;
    type Output = Returned;

    async fn run(self, turn: Turn) -> Result<Returned> {
        turn.session.return_site(&self.site).await?;
        turn.call.effect.committed();
        Ok(Returned { site: self.site.into_value() })
    }
}

impl fmt::Display for Returned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "returned {}", self.site)
    }
}
