//! What each session has open, on disk before it is opened, so that the next daemon can clear what a killed one left.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::bidi::ContextId;
use crate::browser::Browser;
use crate::error::{Code, Context, Result};
use crate::home::{Home, write_atomically};
use crate::session::{HeldTab, Holding, Session};
use crate::util::{Locked, random_id};

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Entry {
    version: u32,
    browser: String,
    instance: String,
    own_tabs: Vec<ContextId>,
    loans: Vec<ContextId>,
}

pub struct Journal {
    path: PathBuf,
    entry: Mutex<Entry>,
    opening: RwLock<()>,
}

impl Journal {
    pub(super) fn new(home: &Home, browser: &Browser) -> Journal {
        let (instance, browser) = (browser.instance.clone(), browser.profile.id());
        Journal {
            path: home.join("journal").join(format!("{}.json", random_id(16))),
            entry: Mutex::new(Entry { version: VERSION, browser, instance, own_tabs: Vec::new(), loans: Vec::new() }),
            opening: RwLock::new(()),
        }
    }

    /// Call before opening a tab or window, and keep the guard until it is held: the session's end waits for it.
    pub(in crate::session) async fn before_opening(&self, session: &Session) -> Result<RwLockReadGuard<'_, ()>> {
        let guard = self.opening.read().await;
        if let Some(why) = session.why_ended() {
            return Err(why.clone());
        }
        self.update(|_| {})?;
        Ok(guard)
    }

    /// Call before a tab of the person's is moved or admitted, and keep the guard until it is held.
    pub async fn before_loan(&self, session: &Session, tab: &ContextId) -> Result<RwLockReadGuard<'_, ()>> {
        let guard = self.before_opening(session).await?;
        self.update(|entry| entry.loans.push(tab.clone()))?;
        Ok(guard)
    }

    pub(in crate::session) async fn record(&self, _session: &Arc<Session>, tab: &Arc<HeldTab>) -> Result<()> {
        match matches!(tab.holding, Holding::Created | Holding::Popup { .. }) {
            true => self.update(|entry| entry.own_tabs.push(tab.context.clone())),
            false => Ok(()),
        }
    }

    /// From here on no later daemon will close the tab. Call it also when the person has worked in one.
    pub(in crate::session) fn forget(&self, tab: &HeldTab) {
        let entry = self.entry.locked().clone();
        if entry.own_tabs.contains(&tab.context) || entry.loans.contains(&tab.context) {
            let _ = self.update(|entry| {
                entry.own_tabs.retain(|context| *context != tab.context);
                entry.loans.retain(|context| *context != tab.context);
            });
        }
    }

    pub(super) async fn after_openings(&self) -> RwLockWriteGuard<'_, ()> {
        self.opening.write().await
    }

    pub(super) fn remove(&self) {
        let _ = std::fs::remove_file(&self.path);
    }

    fn update(&self, change: impl FnOnce(&mut Entry)) -> Result<()> {
        let mut entry = self.entry.locked();
        change(&mut entry);
        write_atomically(&self.path, &serde_json::to_vec(&*entry).or_code(Code::Internal, "the journal")?)
    }
}
