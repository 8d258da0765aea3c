//! What `console` and `network` share: choosing entries of a log, and saying what was left out.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::argument::Count;
use crate::session::recorder::{Numbered, Since};
use crate::snapshot::fence;

#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    /// Only what is new since the reply that gave this cursor
    #[arg(long, value_name = "CURSOR", default_value_t = 0)]
    #[serde(default)]
    pub since: u64,
    /// Only entries whose text or URL holds this, in any letter case
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// How many of the latest to show; 0 for all
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    limit: Count<50>,
}

#[derive(Serialize)]
pub struct Log<T> {
    pub entries: Vec<Numbered<T>>,
    cursor: u64,
    /// How many earlier entries `--limit` left out.
    omitted: usize,
    overflowed: bool,
}

impl Window {
    pub fn admits(&self, text: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| text.to_lowercase().contains(&filter.to_lowercase()))
    }

    pub fn latest<T>(&self, Since { mut entries, cursor, overflowed }: Since<T>) -> Log<T> {
        let limit = self.limit.as_usize();
        let omitted = if limit == 0 { 0 } else { entries.len().saturating_sub(limit) };
        Log { entries: entries.split_off(omitted), cursor, omitted, overflowed }
    }
}

impl<T> fmt::Display for Log<T>
where
    Numbered<T>: fmt::Display,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.entries.iter().map(ToString::to_string).collect();
        writeln!(f, "{}", if lines.is_empty() { "No entries.".to_owned() } else { fence(&lines.join("\n")) })?;
        if self.omitted > 0 {
            writeln!(f, "{} earlier entries are left out; `--limit 0` shows all.", self.omitted)?;
        }
        if self.overflowed {
            writeln!(f, "The oldest entries were dropped from the buffer.")?;
        }
        write!(f, "For what comes after these: --since {}", self.cursor)
    }
}
