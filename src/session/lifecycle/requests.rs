//! Recoverable starts: a start under a token runs once, outlives its caller, and is undone unless it is claimed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::token::{self, Phase, Token, Tokens};
use super::{Sessions, Start, State};
use crate::bidi::trace;
use crate::caller::Principal;
use crate::error::{Code, Context, Result};
use crate::home::{Home, write_atomically};
use crate::session::{Call, Session};
use crate::util::{Locked, sha256_hex, unix_ms};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    tokens: Tokens,
}

pub(super) struct Requests {
    path: PathBuf,
    tokens: Mutex<Tokens>,
    attempts: Mutex<HashMap<String, Arc<Attempt>>>,
}

struct Attempt {
    principal: Principal,
    cancel: CancellationToken,
    /// Set as soon as the session exists, so that a cancel can stop it.
    session: Mutex<Option<Arc<Session>>>,
    outcome: watch::Sender<Option<Result<Arc<Session>>>>,
}

#[derive(Serialize)]
pub struct RequestState {
    /// `unknown`, `prepared`, `starting`, `active`, `cleanup`, `ended`, `cancelled` or `expired`.
    pub state: &'static str,
    pub claimed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
}

impl Requests {
    /// Without its records every token is unprepared, and so starts nothing.
    pub(super) fn load(home: &Home) -> Requests {
        let path = home.join("requests.json");
        let stored = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok());
        let mut tokens = stored.map(|stored| stored.tokens).unwrap_or_default();
        tokens.after_restart();
        Requests { path, tokens: Mutex::new(tokens), attempts: Mutex::default() }
    }

    /// The change holds only once it is on disk.
    fn change<T>(&self, change: impl FnOnce(&mut Tokens) -> Result<T>) -> Result<T> {
        let mut tokens = self.tokens.locked();
        let mut next = Stored { version: VERSION, tokens: tokens.clone() };
        let result = change(&mut next.tokens)?;
        if next.tokens != *tokens {
            write_atomically(&self.path, &serde_json::to_vec(&next).or_code(Code::Internal, "the tokens")?)?;
            *tokens = next.tokens;
        }
        Ok(result)
    }

    fn attempt(&self, token: &Token) -> Option<Arc<Attempt>> {
        self.attempts.locked().get(&token.key).cloned()
    }
}

impl Sessions {
    pub fn prepare_request(&self, token: &Token) -> Result<()> {
        self.requests.change(|tokens| tokens.prepare(token, unix_ms()))
    }

    pub fn claim_request(&self, token: &Token) -> Result<()> {
        self.requests.change(|tokens| tokens.claim(token, unix_ms()))
    }

    /// Returns once nothing of the request is open.
    pub async fn cancel_request(self: &Arc<Self>, token: &Token) -> Result<()> {
        self.requests.change(|tokens| tokens.cancel(token, unix_ms()))?;
        let Some(attempt) = self.requests.attempt(token) else { return Ok(()) };
        attempt.cancel.cancel();
        let _ = attempt.outcome.subscribe().wait_for(Option::is_some).await;
        let session = attempt.session.locked().clone();
        match session {
            Some(session) => {
                self.stop(&session, Code::SessionEnded.because("its request was cancelled")).await.map(drop)
            }
            None => Ok(()),
        }
    }

    /// A start under a token does not end with its command, and may still be waiting for the browser.
    pub fn cancel_starts_of(&self, principal: &Principal) {
        let attempts = self.requests.attempts.locked();
        attempts.values().filter(|attempt| attempt.principal == *principal).for_each(|attempt| attempt.cancel.cancel());
    }

    pub fn request_state(&self, token: &Token) -> RequestState {
        let phase = self.requests.tokens.locked().phase(token);
        let session = self.requests.attempt(token).and_then(|attempt| attempt.session.locked().clone());
        let live = session.as_ref().and_then(|session| self.with_live(session, |live| live.state()));
        let state = match (phase, live) {
            (_, Some(State::Cleanup)) => "cleanup",
            (Some(Phase::Cancelled), _) => "cancelled",
            (Some(Phase::Started | Phase::Claimed), Some(State::Active)) => "active",
            (Some(Phase::Starting), _) => "starting",
            (None | Some(Phase::Prepared | Phase::Ended), _) if token.expiry_ms <= unix_ms() => "expired",
            (Some(Phase::Prepared), _) => "prepared",
            (Some(_), _) => "ended",
            (None, _) => "unknown",
        };
        let session_id = session.filter(|_| state == "active").map(|session| session.id.clone());
        RequestState { state, claimed: phase == Some(Phase::Claimed), session_id }
    }

    /// Starts a session once for a token. Every repetition gets the first start's result.
    pub async fn start_request(self: &Arc<Self>, token: Token, start: Start, call: Arc<Call>) -> Result<Arc<Session>> {
        let profile = start.profile.as_ref().map(|folder| call.caller.absolute(folder));
        let parameters = sha256_hex(format!("{:?}", Start { profile, ..start.clone() }));
        let attempt = {
            let mut attempts = self.requests.attempts.locked();
            if self.requests.change(|tokens| tokens.start(&token, &parameters, unix_ms()))? {
                let (cancel, session, outcome) = Default::default();
                let attempt = Arc::new(Attempt { principal: call.caller.principal.clone(), cancel, session, outcome });
                attempts.insert(token.key.clone(), attempt.clone());
                tokio::spawn(trace::recording(
                    trace::current(),
                    self.clone().attempt(token.clone(), start, call, attempt),
                ));
            }
            attempts.get(&token.key).cloned()
        };
        let over = || Code::SessionEnded.because("this token's session ended with the daemon that started it");
        let mut outcome = attempt.ok_or_else(over)?.outcome.subscribe();
        let session = outcome.wait_for(Option::is_some).await.ok().and_then(|done| done.clone()).ok_or_else(over)??;
        session.why_ended().cloned().map_or(Ok(session), Err)
    }

    async fn attempt(self: Arc<Self>, token: Token, start: Start, call: Arc<Call>, attempt: Arc<Attempt>) {
        let expiry = tokio::time::Instant::now() + Duration::from_millis(token.expiry_ms.saturating_sub(unix_ms()));
        let outcome = tokio::select! {
            biased;
            () = attempt.cancel.cancelled() => Err(token::cancelled()),
            () = tokio::time::sleep_until(expiry) => Err(token::expired()),
            started = self.start(start, &call, |session| *attempt.session.locked() = Some(session.clone())) => started,
        };
        // These two are not stored: after a restart, whatever was starting counts as ended.
        if outcome.is_ok() {
            self.requests.tokens.locked().started(&token);
        }
        attempt.outcome.send_replace(Some(outcome.clone()));
        if let Ok(session) = outcome {
            let _ = tokio::time::timeout_at(expiry, session.ending.cancelled()).await;
            if self.requests.tokens.locked().phase(&token) != Some(Phase::Claimed) {
                session.end(Code::SessionEnded.because("its request token expired unclaimed"));
            }
            session.ending.cancelled().await;
        }
        self.requests.tokens.locked().ended(&token);
        tokio::time::sleep_until(expiry).await;
        self.requests.attempts.locked().remove(&token.key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::released;

    #[test]
    fn the_released_tokens_open_whole() {
        let (_folder, home) = released::home();
        let tokens = Requests::load(&home).tokens.into_inner().unwrap();
        let token =
            |end| Token::parse(&format!("1798614305573:67e55044-10b1-426f-9247-bb680e5fe00{end}"), &Principal::Local);
        let phases = [1, 2, 3].map(|end| tokens.phase(&token(end).unwrap()).unwrap());
        // The third was claimed, and its session has ended with its daemon.
        assert_eq!(phases, [Phase::Prepared, Phase::Cancelled, Phase::Ended]);
        let stored = std::fs::read_to_string(home.join("requests.json")).unwrap().replace("claimed", "ended");
        released::assert_whole(&Stored { version: VERSION, tokens }, &serde_json::from_str(&stored).unwrap());
    }
}
