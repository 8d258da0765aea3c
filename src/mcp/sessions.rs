//! The sessions that this server started, which are the only ones that it uses, lists or stops.

use std::sync::Mutex;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::janitor::Janitor;
use super::jobs::JobHandle;
use crate::argument::Time;
use crate::daemon::Dialer;
use crate::error::{Code, Error, Result};
use crate::session::EffectState;
use crate::util::{Locked, unix_ms};
use crate::verbs::operations::GetReceipt;
use crate::verbs::sessions::{List, Listed, NewSession, Requested, StartSession, Stop, Stopped};
use crate::verbs::{Outcome, Output, Request, tabs};

/// The person may take minutes to allow the connection. The daemon allows ten, by a clock that may be another machine's.
const TOKEN_LIFETIME: Duration = Duration::from_secs(7 * 60);

pub struct OwnSessions {
    dialer: Dialer,
    janitor: Janitor,
    ids: Mutex<Vec<String>>,
}

impl OwnSessions {
    pub fn new(dialer: Dialer, janitor: Janitor) -> OwnSessions {
        OwnSessions { dialer, janitor, ids: Mutex::default() }
    }

    /// `agent` is what the host calls itself.
    pub async fn run(&self, mut request: Request, agent: Option<String>, handle: &JobHandle) -> Result<Outcome> {
        let named = request.options.session.take();
        if request.row.is::<StartSession>() {
            return self.start(request, agent, handle).await;
        } else if request.row.is::<List>() {
            return Ok(self.list().await);
        } else if let Some(Stop { id, all }) = request.verb() {
            let ids = if *all { self.ids.locked().clone() } else { vec![self.choose(id.clone().or(named)).await?] };
            return self.stop(ids).await;
        }
        request.options.session = match named {
            None if request.row.is::<GetReceipt>() => self.choose(None).await.ok(),
            None if !request.row.takes_session => None,
            named => match self.choose(named).await {
                Ok(id) => Some(id),
                Err(error) => return Ok(request.failed(error, EffectState::None)),
            },
        };
        Ok(self.send(&request, handle).await)
    }

    pub async fn end_all(&self) {
        self.janitor.finish().await;
    }

    /// The janitor knows the token before any window opens, so no moment of a start can orphan one.
    async fn start(&self, mut request: Request, agent: Option<String>, handle: &JobHandle) -> Result<Outcome> {
        let token = new_token();
        if let Some(StartSession { start, request_id, .. }) = request.verb_mut() {
            (start.name, *request_id) = (start.name.take().or(agent), Some(token.clone()));
        }
        self.janitor.at_the_end(Requested::cancel(&token)).await?;
        let prepared = self.dialer.ask(Requested::prepare(&token)).await;
        if !prepared.is_ok() {
            return Ok(prepared);
        }
        let mut outcome = self.send(&request, handle).await;
        if let Ok(NewSession { session_id, .. }) = outcome.output()
            && !handle.cancel.is_cancelled()
        {
            // The session may outlive its token.
            self.janitor.at_the_end(Stop::one(&session_id)).await?;
            let claimed = self.dialer.ask(Requested::claim(&token)).await;
            if claimed.is_ok() {
                self.ids.locked().push(session_id.clone());
                return Ok(Outcome { wording: format!("started session {session_id}"), ..outcome });
            }
            outcome = claimed;
        }
        self.dialer.ask(Requested::cancel(&token)).await;
        Ok(outcome)
    }

    /// Waits on through the daemon's `pending`, since the job that this is part of gives its own.
    async fn send(&self, request: &Request, handle: &JobHandle) -> Outcome {
        let mut report = |progress| drop(handle.progress.send(progress));
        match request.row.is::<GetReceipt>() {
            true => self.dialer.run(request, &mut report, &handle.cancel).await,
            false => self.dialer.run_to_end(request, &mut report, &handle.cancel).await,
        }
    }

    /// The daemon's list, less what is not this server's. Sessions that have ended are forgotten.
    async fn list(&self) -> Outcome {
        let known = self.ids.locked().clone();
        let (mut outcome, mut unlisted) = (self.dialer.ask(List {}).await, Vec::new());
        outcome.amend(|Listed { sessions }: &mut Listed| {
            sessions.retain(|session| known.iter().any(|id| id.starts_with(&session.prefix)));
            unlisted.extend(known.iter().filter(|id| !sessions.iter().any(|session| id.starts_with(&session.prefix))));
        });
        // The list also leaves out the sessions of a device that is reconnecting.
        for id in unlisted {
            let mut probe = Request::new(tabs::List::default()).in_session(Some(id));
            probe.options.timeout = Some(Time::near(Duration::from_secs(1)));
            if is_over(&self.dialer.run(&probe, &mut drop, &CancellationToken::new()).await) {
                self.ids.locked().retain(|other| other != id);
            }
        }
        outcome
    }

    async fn stop(&self, ids: Vec<String>) -> Result<Outcome> {
        let (mut all, mut lines) = (Stopped::default(), Vec::new());
        for id in ids {
            let outcome = self.dialer.ask(Stop::one(&id)).await;
            match outcome.output() {
                Ok(Stopped { stopped }) => all.stopped.extend(stopped),
                Err(_) if !is_over(&outcome) => return Ok(outcome),
                Err(_) => {}
            }
            lines.push(if outcome.is_ok() { outcome.wording } else { format!("{id} had ended already") });
            self.ids.locked().retain(|other| *other != id);
        }
        let outcome = all.into_outcome()?;
        Ok(if lines.is_empty() { outcome } else { Outcome { wording: lines.join("\n"), ..outcome } })
    }

    /// The session that is named by its id or listed prefix, or else the only one.
    async fn choose(&self, named: Option<String>) -> Result<String> {
        let named = named.as_deref();
        if named.is_none() && self.ids.locked().len() > 1 {
            self.list().await;
        }
        let ids = self.ids.locked();
        let meant = Vec::from_iter(ids.iter().filter(|id| id.starts_with(named.unwrap_or_default().trim())));
        match (&meant[..], named) {
            ([only], _) => Ok((*only).clone()),
            ([], Some(named)) => Err(not_own(named)),
            ([], None) => Err(Code::SessionRequired.because("no session is open").with_hint("Call session_start.")),
            _ => Err(Code::SessionRequired
                .because("several sessions are open")
                .with_hint("Pass the id that session_start gave you as `session`.")),
        }
    }
}

fn not_own(named: &str) -> Error {
    Code::UnknownSession
        .because(format!("this server has no session {named:?}"))
        .with_hint("session_list shows its sessions, and session_start opens one.")
}

fn is_over(outcome: &Outcome) -> bool {
    matches!(
        outcome.code(),
        Some(
            Code::UnknownSession | Code::SessionEnded | Code::BrowserGone | Code::StoppedByPerson | Code::DeviceRevoked
        )
    )
}

fn new_token() -> String {
    format!("{}:{}", unix_ms() + TOKEN_LIFETIME.as_millis() as u64, uuid::Uuid::new_v4())
}
