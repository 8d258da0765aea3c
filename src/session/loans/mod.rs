//! The one record of what a session has asked for, has been lent and still owes: tabs and sign-ins.
//!
//! `consent` and `sign_ins` do the asking and the moving, and report each step here as an `Event`.

mod machine;
mod site;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

pub(super) use machine::{Event, Loan, State};
pub(super) use site::{Found, Outcome, Rules, SiteLoan, Use, Verdict};

use super::{Site, TabId};
use crate::extension::messages;
use crate::util::Locked;

/// The terms of a tab's loan.
#[derive(Debug, Clone)]
pub struct Lease {
    /// Where the tab belongs, and until when it is lent.
    pub loan: messages::Loan,
    pub read_only: bool,
    /// Where the tab was when it was lent. The loan includes that sign-in, for this tab.
    pub site: Site,
}

impl machine::Terms for Lease {
    const MOVES_BACK: bool = true;

    fn until_ms(&self) -> Option<u64> {
        Some(self.loan.until_ms)
    }
}

#[derive(Default)]
pub(super) struct Loans {
    /// The open ones, oldest first.
    tabs: Mutex<Vec<(TabId, Loan<Lease>)>>,
    pub sites: Mutex<BTreeMap<Site, SiteLoan>>,
    /// The person has denied the session a tab, so it may ask for no other.
    pub denied_a_tab: AtomicBool,
}

impl Loans {
    /// Returns whether the event could happen to the tab's loan.
    pub fn apply(&self, tab: TabId, event: Event<Lease>) -> bool {
        let mut tabs = self.tabs.locked();
        let index = tabs.iter().position(|(id, _)| *id == tab).unwrap_or_else(|| {
            tabs.push((tab, Loan::default()));
            tabs.len() - 1
        });
        let accepted = tabs[index].1.apply(event);
        tabs.retain(|(_, loan)| loan.is_open());
        accepted
    }

    pub fn of_tab(&self, tab: TabId) -> Loan<Lease> {
        self.tabs.locked().iter().find(|(id, _)| *id == tab).map(|(_, loan)| loan.clone()).unwrap_or_default()
    }

    /// The tabs that have yet to be moved back. The newest comes first, so that each finds the neighbours that it had.
    pub fn owed_tabs(&self) -> Vec<TabId> {
        let tabs = self.tabs.locked();
        tabs.iter().rev().filter(|(_, loan)| matches!(loan.state(), State::Owed { .. })).map(|(id, _)| *id).collect()
    }

    pub fn has_failed_to_move_a_tab(&self) -> bool {
        self.tabs.locked().iter().any(|(_, loan)| matches!(loan.state(), State::Owed { move_failed: true, .. }))
    }
}
