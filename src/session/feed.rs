//! A session's latest commands, for whoever watches it. It holds no argument, since one may be a secret.

use std::collections::VecDeque;
use std::fmt;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::EffectState;
use crate::util::{Locked, unix_ms};

const MOST_KEPT: usize = 50;

#[derive(Default)]
pub struct Feed(Mutex<Commands>);

#[derive(Default)]
struct Commands {
    entries: VecDeque<Entry>,
    /// The number of the one that last began or ended.
    latest: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub number: u64,
    at_ms: u64,
    verb: String,
    /// Absent while it runs.
    ending: Option<Ending>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ending {
    /// The element or the host that it was for. It is the page's text.
    pub subject: String,
    /// The error's code.
    pub failure: Option<String>,
    pub effect: Option<EffectState>,
}

impl Feed {
    /// Returns the command's number.
    pub fn begin(&self, verb: &str) -> u64 {
        let mut commands = self.0.locked();
        let number = commands.entries.back().map_or(1, |last| last.number + 1);
        if commands.entries.len() == MOST_KEPT {
            commands.entries.pop_front();
        }
        commands.entries.push_back(Entry { number, at_ms: unix_ms(), verb: verb.to_owned(), ending: None });
        commands.latest = number;
        number
    }

    pub fn end(&self, number: u64, ending: Ending) {
        let mut commands = self.0.locked();
        commands.latest = number;
        if let Some(entry) = commands.entries.iter_mut().find(|entry| entry.number == number) {
            entry.ending = Some(ending);
        }
    }

    /// Oldest first.
    pub fn entries(&self) -> Vec<Entry> {
        self.0.locked().entries.clone().into()
    }

    pub fn latest(&self) -> Option<Entry> {
        let commands = self.0.locked();
        commands.entries.iter().find(|entry| entry.number == commands.latest).cloned()
    }
}

/// As a caption, such as `3. click button "Pay"`.
impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.number, self.verb)?;
        match &self.ending {
            None => f.write_str(" …"),
            Some(Ending { failure: Some(code), .. }) => write!(f, " failed: {code}"),
            Some(Ending { subject, .. }) => write!(f, " {subject}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caption_is_of_the_command_that_last_began_or_ended() {
        let feed = Feed::default();
        let caption = || feed.latest().unwrap().to_string();
        let (batch, step) = (feed.begin("batch"), feed.begin("click"));
        assert_eq!(caption(), "2. click …");
        feed.end(step, Ending { subject: "button \"Pay\"".into(), failure: None, effect: None });
        assert_eq!(caption(), "2. click button \"Pay\"");
        feed.end(batch, Ending { subject: String::new(), failure: Some("timeout".into()), effect: None });
        assert_eq!(caption(), "1. batch failed: timeout");
    }

    #[test]
    fn only_the_latest_are_kept() {
        let feed = Feed::default();
        (0..MOST_KEPT + 2).for_each(|_| _ = feed.begin("read"));
        assert_eq!((feed.entries().len(), feed.entries()[0].number), (MOST_KEPT, 3));
    }
}
