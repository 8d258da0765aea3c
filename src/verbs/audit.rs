//! `audit list`, `show`, `export` and `delete`, and `activity`.

use std::collections::VecDeque;
use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Class, Daemon, Row, Verb, row};
use crate::argument::{Whole, exactly_one};
use crate::error::Result;
use crate::session::audit::{Record, Store, Summary, timestamp};

pub static VERBS: &[Row] = &[row::<List>(), row::<Show>(), row::<Export>(), row::<Delete>(), row::<Activity>()];

fn audits(daemon: &Daemon, name: Option<&str>) -> Result<Vec<Summary>> {
    let store = Store::of(&daemon.runner.sessions.home);
    name.map_or_else(|| Ok(store.list()), |name| store.find(name))
}

/// List the sessions that have an audit
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct List {}

#[derive(Serialize)]
pub struct Listed {
    audits: Vec<Summary>,
}

impl Verb for List {
    const NAME: &str = "audit list";
    const EXAMPLE: &str = "audit list";
    const CLASS: Class = Class::Read;
    type On = Daemon;
    type Output = Listed;

    async fn run(self, daemon: Daemon) -> Result<Listed> {
        Ok(Listed { audits: audits(&daemon, None)? })
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.audits.is_empty() {
            return f.write_str("no audit; the person can turn it on in the extension's options");
        }
        self.audits
            .iter()
            .try_for_each(|audit| writeln!(f, "{} {} {} bytes", audit.id, timestamp(audit.started_ms), audit.bytes))
    }
}

/// Show a session's latest operations
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Show {
    /// An id from `audit list`, or the session's prefix
    id: String,
    /// How many; `audit export` gives all
    #[arg(long, default_value_t, value_name = "N")]
    #[serde(default)]
    last: Whole<1, 10_000, 200>,
}

#[derive(Default, Serialize)]
pub struct Shown {
    records: VecDeque<Record>,
    /// How many came before these.
    earlier: usize,
    damaged_lines: usize,
}

impl Verb for Show {
    const NAME: &str = "audit show";
    const EXAMPLE: &str = "audit show k3x9";
    const CLASS: Class = Class::Read;
    type On = Daemon;
    type Output = Shown;

    async fn run(self, daemon: Daemon) -> Result<Shown> {
        let mut shown = Shown::default();
        for line in audits(&daemon, Some(&self.id))?.iter().flat_map(Summary::records) {
            shown.damaged_lines += usize::from(line.is_none());
            shown.records.extend(line);
            if shown.records.len() > self.last.as_usize() {
                shown.records.pop_front();
                shown.earlier += 1;
            }
        }
        Ok(shown)
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (count, what) in [(self.earlier, "earlier operations"), (self.damaged_lines, "damaged lines")] {
            if count > 0 {
                writeln!(f, "({count} {what} are not shown)")?;
            }
        }
        self.records.iter().try_for_each(|record| writeln!(f, "{record}"))
    }
}

/// Write an audit to a file, as JSON lines
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Export {
    /// An id from `audit list`, or the session's prefix [default: all]
    id: Option<String>,
    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Serialize)]
pub struct Exported {
    path: PathBuf,
    audits: usize,
}

impl Verb for Export {
    const NAME: &str = "audit export";
    const EXAMPLE: &str = "audit export k3x9 --out audit.jsonl";
    const CLASS: Class = Class::Read;
    type On = Daemon;
    type Output = Exported;

    async fn run(self, daemon: Daemon) -> Result<Exported> {
        let audits = audits(&daemon, self.id.as_deref())?;
        let destination = daemon.call.caller.destination(&self.out).await?;
        for path in audits.iter().flat_map(Summary::files).collect::<Vec<_>>() {
            destination.append_file(path).await?;
        }
        Ok(Exported { path: destination.commit().await?, audits: audits.len() })
    }
}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wrote {} (sessions: {})", self.path.display(), self.audits)
    }
}

/// Delete an audit
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Delete {
    /// An id from `audit list`, or the session's prefix
    id: Option<String>,
    /// Delete every audit
    #[arg(long)]
    #[serde(default)]
    all: bool,
}

#[derive(Serialize)]
pub struct Deleted {
    deleted: Vec<String>,
}

impl Verb for Delete {
    const NAME: &str = "audit delete";
    const EXAMPLE: &str = "audit delete k3x9";
    const CLASS: Class = Class::Manage;
    type On = Daemon;
    type Output = Deleted;

    fn check(&self) -> Result<()> {
        exactly_one(&[("ID", self.id.is_some()), ("--all", self.all)])
    }

    async fn run(self, daemon: Daemon) -> Result<Deleted> {
        let deleted = audits(&daemon, self.id.as_deref())?.into_iter().map(|audit| audit.delete().map(|()| audit.id));
        Ok(Deleted { deleted: deleted.collect::<Result<_>>()? })
    }
}

impl fmt::Display for Deleted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "deleted {}", if self.deleted.is_empty() { "nothing".to_owned() } else { self.deleted.join(", ") })
    }
}

/// Show the last 200 commands, if the person has turned Activity on
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Activity {}

#[derive(Serialize)]
pub struct Recent {
    enabled: bool,
    records: Vec<Record>,
}

impl Verb for Activity {
    const NAME: &str = "activity";
    const EXAMPLE: &str = "activity";
    const CLASS: Class = Class::Read;
    type On = Daemon;
    type Output = Recent;

    async fn run(self, daemon: Daemon) -> Result<Recent> {
        let sessions = &daemon.runner.sessions;
        Ok(Recent {
            enabled: sessions.hosts().iter().any(|host| host.settings().activity),
            records: sessions.activity(),
        })
    }
}

impl fmt::Display for Recent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.enabled, self.records.is_empty()) {
            (false, _) => f.write_str("Activity is off; the person can turn it on in the extension's options"),
            (true, true) => f.write_str("no activity yet"),
            (true, false) => self.records.iter().try_for_each(|record| writeln!(f, "{record}")),
        }
    }
}
