//! `record start` and `record stop`.

use std::collections::VecDeque;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, select_all};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::transcript::Transcript;
use crate::error::{Code, Result};
use crate::page::flows::recording::{Interaction, Listener};
use crate::page::navigation;
use crate::session::{InputTab, TabId, Turn};
use crate::util::Locked;
use crate::verbs::arguments::Address;
use crate::verbs::scope::session_required;
use crate::verbs::{Class, Daemon, Verb};

/// A forgotten recording must not keep its session for ever.
const LONGEST: Duration = Duration::from_secs(60 * 60);
const MOST_KEPT: usize = 64;

/// Not in the session, because a person who is done may close the window, and their work must outlast that.
static RECORDINGS: Mutex<VecDeque<Recording>> = Mutex::new(VecDeque::new());

#[derive(Clone)]
struct Recording {
    session: String,
    stop: CancellationToken,
    transcript: Shared<BoxFuture<'static, Arc<Transcript>>>,
}

fn recording_of(session: &str) -> Option<Recording> {
    RECORDINGS.locked().iter().find(|recording| recording.session == session).cloned()
}

/// Begin to record what is done in the tab, under a sign that tells the person so
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct StartRecording {
    /// The page to begin on [default: the one that the tab is on]
    url: Option<Address>,
}

#[derive(Serialize)]
pub struct Began {
    tab_id: TabId,
}

impl Verb for StartRecording {
    const NAME: &str = "record start";
    const EXAMPLE: &str = "record start example.com";
    const CLASS: Class = Class::Navigate;
    type On = InputTab;
    type Output = Began;

    async fn run(self, tab: InputTab) -> Result<Began> {
        let session = tab.session().id().to_owned();
        if recording_of(&session).is_some() {
            let hint = "Take that recording with `tabvalet record stop` first.";
            return Err(Code::InvalidArgument.because("this session has a recording already").with_hint(hint));
        }
        if tab.session().tabs().iter().any(|held| held.id == tab.id() && held.lease().is_some()) {
            let hint = "Record in a tab of the session's own, from `tabvalet tab create`.";
            return Err(Code::TabBorrowed.because("a borrowed tab is never recorded").with_hint(hint));
        }
        let address = self.url.as_ref().map(Address::parse).transpose()?;
        if let Some(address) = &address {
            navigation::navigate(&tab, address).await?;
        }
        tab.permit_reading(tab.context()).await?;
        let transcript = Transcript::begin(tab.id(), &address.map_or_else(|| tab.url(), String::from));
        let (stop, ticket) = (CancellationToken::new(), tab.session().queue.ticket()?);
        let (armed, is_armed) = tokio::sync::oneshot::channel();
        let (first, stopped) = ((*tab).clone(), stop.clone());
        let recorder = tokio::spawn(async move {
            let (_not_idle, turn) = (ticket, first.turn().clone());
            let listener = Listener::start(first).await;
            let _ = armed.send(());
            Recorder { turn, listeners: vec![listener], transcript }.run(stopped).await
        });
        let transcript = recorder.map(|ended| Arc::new(ended.unwrap_or_default())).boxed().shared();
        keep(Recording { session, stop, transcript });
        tab.effect().committed();
        let _ = is_armed.await;
        Ok(Began { tab_id: tab.id() })
    }
}

fn keep(recording: Recording) {
    let mut recordings = RECORDINGS.locked();
    if recordings.len() == MOST_KEPT {
        recordings.pop_front().inspect(|oldest| oldest.stop.cancel());
    }
    recordings.push_back(recording);
}

impl fmt::Display for Began {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "recording in tab {}; `tabvalet record stop --out FILE` writes the flow", self.tab_id)
    }
}

/// Follows the first tab and its popups.
struct Recorder {
    turn: Turn,
    listeners: Vec<Listener>,
    transcript: Transcript,
}

impl Recorder {
    async fn run(mut self, stop: CancellationToken) -> Transcript {
        let mut over = std::pin::pin!(tokio::time::timeout(LONGEST, stop.cancelled()));
        let mut interactions = Vec::new();
        while !self.listeners.is_empty() {
            let waits = Vec::from_iter(self.listeners.iter_mut().map(|listener| listener.next_event().boxed()));
            let (event, index) = tokio::select! {
                biased;
                _ = &mut over => break,
                (event, index, _) = select_all(waits) => (event, index),
            };
            let Some(event) = event else {
                self.listeners.remove(index);
                continue;
            };
            let tab = self.listeners[index].tab.id();
            for timed in self.listeners[index].interactions_of(event).await {
                if let Interaction::Open(id) = timed.interaction
                    && let Ok(popup) = self.turn.on(id).tab().await
                {
                    self.listeners.push(Listener::start(popup).await);
                }
                interactions.push((tab, timed));
            }
        }
        for listener in &mut self.listeners {
            let tab = listener.tab.id();
            interactions.extend(listener.stop().await.into_iter().map(|timed| (tab, timed)));
        }
        interactions.sort_by_key(|(_, timed)| timed.when);
        interactions.into_iter().for_each(|(tab, timed)| self.transcript.write(tab, timed));
        self.transcript
    }
}

/// End the session's recording, and give it as a flow; this works after its window has been closed, too
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct StopRecording {
    /// The flow file to write [default: print the flow]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Recorded {
    flow: String,
    steps: usize,
    /// The variables that need a value when the flow is run.
    secrets: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<PathBuf>,
}

impl Verb for StopRecording {
    const NAME: &str = "record stop";
    const EXAMPLE: &str = "record stop --out checkout.flow";
    const CLASS: Class = Class::Manage;
    type On = Daemon;
    type Output = Recorded;

    async fn run(self, daemon: Daemon) -> Result<Recorded> {
        let session = daemon.session_id().ok_or_else(|| session_required(Self::NAME))?;
        let hint = "Begin one with `tabvalet record start`.";
        let none = || Code::InvalidArgument.because("this session has no recording").with_hint(hint);
        let recording = recording_of(session).ok_or_else(none)?;
        let destination = match &self.out {
            Some(path) => Some(daemon.call.caller.destination(path).await?),
            None => None,
        };
        recording.stop.cancel();
        let transcript = recording.transcript.clone().await;
        let flow = transcript.to_string();
        let path = match destination {
            Some(destination) => Some(destination.save(flow.as_bytes()).await?),
            None => None,
        };
        RECORDINGS.locked().retain(|kept| kept.session != session);
        daemon.call.undo_if_unheard(|| keep(recording));
        Ok(Recorded { flow, steps: transcript.step_count(), secrets: transcript.secret_names(), path })
    }
}

impl fmt::Display for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(path) = &self.path else { return f.write_str(&self.flow) };
        write!(f, "wrote {}: {} step{}", path.display(), self.steps, if self.steps == 1 { "" } else { "s" })?;
        if self.secrets.is_empty() {
            return Ok(());
        }
        write!(f, "; to run it, give {} with --var-file", self.secrets.join(", "))
    }
}
