//! One connection to each browser, however many commands ask for it at once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::browser::{Browser, Launch, Launched, Profile, Reach};
use crate::error::{Code, Result};
use crate::home::Home;
use crate::session::{Call, Host, Library};
use crate::util::Locked;

#[derive(Clone)]
pub enum Connection {
    /// With what the person has to do, if anything.
    Opening(Option<String>),
    Done(Result<Arc<Host>>),
}

pub struct Hosts {
    home: Home,
    library: Arc<Library>,
    verbs: Vec<String>,
    connections: Mutex<HashMap<PathBuf, watch::Receiver<Connection>>>,
    launched: Mutex<HashMap<PathBuf, Launched>>,
    closing: CancellationToken,
}

impl Hosts {
    pub fn new(home: Home, library: Library, verbs: Vec<String>) -> Arc<Hosts> {
        let (connections, launched, closing) = Default::default();
        Arc::new(Hosts { home, library: Arc::new(library), verbs, connections, launched, closing })
    }

    pub fn connected(&self) -> Vec<Arc<Host>> {
        let mut hosts: Vec<_> = self.connections.locked().values().filter_map(live_host).collect();
        hosts.sort_by_key(|host| host.browser.profile.id());
        hosts
    }

    pub async fn connect(self: &Arc<Self>, profile: Profile, launch: Option<Launch>, call: &Call) -> Result<Arc<Host>> {
        let mut connection = self.join(profile, launch.is_some(), launch);
        loop {
            match connection.borrow_and_update().clone() {
                Connection::Done(outcome) => return outcome,
                Connection::Opening(notice) => notice.into_iter().for_each(|notice| call.waiting_for_person(notice)),
            }
            connection.changed().await.map_err(|_| Code::Cancelled.because("the daemon is stopping"))?;
        }
    }

    /// Joins the attempt under way, if there is one. An attempt outlives its callers, because Chrome's dialog does.
    pub fn join(
        self: &Arc<Self>,
        profile: Profile,
        launched: bool,
        launch: Option<Launch>,
    ) -> watch::Receiver<Connection> {
        let mut connections = self.connections.locked();
        connections.retain(|_, known| {
            let opening = known.has_changed().is_ok() && matches!(*known.borrow(), Connection::Opening(_));
            opening || live_host(known).is_some()
        });
        connections.entry(profile.folder.clone()).or_insert_with(|| self.begin(profile, launched, launch)).clone()
    }

    fn begin(
        self: &Arc<Self>,
        profile: Profile,
        launched: bool,
        launch: Option<Launch>,
    ) -> watch::Receiver<Connection> {
        let (state, connection) = watch::channel(Connection::Opening(None));
        let hosts = self.clone();
        tokio::spawn(async move {
            let waiting = |notice| drop(state.send_replace(Connection::Opening(Some(notice))));
            let id = profile.id();
            let outcome = hosts.open(profile, launched, launch, waiting).await;
            match &outcome {
                Ok(host) => tracing::info!(browser = id, version = host.browser.version, "connected"),
                Err(error) => tracing::warn!(browser = id, %error, "could not connect"),
            }
            state.send_replace(Connection::Done(outcome));
        });
        connection
    }

    async fn open(
        &self,
        profile: Profile,
        is_launched: bool,
        launch: Option<Launch>,
        waiting: impl Fn(String),
    ) -> Result<Arc<Host>> {
        if let Some(launch) = launch.filter(|_| profile.reach() != Reach::Ready) {
            let stopping = || Code::Cancelled.because("the daemon is stopping");
            let process = self.closing.run_until_cancelled(launch.start()).await.ok_or_else(stopping)??;
            self.launched.locked().insert(profile.folder.clone(), process);
        }
        let browser = Browser::connect(profile, waiting).await?;
        let host = Host::attach(browser, is_launched, self.library.clone(), &self.home, self.verbs.clone()).await?;
        super::recovery::clear_leftovers(&self.home, &host).await;
        Ok(host)
    }

    /// A grid's browser, which is for one session and so is not listed.
    pub async fn adopt(&self, browser: Browser) -> Result<Arc<Host>> {
        Host::attach(browser, true, self.library.clone(), &self.home, Vec::new()).await
    }

    /// Lets go of the person's browsers, and ends those that were launched.
    pub async fn close(&self) {
        self.closing.cancel();
        self.finish_handshakes().await;
        let mut launched = std::mem::take(&mut *self.launched.locked());
        for host in self.connected() {
            match launched.remove(&host.browser.profile.folder) {
                Some(process) => process.quit(Some(&host.browser)).await,
                None if host.launched => host.browser.quit().await,
                None => {}
            }
            host.detach().await;
        }
        for process in launched.into_values() {
            process.quit(None).await;
        }
    }

    /// A session that Firefox grants after the daemon has gone would block it until it restarts.
    async fn finish_handshakes(&self) {
        let connections: Vec<_> = self.connections.locked().values().cloned().collect();
        for mut connection in connections {
            let _ = connection.wait_for(|state| !matches!(state, Connection::Opening(None))).await;
        }
    }
}

fn live_host(connection: &watch::Receiver<Connection>) -> Option<Arc<Host>> {
    match &*connection.borrow() {
        Connection::Done(Ok(host)) if !host.browser.client.is_closed() => Some(host.clone()),
        _ => None,
    }
}
