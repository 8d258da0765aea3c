//! What happened in a tab between two replies and would otherwise go untold: toasts, failed writes, uncaught errors.

mod failures;
#[cfg(test)]
mod tests;

use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::{Message, TabEvent};
use crate::bidi::{ContextId, Event};
use crate::util::{Locked, one_line};

/// The list is for a model to read with every reply.
const MOST_KEPT: usize = 8;
const MOST_REMEMBERED: usize = 64;
const LONGEST_TEXT: usize = 300;
/// In a borrowed tab, what comes later than this after an action is the person's business.
const FOLLOWS_ACTION: Duration = Duration::from_secs(30);

#[derive(Debug, Clone, PartialEq)]
pub struct Happening {
    /// The address of the document in which it happened.
    pub page: String,
    /// Such as `alert` or `request failed`.
    pub kind: String,
    pub text: String,
    /// The element that said it, as the page library numbers it.
    source: Option<(String, u32)>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Untold {
    pub happenings: Vec<Happening>,
    /// How many earlier ones had to make room.
    pub dropped: usize,
}

pub struct Meanwhile(Mutex<State>);

#[derive(Default)]
struct State {
    untold: Untold,
    /// The texts reported since the agent's last action, so that none is repeated until it acts again.
    said: Vec<String>,
    is_borrowed: bool,
    /// Absent again once the person has used the tab.
    acted_at: Option<Instant>,
}

#[derive(Deserialize)]
struct Announcement {
    source: u32,
    #[serde(default)]
    kind: String,
    #[serde(default)]
    text: String,
}

impl Meanwhile {
    pub(super) fn new(is_borrowed: bool) -> Meanwhile {
        Meanwhile(Mutex::new(State { is_borrowed, ..State::default() }))
    }

    pub fn agent_acts(&self) {
        let mut state = self.0.locked();
        state.acted_at = Some(Instant::now());
        state.said.clear();
    }

    /// Notes that requests to a site were blocked. All such sites share one line, since a page may name dozens.
    pub(super) fn blocked(&self, page: String, site: &str) {
        const KIND: &str = "requests with the person's cookies were blocked for want of a loan";
        let mut state = self.0.locked();
        match state.untold.happenings.iter_mut().find(|happening| happening.kind == KIND) {
            Some(line) if line.text.len() < LONGEST_TEXT => line.text = format!("{}, {site}", line.text),
            Some(_) => {}
            None => state.add(Happening { page, kind: KIND.to_owned(), text: site.to_owned(), source: None }),
        }
    }

    pub fn has_news(&self) -> bool {
        !self.0.locked().untold.happenings.is_empty()
    }

    pub fn take(&self) -> Untold {
        std::mem::take(&mut self.0.locked().untold)
    }

    /// Runs on the connection's task, so it must not block. `url_of` gives a frame's address.
    pub(super) fn observe(&self, event: &TabEvent, url_of: impl Fn(&ContextId) -> String) {
        let (frame, kind, text) = match event {
            TabEvent::Message { frame, message } => return self.0.locked().note_message(message, || url_of(frame)),
            TabEvent::Bidi(event) => match &**event {
                Event::LogEntry(entry) => (event.context(), "uncaught error", failures::uncaught_error(entry)),
                // In Chrome, a response whose body the page never reads may never complete.
                Event::ResponseStarted(exchange) | Event::FetchError(exchange) => {
                    (event.context(), "request failed", failures::failed_write(exchange))
                }
                _ => return,
            },
            _ => return,
        };
        if let Some((frame, text)) = frame.zip(text) {
            self.0.locked().add(Happening { page: url_of(frame), kind: kind.to_owned(), text, source: None });
        }
    }
}

impl State {
    fn note_message(&mut self, message: &Message, page: impl Fn() -> String) {
        if message.kind == "person" {
            self.acted_at = None;
        }
        let Ok(Announcement { source, kind, text }) = Announcement::deserialize(&message.data) else { return };
        let source = Some((message.document.clone(), source));
        match message.kind.as_str() {
            "announcement" => self.add(Happening { page: page(), kind, text, source }),
            "ticking" => self.untold.happenings.retain(|happening| happening.source != source),
            _ => {}
        }
    }

    fn add(&mut self, mut happening: Happening) {
        happening.text = one_line(&happening.text, LONGEST_TEXT);
        let is_agents = !self.is_borrowed || self.acted_at.is_some_and(|at| at.elapsed() < FOLLOWS_ACTION);
        // A toast is often announced whole, and again by its parts.
        if !is_agents || self.said.iter().any(|said| said.contains(&happening.text)) {
            return;
        }
        if self.said.len() == MOST_REMEMBERED {
            self.said.remove(0);
        }
        self.said.push(happening.text.clone());
        let Untold { happenings, dropped } = &mut self.untold;
        happenings.retain(|earlier| earlier.text != happening.text);
        if happenings.len() == MOST_KEPT {
            // When the list is full, an announcement is dropped before a failure is.
            happenings.remove(happenings.iter().position(|earlier| earlier.kind == "status").unwrap_or(0));
            *dropped += 1;
        }
        happenings.push(happening);
    }
}
