//! One connection to each browser, however many commands ask for it at once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;

use crate::browser::{Browser, ChromeProfile, Launch, Launched, Profile, Reach};
use crate::error::{Code, Result};
use crate::home::Home;
use crate::session::{Call, Host, Library};
use crate::util::Locked;

#[derive(Clone)]
pub enum Connection {
    /// It holds the notice of what the person has to do, if there is one.
    Opening(Option<String>),
    Done(Result<Arc<Host>>),
}

pub struct Hosts {
    home: Home,
    library: Arc<Library>,
    verbs: Vec<String>,
    connections: Mutex<HashMap<PathBuf, watch::Receiver<Connection>>>,
    /// One for each connection, and one more for each further profile of a Chrome that has been used.
    attached: Mutex<Vec<Arc<Host>>>,
    pub arrivals: broadcast::Sender<Arc<Host>>,
    choosing_profile: tokio::sync::Mutex<()>,
    launched: Mutex<HashMap<PathBuf, Launched>>,
    closing: CancellationToken,
}

impl Hosts {
    pub fn new(home: Home, library: Library, verbs: Vec<String>) -> Arc<Hosts> {
        let (connections, attached, choosing_profile, launched, closing) = Default::default();
        let (library, arrivals) = (Arc::new(library), broadcast::Sender::new(16));
        Arc::new(Hosts { home, library, verbs, connections, attached, arrivals, choosing_profile, launched, closing })
    }

    fn add(&self, host: &Arc<Host>) {
        self.attached.locked().push(host.clone());
        let _ = self.arrivals.send(host.clone());
    }

    pub fn connected(&self) -> Vec<Arc<Host>> {
        let mut hosts = self.attached.locked();
        hosts.retain(|host| !host.browser.client.is_closed());
        hosts.sort_by_key(|host| host.browser.profile.id());
        hosts.clone()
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
        self.add(&host);
        Ok(host)
    }

    /// The host of one profile of a connected Chrome: the one that is `wanted`, or else the only one that is open.
    pub async fn in_profile(&self, host: Arc<Host>, wanted: Option<&str>) -> Result<Arc<Host>> {
        let _one_at_a_time = self.choosing_profile.lock().await;
        let browser = &host.browser;
        let Some(in_use) = browser.profiles_in_use().await? else {
            let misplaced = Code::InvalidArgument.because("--chrome-profile applies only to a Chrome on this machine");
            return if wanted.is_some() { Err(misplaced) } else { Ok(host) };
        };
        let mut same_browser = self.connected();
        same_browser.retain(|other| other.browser.profile.folder == browser.profile.folder);
        // Another profile would be a way round Stop all.
        same_browser.iter().try_for_each(|other| other.admit_session())?;
        let (known, closed): (Vec<_>, Vec<_>) = same_browser.into_iter().partition(|it| in_use.includes(&it.browser));
        let newcomer = match known.iter().any(|known| in_use.is_last_used(&known.browser)) {
            true => None,
            false => Some(browser.in_last_used_profile().await?),
        };

        let mut open = if in_use.are_several() { browser.profile.open_chrome_profiles() } else { Vec::new() };
        let loaded = || known.iter().map(|known| &known.browser).chain(&newcomer);
        open.extend(loaded().filter_map(Browser::chrome_profile));
        open.sort_by(|a, b| a.directory.cmp(&b.directory));
        open.dedup_by(|a, b| a.directory == b.directory);
        if wanted.is_none() && open.len() > 1 {
            let windowless = loaded().find(|it| in_use.has_no_window(it)).and_then(Browser::chrome_profile);
            open.retain(|it| Some(it) != windowless.as_ref());
        }
        let chosen = ChromeProfile::choose(&open, wanted)?;
        let is_chosen = |browser: &Browser| browser.chrome_profile().is_some_and(|it| it.directory == chosen.directory);
        if let Some(known) = known.into_iter().find(|known| is_chosen(&known.browser)) {
            return Ok(known);
        }
        // Chrome installs an extension only in the profile that was used last.
        let newcomer = newcomer.filter(is_chosen).ok_or_else(|| chosen.not_active())?;
        for earlier in closed.iter().filter(|closed| is_chosen(&closed.browser)) {
            earlier.extension.close();
            self.attached.locked().retain(|other| !Arc::ptr_eq(other, earlier));
        }
        let host = Host::attach(newcomer, host.launched, self.library.clone(), &self.home, self.verbs.clone()).await?;
        self.add(&host);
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
