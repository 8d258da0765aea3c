//! The CDP sessions of each held tab, and what their events have told.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::{OnceCell, watch};

use crate::bidi::{self, Client, ContextId, Event};
use crate::util::Locked;

#[derive(Default)]
pub(in crate::browser) struct TabSessions(Mutex<HashMap<ContextId, Entry>>);

#[derive(Default)]
struct Entry {
    /// The daemon's own session with the tab.
    own: String,
    /// The mapper's session with the tab, once it has been asked for.
    mappers: Arc<OnceCell<String>>,
    /// The sandbox of the tab's document, once a reply from the mapper has named it.
    realm: Option<String>,
    crashed: watch::Sender<bool>,
}

impl TabSessions {
    pub(super) fn insert(&self, tab: &ContextId, own: String) {
        self.0.locked().insert(tab.clone(), Entry { own, ..Entry::default() });
    }

    /// Returns the daemon's own session.
    pub(super) fn remove(&self, tab: &ContextId) -> Option<String> {
        self.0.locked().remove(tab).map(|entry| entry.own)
    }

    pub(super) fn own(&self, tab: &ContextId) -> Option<String> {
        self.0.locked().get(tab).map(|entry| entry.own.clone())
    }

    pub(super) fn mappers(&self, tab: &ContextId) -> Option<Arc<OnceCell<String>>> {
        self.0.locked().get(tab).map(|entry| entry.mappers.clone())
    }

    /// The daemon's own session and the sandbox's realm, if both are known.
    pub(super) fn sandbox(&self, tab: &ContextId) -> Option<(String, String)> {
        self.0.locked().get(tab).and_then(|entry| Some((entry.own.clone(), entry.realm.clone()?)))
    }

    pub(super) fn set_realm(&self, tab: &ContextId, realm: Option<String>) {
        self.0.locked().entry(tab.clone()).and_modify(|entry| entry.realm = realm);
    }

    /// Forgets a realm when its page is replaced, and a tab when it closes.
    pub(super) fn follow_events(self: &Arc<Self>, client: &Client) -> bidi::Listening {
        let sessions = self.clone();
        client.listen(move |event, _| match &**event {
            Event::NavigationCommitted(info) => sessions.set_realm(&info.context, None),
            Event::ContextDestroyed(info) => drop(sessions.remove(&info.context)),
            _ => {}
        })
    }

    pub(super) fn set_crashed(&self, session: &str, crashed: bool) {
        if let Some(entry) = self.0.locked().values().find(|entry| entry.own == session) {
            entry.crashed.send_replace(crashed);
        }
    }

    /// Returns once the process of the tab's page has died, or with `anew` once it dies from now on.
    pub(in crate::browser) async fn crash_of(&self, tab: &ContextId, anew: bool) {
        let crashes = self.0.locked().get(tab).map(|entry| entry.crashed.subscribe());
        if let Some(mut crashes) = crashes
            && (!anew || crashes.changed().await.is_ok())
            && crashes.wait_for(|&crashed| crashed).await.is_ok()
        {
            return;
        }
        std::future::pending().await
    }
}
