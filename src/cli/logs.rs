//! `logs`, which works also when the daemon does not.

use std::fmt;

use serde::Serialize;

use crate::daemon::log;
use crate::home::Home;

/// Show the end of the daemon's log
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabvalet logs --lines 20")]
pub struct Logs {
    /// How many lines
    #[arg(short = 'n', long, default_value_t = 100, value_name = "N")]
    lines: usize,
}

#[derive(Serialize)]
pub struct Tail {
    path: String,
    lines: Vec<String>,
}

impl Logs {
    pub fn run(self, home: &Home) -> Tail {
        Tail { path: log::path(home).display().to_string(), lines: log::tail(home, self.lines) }
    }
}

impl fmt::Display for Tail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lines.is_empty() {
            true => write!(f, "nothing is logged in {}", self.path),
            false => f.write_str(&self.lines.join("\n")),
        }
    }
}
