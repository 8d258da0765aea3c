//! The options that go with any verb.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::argument::Time;
use crate::session::TabId;

const MAX_OP_ID_BYTES: usize = 128;

// Not a doc comment, which would replace the help of the command that it is added to.
#[derive(Debug, Clone, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
#[command(next_help_heading = "Common options")]
#[serde(default)]
pub struct Options {
    /// The id that `session start` printed [default: $TABVALET_SESSION]
    #[arg(short, long, global = true, value_name = "ID")]
    pub session: Option<String>,
    /// Use this tab instead of the session's current one
    #[arg(long, global = true, value_name = "ID")]
    pub tab_id: Option<TabId>,
    /// How long to wait, as in 500ms, 30s or 5m
    #[arg(long, global = true, value_name = "TIME")]
    pub timeout: Option<Time>,
    /// Your own name for an action: sent again, it returns the first receipt and does not act twice
    #[arg(long, global = true, value_name = "ID")]
    pub op_id: Option<OpId>,
    /// Act only if this is still the tab's latest observation
    #[arg(long, global = true, value_name = "ID")]
    pub observation: Option<String>,
    /// Replace a file that exists; without it, only one that tabvalet wrote and that is unchanged
    #[arg(long, global = true)]
    pub overwrite: bool,
    /// Print one JSON object
    #[arg(long, global = true)]
    #[serde(skip)]
    pub json: bool,
    /// Print no progress and no remarks
    #[arg(short, long, global = true)]
    #[serde(skip)]
    pub quiet: bool,
    /// Write the command's BiDi frames to a file, with secrets masked
    #[arg(long, global = true, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

// The name of one run of a command, by which its receipt can be asked for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct OpId(String);

impl OpId {
    pub fn random() -> OpId {
        OpId(crate::util::random_id(10))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for OpId {
    type Error = String;

    fn try_from(text: String) -> Result<OpId, String> {
        let fits = (1..=MAX_OP_ID_BYTES).contains(&text.len())
            && !text.contains(|c: char| c.is_control() || c.is_whitespace());
        fits.then_some(OpId(text)).ok_or_else(|| format!("an id is 1 to {MAX_OP_ID_BYTES} bytes without spaces"))
    }
}

impl FromStr for OpId {
    type Err = String;

    fn from_str(text: &str) -> Result<OpId, String> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for OpId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
