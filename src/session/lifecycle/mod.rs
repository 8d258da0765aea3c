//! The daemon's sessions from start to end, and the browsers that they are in.

mod hosts;
mod idle;
mod journal;
mod private_tab;
mod queue;
mod recovery;
mod requests;
mod start;
mod token;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::broadcast::error::RecvError;

pub use journal::{Journal, set_aside as damaged_journals};
pub use queue::{Queue, Ticket};
pub use requests::RequestState;
pub use start::Start;
pub use token::Token;

use super::{Host, Library, PREFIX_LENGTH, Session, WoundDown, audit, policy};
use crate::caller::{Principal, Written};
use crate::error::{Code, Context, Error, Result};
use crate::extension::Event;
use crate::home::Home;
use crate::util::Locked;
use hosts::Hosts;

/// How many ended sessions can still say why they ended.
const REMEMBERED: usize = 256;
/// A caller whose stop has failed may repeat it, and gets an error once the session is gone.
const TIME_TO_STOP_AGAIN: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Starting,
    Active,
    Cleanup,
}

pub struct Sessions {
    pub home: Home,
    pub(super) recent: audit::Recent,
    hosts: Arc<Hosts>,
    requests: requests::Requests,
    live: Mutex<Vec<Live>>,
    ended: Mutex<VecDeque<(String, Principal, Error)>>,
}

struct Live {
    session: Arc<Session>,
    started: bool,
    /// Held while the session is wound down, and keeps the result for a second stop that waited on it.
    wound_down: Arc<tokio::sync::Mutex<Option<WoundDown>>>,
}

impl Live {
    fn state(&self) -> State {
        match (self.session.why_ended(), self.started) {
            (Some(_), _) => State::Cleanup,
            (None, true) => State::Active,
            (None, false) => State::Starting,
        }
    }
}

impl Sessions {
    /// `verbs` are those that the person can switch off.
    pub fn new(home: Home, library: Library, verbs: Vec<String>) -> Arc<Sessions> {
        let hosts = Hosts::new(home.clone(), library, verbs);
        let (recent, live, ended) = Default::default();
        Arc::new(Sessions { requests: requests::Requests::load(&home), home, recent, hosts, live, ended })
    }

    /// Begins to clear what earlier daemons left. A browser that would ask the person waits for the next start.
    pub fn recover(&self) {
        audit::Store::of(&self.home).prune();
        Written::in_home(self.home.clone()).prune();
        let _ = std::fs::remove_dir_all(self.home.join(super::signed_out::DOWNLOADS));
        for (profile, launched) in recovery::browsers_with_leftovers(&self.home) {
            if !profile.asks_for_approval() {
                self.hosts.join(profile, launched, None);
            }
        }
    }

    pub fn hosts(&self) -> Vec<Arc<Host>> {
        self.hosts.connected()
    }

    /// Each browser that is connected from now on.
    pub fn new_hosts(&self) -> tokio::sync::broadcast::Receiver<Arc<Host>> {
        self.hosts.arrivals.subscribe()
    }

    /// As the popup's Stop all does, in every browser.
    pub async fn stop_all(&self) {
        let why = Code::StoppedByPerson.because("the person has stopped all agents");
        self.list().iter().for_each(|(session, _)| session.end(why.clone()));
        for host in self.hosts() {
            // A browser without the extension has no such setting.
            let _ = host.extension.call(&crate::extension::messages::StopAll {}).await;
        }
    }

    pub fn list(&self) -> Vec<(Arc<Session>, State)> {
        self.live.locked().iter().map(|live| (live.session.clone(), live.state())).collect()
    }

    /// A paired server knows of its own sessions only.
    pub fn seen_by(&self, principal: &Principal) -> Vec<(Arc<Session>, State)> {
        self.list().into_iter().filter(|(session, _)| principal.sees(&session.policy.principal)).collect()
    }

    /// The session that this whole id gives the use of.
    pub fn get(&self, id: &str, principal: &Principal) -> Result<Arc<Session>> {
        match self.seen_by(principal).into_iter().find(|(session, _)| session.id == id) {
            Some((_, State::Starting)) => Err(Code::SessionNotActive.because("the session is still starting")),
            Some((session, _)) => session.why_ended().cloned().map_or(Ok(session), Err),
            None => Err(self.why_not_found(id, principal, |known| known == id)),
        }
    }

    /// The session that an id, or the prefix in a listing, names. It serves to stop it and for nothing else.
    pub fn by_prefix(&self, prefix: &str, principal: &Principal) -> Result<Arc<Session>> {
        let prefix = prefix.trim_end_matches(['…', '.']);
        // Only these two lengths, or trying longer and longer prefixes would spell out the id.
        let names = |id: &str| id == prefix || id[..PREFIX_LENGTH] == *prefix;
        let found = self.seen_by(principal).into_iter().find(|(session, _)| names(&session.id));
        found.map(|(session, _)| session).ok_or_else(|| self.why_not_found(prefix, principal, names))
    }

    fn why_not_found(&self, id: &str, principal: &Principal, names: impl Fn(&str) -> bool) -> Error {
        let is_meant = |(known, owner, _): &&(String, Principal, Error)| names(known) && principal.sees(owner);
        let ended = self.ended.locked().iter().rev().find(is_meant).map(|(.., why)| why.clone());
        ended.unwrap_or_else(|| Code::UnknownSession.because(format!("there is no session {id:?}")))
    }

    /// Ends a session, whatever it is doing, and gives up its tabs. It runs to its end also if the caller leaves.
    pub async fn stop(self: &Arc<Self>, session: &Arc<Session>, why: Error) -> Result<WoundDown> {
        let wound_down = self.with_live(session, |live| live.wound_down.clone()).unwrap_or_default();
        let (sessions, session) = (self.clone(), session.clone());
        let stopping = async move {
            let mut wound_down = wound_down.lock().await;
            session.end(why);
            match &*wound_down {
                Some(done) => Ok(done.clone()),
                None => Ok(wound_down.insert(sessions.wind_down(&session).await?).clone()),
            }
        };
        let stopping = crate::bidi::trace::recording(crate::bidi::trace::current(), stopping);
        tokio::spawn(stopping).await.or_code(Code::Internal, "stopping the session")?
    }

    async fn wind_down(&self, session: &Arc<Session>) -> Result<WoundDown> {
        let _nothing_opens = session.journal.after_openings().await;
        let done = match session.wind_down().await {
            Ok(done) => done,
            Err(_) if session.host.browser.client.is_closed() => WoundDown::default(),
            Err(error) if error.code == Code::ReturnFailed => return Err(error),
            Err(error) => return Err(Code::StopIncomplete.because(error.message)),
        };
        if session.host.browser.is_on_grid() {
            session.host.detach().await;
        }
        // Perhaps only the connection has gone, and the next one finds the tabs still there.
        session.journal.close(!session.host.browser.client.is_closed());
        let code = session.why_ended().map(|why| why.code).filter(|&code| code != Code::SessionEnded);
        self.note(session, audit::Done::event("session stop", code.map(Code::name)));
        self.live.locked().retain(|live| !Arc::ptr_eq(&live.session, session));
        let mut ended = self.ended.locked();
        ended
            .extend(session.why_ended().map(|why| (session.id.clone(), session.policy.principal.clone(), why.clone())));
        if ended.len() > REMEMBERED {
            ended.pop_front();
        }
        tracing::info!(session = session.prefix(), why = session.why_ended().map(|why| &why.message), "session ended");
        Ok(done)
    }

    /// Stops the session when it ends by itself, its browser goes, or no one uses it.
    async fn supervise(self: Arc<Self>, session: Arc<Session>) {
        let follow_rules = async {
            let mut settings = session.host.extension.watch_settings();
            while settings.changed().await.is_ok() {
                policy::guard_all(&session).await;
            }
            std::future::pending().await
        };
        // A task, because it ends the session before it has let go of the pages that stay.
        tokio::spawn(idle::watch(session.clone()));
        let why = tokio::select! {
            () = session.ending.cancelled() => Code::SessionEnded.because("the session was stopped"),
            why = session.host.browser.client.closed() => why,
            never = follow_rules => never,
        };
        let mut events = session.host.extension.events();
        while let Err(error) = self.stop(&session, why.clone()).await {
            tracing::warn!(session = session.prefix(), %error, "the session could not be cleaned up");
            // A tab that is still owed can go back once the extension has.
            let linked = async { while !matches!(events.recv().await, Ok(Event::Linked) | Err(RecvError::Closed)) {} };
            tokio::select! {
                () = linked => tokio::time::sleep(TIME_TO_STOP_AGAIN).await,
                () = session.host.closed() => return,
            }
        }
    }

    /// Leaves every browser as it was found.
    pub async fn shut_down(self: &Arc<Self>) {
        let sessions = self.list();
        let why = Code::SessionEnded.because("the daemon was stopped");
        futures_util::future::join_all(sessions.iter().map(|(session, _)| self.stop(session, why.clone()))).await;
        self.hosts.close().await;
    }

    fn with_live<T>(&self, session: &Arc<Session>, read: impl FnOnce(&mut Live) -> T) -> Option<T> {
        self.live.locked().iter_mut().find(|live| Arc::ptr_eq(&live.session, session)).map(read)
    }
}

impl std::fmt::Display for State {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
