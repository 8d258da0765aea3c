//! Takes one browser through a flow, a command at a time, and looks at the page after each.

use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::{Lane, Played, differences};
use crate::caller::Progress;
use crate::daemon::Dialer;
use crate::error::Code;
use crate::verbs::flows::format::{Command, Flow, Playback};
use crate::verbs::{Invocation, Options, Outcome, Reach};

/// Where a flow runs.
pub enum Seat {
    /// In a session of its own, started with these flags and stopped afterwards.
    New { browser: Option<String>, flags: Vec<String> },
    /// In the caller's session, which goes on.
    Existing(String),
}

pub struct Driver<'a> {
    pub dialer: Dialer,
    pub flow: &'a Flow,
    /// Its `--timeout` and `--tab-id` are for each step that has none of its own.
    pub options: &'a Options,
    /// Whether to take a screenshot and a snapshot after each step.
    pub captures: bool,
    pub observer: &'a (dyn Fn(Progress) + Sync),
    pub cancel: CancellationToken,
}

impl Driver<'_> {
    pub async fn drive(&self, seat: &Seat) -> Lane {
        let (browser, flags) = match seat {
            Seat::Existing(session) => return self.play(session, self.browser_of(session).await, String::new()).await,
            Seat::New { browser, flags } => (browser, flags),
        };
        let mut start = words(&["session", "start", "--name", "tabvalet run"]);
        start.extend(browser.iter().map(|browser| format!("--browser={browser}")).chain(flags.iter().cloned()));
        let started = self.send(&start, None).await;
        let [Some(session), Some(kind), Some(version)] =
            ["session_id", "browser", "browser_version"].map(|name| started.field(name))
        else {
            let label = browser.clone().unwrap_or_else(|| "browser".to_owned());
            return Lane { label, version: String::new(), not_started: Some(started), steps: Vec::new() };
        };
        let lane = self.play(session, kind.to_owned(), version.to_owned()).await;
        // Also after Ctrl-C, so not under the run's cancellation.
        let stopped = self.dialer.run_line(&format!("session stop {session}")).await;
        if !stopped.is_ok() {
            (self.observer)(Progress::Notice(format!("The session in {kind} did not stop: {}", stopped.text)));
        }
        lane
    }

    async fn browser_of(&self, session: &str) -> String {
        let listed = self.dialer.run_line("session list").await;
        let mut sessions = listed.json.get("sessions").and_then(|list| list.as_array()).into_iter().flatten();
        let own = sessions.find(|entry| entry["prefix"].as_str().is_some_and(|prefix| session.starts_with(prefix)));
        own.and_then(|entry| entry["browser"].as_str()).unwrap_or("browser").to_owned()
    }

    async fn play(&self, session: &str, label: String, version: String) -> Lane {
        let mut playback = Playback::new(self.flow, &label);
        let mut steps = Vec::new();
        for step in &self.flow.steps {
            let (done, total) = (steps.len() as u64, self.flow.steps.len() as u64);
            (self.observer)(Progress::Step { what: format!("{label}: {}", step.verb), done, total });
            let began = Instant::now();
            let (outcome, tab) = match playback.command(step) {
                Ok(command) => self.perform(session, command).await,
                Err(error) => (error.into(), None),
            };
            let mut played = Played {
                outcome: playback.conclude(step, outcome),
                took: began.elapsed(),
                picture: None,
                outline: None,
            };
            if self.captures && !self.cancel.is_cancelled() {
                played.picture = self.picture(session, tab.as_deref()).await;
                played.outline = self.outline(session, tab.as_deref()).await;
            }
            let goes_on = played.outcome.is_ok();
            steps.push(played);
            if !goes_on {
                break;
            }
        }
        Lane { label, version, not_started: None, steps }
    }

    /// Returns the outcome, and the flag that names the step's tab.
    async fn perform(&self, session: &str, Command { mut words, invocation }: Command) -> (Outcome, Option<String>) {
        if self.cancel.is_cancelled() {
            return (Code::Cancelled.because("the run was interrupted").into(), None);
        }
        let Invocation { row, options: own, .. } = &invocation;
        let tab = own.tab_id.or(self.options.tab_id).map(|id| format!("--tab-id={id}"));
        let timeout = self.options.timeout.filter(|_| own.timeout.is_none() && !row.awaits_person);
        let timeout = timeout.map(|timeout| format!("--timeout={}", timeout.as_millis()));
        if row.reach != Reach::Daemon {
            words.splice(0..0, timeout.into_iter().chain(tab.clone().filter(|_| own.tab_id.is_none())));
        }
        if self.options.overwrite && !own.overwrite {
            words.insert(0, "--overwrite".to_owned());
        }
        let mut outcome = self.send(&words, Some(session)).await;
        // A flow decides nothing from what it saw, so a page that came late is no reason to stop.
        let is_stale = outcome.field("code") == Some(Code::StaleObservation.name());
        if is_stale && outcome.field("effect_state") == Some("none") {
            self.outline(session, tab.as_deref()).await;
            outcome = self.send(&words, Some(session)).await;
        }
        (outcome, tab)
    }

    async fn picture(&self, session: &str, tab: Option<&str>) -> Option<Vec<u8>> {
        let folder = tempfile::tempdir().ok()?;
        let path = folder.path().join("step.png");
        self.look(&["screenshot", "--out", path.to_str()?], session, tab).await?;
        std::fs::read(path).ok()
    }

    async fn outline(&self, session: &str, tab: Option<&str>) -> Option<String> {
        let seen = self.look(&["snapshot", "--max-tokens=50000"], session, tab).await?;
        Some(self.flow.mask(&differences::comparable(seen.field("text")?)))
    }

    /// Nothing if the page cannot be looked at, as while a dialog is open.
    async fn look(&self, command: &[&str], session: &str, tab: Option<&str>) -> Option<Outcome> {
        let command = words(&[command, tab.as_slice()].concat());
        Some(self.send(&command, Some(session)).await).filter(Outcome::is_ok)
    }

    /// Waits on where a command would answer `pending`, since no harness is there to take up the wait.
    async fn send(&self, command: &[String], session: Option<&str>) -> Outcome {
        let in_session = |command: &[String]| {
            Vec::from_iter(session.map(|id| format!("--session={id}")).into_iter().chain(command.iter().cloned()))
        };
        let mut observer = self.observer;
        let mut outcome = self.dialer.run(&in_session(command), &mut observer, &self.cancel).await;
        while let (Some("pending"), Some(operation)) = (outcome.field("code"), outcome.field("op_id")) {
            let receipt = in_session(&words(&["receipt", operation, "--wait"]));
            outcome = self.dialer.run(&receipt, &mut observer, &self.cancel).await;
        }
        outcome
    }
}

fn words(list: &[&str]) -> Vec<String> {
    list.iter().map(|&word| word.to_owned()).collect()
}
