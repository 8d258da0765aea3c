//! What `setup` says and asks.

use std::io::{IsTerminal, Write, stderr, stdin};

use crate::util::printable;
use crate::verbs::Options;

pub struct Conversation {
    is_quiet: bool,
    agrees_to_all: bool,
    transcript: Vec<String>,
}

impl Conversation {
    pub fn new(options: &Options, agrees_to_all: bool) -> Conversation {
        Conversation { is_quiet: options.quiet, agrees_to_all, transcript: Vec::new() }
    }

    pub fn has_person(&self) -> bool {
        stdin().is_terminal() && stderr().is_terminal()
    }

    pub fn say(&mut self, line: String) {
        if !self.is_quiet {
            let _ = writeln!(stderr(), "{}", printable(&line));
        }
        self.transcript.push(line);
    }

    /// No, unless the person or `--yes` says yes.
    pub fn agrees(&self, offer: &str) -> bool {
        if self.agrees_to_all || !self.has_person() {
            return self.agrees_to_all;
        }
        let _ = write!(stderr(), "{offer} [y/N] ");
        let answer = stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        matches!(answer.trim().to_ascii_lowercase().as_str(), "y" | "yes")
    }

    pub fn into_transcript(self) -> Vec<String> {
        self.transcript
    }
}
