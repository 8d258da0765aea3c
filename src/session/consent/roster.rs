//! Whose each tab of a browser is: some session's, or else the person's.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::Notify;
use url::Url;

use crate::error::{Code, Result};
use crate::extension::TabNumber;
use crate::extension::messages::{ListTabs, TabInfo};
use crate::session::loans::Event;
use crate::session::{HeldTab, Session, Site, TabId, policy};
use crate::util::Locked;

#[derive(Default)]
pub struct Roster {
    sessions: Mutex<Vec<Weak<Session>>>,
    /// A tab keeps its id as it passes between the person and a session.
    ids: Mutex<HashMap<TabNumber, TabId>>,
    /// Held while a session checks that no other has a loan of a tab, and opens its own.
    claiming: Mutex<()>,
    /// Read-locked while a tab is taken on loan, and write-locked while the person captures a page of their own.
    pub(in crate::session) loans_in_the_making: Arc<tokio::sync::RwLock<()>>,
    pub(super) changes: Notify,
}

/// All that an agent may know of a tab of the person's.
pub struct PersonsTab {
    pub id: TabId,
    pub origin: url::Origin,
    pub(super) site: Site,
    /// Absent unless its site is lent, or the person shows all titles.
    pub title: Option<String>,
    pub(super) number: TabNumber,
}

/// Keeps other sessions from asking for a tab.
pub(super) struct Claim {
    session: Arc<Session>,
    tab: TabId,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.session.loans.apply(self.tab, Event::QuestionClosed);
    }
}

impl Roster {
    pub(in crate::session) fn add(&self, session: &Arc<Session>) {
        self.sessions.locked().push(Arc::downgrade(session));
    }

    pub(in crate::session) fn remove(&self, session: &Arc<Session>) {
        self.sessions.locked().retain(|known| known.upgrade().is_some_and(|known| !Arc::ptr_eq(&known, session)));
        self.changed();
    }

    /// Has the extension's popup and badges brought up to date.
    pub(in crate::session) fn changed(&self) {
        self.changes.notify_one();
    }

    pub(in crate::session) fn sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.locked().iter().filter_map(Weak::upgrade).collect()
    }

    pub(in crate::session) fn holder(&self, is_it: impl Fn(&HeldTab) -> bool) -> Option<(Arc<Session>, Arc<HeldTab>)> {
        let held_by =
            |session: Arc<Session>| session.tabs().into_iter().find(|tab| is_it(tab)).map(|tab| (session, tab));
        self.sessions().into_iter().find_map(held_by)
    }

    pub(super) fn unheld(&self, mut tabs: Vec<TabInfo>) -> Vec<TabInfo> {
        let held = self.sessions().into_iter().flat_map(|session| session.tabs());
        let held: HashSet<_> = held.filter_map(|tab| tab.number.get().copied()).collect();
        tabs.retain(|tab| !held.contains(&tab.id));
        tabs
    }

    /// Forgets the ids of closed tabs, but not of tabs that were opened after the list was made.
    fn prune(&self, open: &[TabInfo]) {
        let open: HashSet<_> = open.iter().map(|tab| tab.id).collect();
        let newest = open.iter().max();
        self.ids.locked().retain(|number, _| open.contains(number) || Some(number) > newest);
    }
}

impl Session {
    /// The person's web pages, but for those on sites that this session may not reach.
    pub async fn persons_tabs(&self) -> Result<Vec<PersonsTab>> {
        self.refuse_if_paused()?;
        let roster = &self.host.roster;
        let open = self.host.extension.call(&ListTabs {}).await?;
        roster.prune(&open);
        let show_titles = self.host.settings().show_titles && self.policy.principal.is_local();
        let listed = |tab: TabInfo| {
            let url = Url::parse(&tab.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
            policy::permit_address(self, &tab.url).ok()?;
            let site = Site::of(&url)?;
            let id = *roster.ids.locked().entry(tab.id).or_insert_with(TabId::next);
            let title = (show_titles || self.has_been_lent(&site)).then(|| own_title(tab.title, &url));
            Some(PersonsTab { id, origin: url.origin(), site, title, number: tab.id })
        };
        Ok(roster.unheld(open).into_iter().filter_map(listed).collect())
    }

    /// Notes which of the extension's tabs a held tab is.
    pub(super) fn identify(&self, tab: &HeldTab, number: TabNumber) {
        tab.number.get_or_init(|| number);
        self.journal.numbered(tab, number);
        self.host.roster.ids.locked().insert(number, tab.id);
        self.host.roster.changed();
    }

    pub(super) fn claim(self: &Arc<Self>, tab: &PersonsTab) -> Result<Claim> {
        let roster = &self.host.roster;
        let _claiming = roster.claiming.locked();
        let is_free = !roster.sessions().iter().any(|session| session.loans.of_tab(tab.id).is_open());
        match is_free && self.loans.apply(tab.id, Event::Asked(())) {
            true => Ok(Claim { session: self.clone(), tab: tab.id }),
            false => {
                Err(Code::TabInUse.because(format!("tab {} has been asked for already, or has yet to go back", tab.id)))
            }
        }
    }
}

/// A browser titles a page that has no title with its address, which would give away the path and the query.
fn own_title(title: String, url: &Url) -> String {
    let host = url.host_str().unwrap_or_default().trim_start_matches("www.");
    let is_address = title
        .split_once(host)
        .is_some_and(|(_, rest)| rest.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit()).starts_with('/'));
    if is_address { String::new() } else { title }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_never_gives_away_the_address() {
        let url = Url::parse("https://www.example.com:8443/reset?token=1").unwrap();
        let shown = |title: &str| own_title(title.to_owned(), &url);
        assert_eq!(shown("example.com:8443/reset?token=1"), "");
        assert_eq!(shown("https://www.example.com:8443/reset?token=1"), "");
        assert_eq!(shown("Inbox – example.com"), "Inbox – example.com");
    }
}
