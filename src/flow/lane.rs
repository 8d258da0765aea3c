//! Takes one browser through a flow, a command at a time, and looks at the page after each.

use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::{Lane, Played, differences};
use crate::argument::Whole;
use crate::caller::Progress;
use crate::daemon::Dialer;
use crate::error::Code;
use crate::session::lifecycle::Start;
use crate::session::{EffectState, TabId};
use crate::verbs::flows::format::{Flow, Playback};
use crate::verbs::see::{Screenshot, Snapshot};
use crate::verbs::sessions::{List, Listed, NewSession, StartSession, Stop};
use crate::verbs::video::{StartVideo, StopVideo};
use crate::verbs::{Options, Outcome, Reach, Request, Verb};

/// The budget of the snapshot that is compared after each step.
const OUTLINE_TOKENS: u32 = 50_000;

/// Where a flow runs.
pub enum Seat {
    /// In a session of its own, which is stopped afterwards.
    New(Box<Start>),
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
    pub records_video: bool,
    pub observer: &'a (dyn Fn(Progress) + Sync),
    pub cancel: CancellationToken,
}

impl Driver<'_> {
    pub async fn drive(&self, seat: &Seat) -> Lane {
        let start = match seat {
            Seat::Existing(session) => return self.play(session, self.browser_of(session).await, String::new()).await,
            Seat::New(start) => start,
        };
        let started =
            self.send(&Request::new(StartSession { start: Start::clone(start), request_id: None, video: None })).await;
        let Ok(NewSession { session_id, browser, browser_version, .. }) = started.output() else {
            let label = start.browser.clone().unwrap_or_else(|| "browser".to_owned());
            return Lane { label, version: String::new(), not_started: Some(started), steps: Vec::new(), video: None };
        };
        let lane = self.play(&session_id, browser.to_string(), browser_version).await;
        // Also after Ctrl-C, so not under the run's cancellation.
        if let Some(failure) = self.dialer.ask(Stop::one(&session_id)).await.failure {
            (self.observer)(Progress::Notice(format!("The session in {browser} did not stop: {failure}")));
        }
        lane
    }

    async fn browser_of(&self, session: &str) -> String {
        let listed = self.dialer.ask(List {}).await.output::<Listed>();
        let own = listed.into_iter().flat_map(|listed| listed.sessions).find(|it| session.starts_with(&it.prefix));
        own.map_or_else(|| "browser".to_owned(), |own| own.browser.to_string())
    }

    async fn play(&self, session: &str, label: String, version: String) -> Lane {
        let mut playback = Playback::new(self.flow, &label);
        let mut steps = Vec::new();
        if self.records_video {
            let started = self.send(&Request::new(StartVideo {}).in_session(Some(session))).await;
            if !started.is_ok() {
                return Lane { label, version, not_started: Some(started), steps, video: None };
            }
        }
        for step in &self.flow.steps {
            let (done, total) = (steps.len() as u64, self.flow.steps.len() as u64);
            (self.observer)(Progress::Step { what: format!("{label}: {}", step.verb), done, total });
            let began = Instant::now();
            let (outcome, tab) = match playback.request(step) {
                Ok(request) => self.perform(session, request).await,
                Err(error) => (error.into(), None),
            };
            let mut played = Played {
                outcome: playback.conclude(step, outcome),
                took: began.elapsed(),
                picture: None,
                outline: None,
            };
            if self.captures && !self.cancel.is_cancelled() {
                played.picture = self.picture(session, tab).await;
                played.outline = self.outline(session, tab).await;
            }
            let goes_on = played.outcome.is_ok();
            steps.push(played);
            if !goes_on {
                break;
            }
        }
        let video = if self.records_video { self.video(session).await } else { None };
        Lane { label, version, not_started: None, steps, video }
    }

    /// Also after Ctrl-C, so not under the run's cancellation.
    async fn video(&self, session: &str) -> Option<Vec<u8>> {
        let folder = tempfile::tempdir().ok()?;
        let path = folder.path().join("run.webm");
        let stop = Request::new(StopVideo { out: Some(path.clone()) }).in_session(Some(session));
        if let Some(failure) = self.dialer.run_to_end(&stop, &mut drop, &CancellationToken::new()).await.failure {
            (self.observer)(Progress::Notice(format!("There is no video: {}", failure.message)));
        }
        std::fs::read(path).ok()
    }

    /// Returns the outcome, and the step's tab.
    async fn perform(&self, session: &str, step: Request) -> (Outcome, Option<TabId>) {
        if self.cancel.is_cancelled() {
            return (Code::Cancelled.because("the run was interrupted").into(), None);
        }
        let mut step = step.in_session(Some(session));
        let (own, tab) = (step.options.timeout, step.options.tab_id.or(self.options.tab_id));
        if step.row.reach != Reach::Daemon {
            step.options.tab_id = tab;
            step.options.timeout = own.or(self.options.timeout.filter(|_| !step.row.awaits_person));
        }
        step.options.overwrite |= self.options.overwrite;
        let outcome = self.send(&step).await;
        // A flow decides nothing from what it saw, so a page that came late is no reason to stop.
        if outcome.code() == Some(Code::StaleObservation) && outcome.effect == Some(EffectState::None) {
            self.outline(session, tab).await;
            return (self.send(&step.again()).await, tab);
        }
        (outcome, tab)
    }

    async fn picture(&self, session: &str, tab: Option<TabId>) -> Option<Vec<u8>> {
        let folder = tempfile::tempdir().ok()?;
        let path = folder.path().join("step.png");
        self.look(Screenshot::of_viewport(path.clone()), session, tab).await?;
        std::fs::read(path).ok()
    }

    async fn outline(&self, session: &str, tab: Option<TabId>) -> Option<String> {
        let seen = self.look(Snapshot::within_budget(Whole::try_from(OUTLINE_TOKENS).ok()?), session, tab).await?;
        Some(self.flow.mask(&differences::comparable(seen.fields.get("text")?.as_str()?)))
    }

    /// Nothing if the page cannot be looked at, as while a dialog is open.
    async fn look(&self, verb: impl Verb, session: &str, tab: Option<TabId>) -> Option<Outcome> {
        let mut request = Request::new(verb).in_session(Some(session));
        request.options.tab_id = tab;
        Some(self.send(&request).await).filter(Outcome::is_ok)
    }

    /// Waits on where a command would answer `pending`, since no harness is there to take up the wait.
    async fn send(&self, request: &Request) -> Outcome {
        let mut observer = self.observer;
        self.dialer.run_to_end(request, &mut observer, &self.cancel).await
    }
}
