//! What each session has open, on disk before it is opened, so that the next daemon can clear what a killed one left.
//!
//! One JSON file a session, replaced whole at each change.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use tokio::sync::MutexGuard;

use crate::bidi::{ContextId, UserContext};
use crate::browser::Kind;
use crate::error::{Code, Context, Result};
use crate::extension::TabNumber;
use crate::extension::messages::{ListTabs, Loan};
use crate::home::{Home, write_atomically};
use crate::session::{HeldTab, Holding, Host, Session};
use crate::util::{Locked, random_id};

const VERSION: u32 = 1;
const FOLDER: &str = "journal";
const SET_ASIDE: &str = "damaged";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Entry {
    version: u32,
    pub browser: Kind,
    pub profile: PathBuf,
    pub launched: bool,
    /// The run of the browser in which the ids below mean something.
    pub instance: String,
    pub own_tabs: Vec<OwnTab>,
    pub loans: Vec<(ContextId, Loan)>,
    /// While a tab is being opened and has no number yet: the newest tab before it.
    pub opening_after: Option<TabNumber>,
    /// The user context of the session's signed-out tabs.
    pub user_context: Option<UserContext>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct OwnTab {
    /// Identifies the tab in Chrome. Firefox gives each connection new ids.
    pub context: ContextId,
    /// Identifies the tab in either browser, as long as the extension runs.
    pub number: Option<TabNumber>,
}

pub struct Journal {
    path: PathBuf,
    /// Nothing once the session is over.
    entry: Mutex<Option<Entry>>,
    opening: tokio::sync::Mutex<()>,
}

impl Journal {
    pub(in crate::session) fn new(home: &Home, host: &Host) -> Journal {
        let entry = Entry {
            version: VERSION,
            browser: host.browser.kind(),
            profile: host.browser.profile.folder.clone(),
            launched: host.launched,
            instance: host.browser.instance.clone(),
            own_tabs: Vec::new(),
            loans: Vec::new(),
            opening_after: None,
            user_context: None,
        };
        let path = home.join(FOLDER).join(format!("{}.json", random_id(16)));
        Journal { path, entry: Mutex::new(Some(entry)), opening: tokio::sync::Mutex::default() }
    }

    /// Call before opening a tab or window, and keep the guard until it is held: the session's end waits for it.
    pub(in crate::session) async fn before_opening(
        &self,
        session: &Session,
        signed_out: bool,
    ) -> Result<MutexGuard<'_, ()>> {
        let guard = self.while_alive(session).await?;
        // A signed-out tab goes with its user context, and may never get a number.
        let open = if signed_out { None } else { session.host.extension.call(&ListTabs {}).await.ok() };
        let newest = open.map(|tabs| tabs.iter().map(|tab| tab.id).max().unwrap_or(TabNumber(0)));
        self.update(|entry| entry.opening_after = newest)?;
        Ok(guard)
    }

    /// Records a loan before its tab is moved or admitted. Keep the guard until the tab is held.
    pub async fn before_loan(&self, session: &Session, tab: &ContextId, loan: &Loan) -> Result<MutexGuard<'_, ()>> {
        let guard = self.while_alive(session).await?;
        self.update(|entry| entry.loans.push((tab.clone(), loan.clone())))?;
        Ok(guard)
    }

    async fn while_alive(&self, session: &Session) -> Result<MutexGuard<'_, ()>> {
        let guard = self.opening.lock().await;
        session.why_ended().cloned().map_or(Ok(guard), Err)
    }

    pub(in crate::session) fn record(&self, tab: &HeldTab) -> Result<()> {
        if tab.holding == Holding::Borrowed {
            return Ok(());
        }
        self.update(|entry| {
            entry.own_tabs.retain(|own| own.context != tab.context);
            entry.own_tabs.push(OwnTab { context: tab.context.clone(), number: tab.number.get().copied() });
        })
    }

    pub(in crate::session) fn record_user_context(&self, user_context: &UserContext) -> Result<()> {
        self.update(|entry| entry.user_context = Some(user_context.clone()))
    }

    /// Notes the extension's number of a tab.
    pub(in crate::session) fn numbered(&self, tab: &HeldTab, number: TabNumber) {
        self.update_or_warn(|entry| {
            entry
                .own_tabs
                .iter_mut()
                .filter(|own| own.context == tab.context)
                .for_each(|own| own.number = Some(number));
            entry.opening_after.take_if(|_| tab.holding == Holding::Created);
        });
    }

    /// From here on no later daemon will close the tab. Call it also when the person has worked in one.
    pub(in crate::session) fn forget(&self, tab: &HeldTab) {
        self.update_or_warn(|entry| {
            entry.own_tabs.retain(|own| own.context != tab.context);
            entry.loans.retain(|(context, _)| *context != tab.context);
        });
    }

    pub(in crate::session) fn forget_loan(&self, loan: &Loan) {
        self.update_or_warn(|entry| entry.loans.retain(|(_, other)| other.seat.tab != loan.seat.tab));
    }

    pub(super) async fn after_openings(&self) -> MutexGuard<'_, ()> {
        self.opening.lock().await
    }

    /// Writes nothing more. Unless `cleared`, the file stays for the next connection to that browser.
    pub(super) fn close(&self, cleared: bool) {
        if self.entry.locked().take().is_some() && cleared {
            let _ = std::fs::remove_file(&self.path);
        }
    }

    fn update(&self, change: impl FnOnce(&mut Entry)) -> Result<()> {
        let mut entry = self.entry.locked();
        let Some(entry) = entry.as_mut() else { return Ok(()) };
        let before = entry.clone();
        change(entry);
        if *entry == before && self.path.exists() { Ok(()) } else { write(&self.path, entry) }
    }

    /// A stale entry could have a tab closed that is no longer the session's, so one that cannot be written goes.
    fn update_or_warn(&self, change: impl FnOnce(&mut Entry)) {
        if let Err(error) = self.update(change) {
            tracing::warn!(%error, "the journal is dropped");
            let _ = std::fs::remove_file(&self.path);
        }
    }
}

fn write(path: &Path, entry: &Entry) -> Result<()> {
    write_atomically(path, &serde_json::to_vec(entry).or_code(Code::StorageFailed, "the journal")?)
}

/// Every entry on disk. A file that is torn or damaged is set aside; one of a later version is left for that version.
pub(super) fn entries(home: &Home) -> Vec<(PathBuf, Entry)> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let read = |path: PathBuf| {
        let bytes = std::fs::read(&path).ok()?;
        if serde_json::from_slice(&bytes).is_ok_and(|Versioned { version }| version > VERSION) {
            return None;
        }
        let entry = serde_json::from_slice(&bytes).inspect_err(|_| {
            tracing::warn!(file = %path.display(), "a damaged journal is set aside; its tabs are left open");
            let _ = std::fs::rename(&path, path.with_extension(SET_ASIDE));
        });
        Some((path, entry.ok()?))
    };
    files(home, "json").into_iter().filter_map(read).collect()
}

/// Journals that could not be read, for `doctor` to report.
pub fn set_aside(home: &Home) -> Vec<PathBuf> {
    files(home, SET_ASIDE)
}

fn files(home: &Home, extension: &str) -> Vec<PathBuf> {
    let all = std::fs::read_dir(home.join(FOLDER)).into_iter().flatten().flatten().map(|file| file.path());
    all.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::released;

    fn any_entry() -> impl Strategy<Value = Entry> {
        let number = || prop::option::of(any::<i64>().prop_map(TabNumber));
        let tab = (any::<String>(), number()).prop_map(|(id, number)| OwnTab { context: ContextId(id), number });
        (any::<String>(), any::<String>(), any::<bool>(), prop::collection::vec(tab, 0..4), number()).prop_map(
            |(profile, instance, launched, own_tabs, opening_after)| Entry {
                version: VERSION,
                browser: Kind::Firefox,
                profile: profile.into(),
                launched,
                instance,
                own_tabs,
                loans: Vec::new(),
                opening_after,
                user_context: None,
            },
        )
    }

    fn scratch() -> (tempfile::TempDir, Home, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let path = home.folder(FOLDER).unwrap().join("a.json");
        (folder, home, path)
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(48))]

        #[test]
        fn an_entry_comes_back_whole(entry in any_entry()) {
            let (_folder, home, path) = scratch();
            write(&path, &entry).unwrap();
            prop_assert_eq!(entries(&home), [(path, entry)]);
        }

        #[test]
        fn a_torn_entry_is_set_aside_and_never_half_read(entry in any_entry(), cut in any::<prop::sample::Index>()) {
            let (_folder, home, path) = scratch();
            let whole = serde_json::to_vec(&entry).unwrap();
            let torn = &whole[..cut.index(whole.len())];
            std::fs::write(&path, torn).unwrap();
            prop_assert_eq!(entries(&home), []);
            prop_assert_eq!(std::fs::read(&set_aside(&home)[0]).unwrap(), torn);
        }
    }

    #[test]
    fn a_later_version_is_left_alone() {
        let (_folder, home, path) = scratch();
        std::fs::write(&path, r#"{"version":2}"#).unwrap();
        assert!(entries(&home).is_empty() && path.exists());
    }

    #[test]
    fn the_released_journal_opens_whole() {
        let (_folder, home) = released::home();
        let (path, entry) = entries(&home).remove(0);
        released::assert_whole(&entry, &released::json_at(&path));
        assert_eq!((entry.own_tabs.len(), entry.loans[0].1.seat.index), (1, 2));
    }
}
