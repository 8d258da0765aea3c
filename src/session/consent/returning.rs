//! Giving borrowed tabs back. The agent's access ends first, whatever becomes of the move.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::extension::messages::{GiveBack, Loan, Returned};
use crate::session::loans::{Event, State};
use crate::session::{HeldTab, Session, TabId, Turn};
use crate::util::unix_ms;

/// How long a missing extension has to come back, before a tab is left where it is.
const EXTENSION_TIMEOUT_MS: u64 = 120_000;

#[derive(Debug, Clone, Serialize, serde::Deserialize)]
pub struct Return {
    pub tab_id: TabId,
    pub returned: Returned,
}

impl fmt::Display for Return {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.tab_id;
        match self.returned {
            Returned::ToSeat => write!(f, "returned tab {id} to its seat"),
            Returned::ToOtherWindow => write!(f, "returned tab {id} to another window, as its own was closed"),
            Returned::InPlace => write!(f, "returned tab {id} where it is"),
            Returned::Closed => write!(f, "tab {id} had been closed"),
        }
    }
}

impl Turn {
    /// Gives back the tab that the command is for.
    pub async fn return_tab(&self) -> Result<Return> {
        let session = self.session.clone();
        let owed = self.intent.tab.filter(|id| session.loans.owed_tabs().contains(id));
        let id = match owed {
            Some(id) => id,
            None => {
                let tab = session.held(self.intent.tab)?;
                tab.lease()
                    .ok_or_else(|| Code::TabNotBorrowed.because(format!("tab {} is the session's own", tab.id)))?;
                tab.id
            }
        };
        self.call.effect.dispatching();
        // In a task of its own, so that a caller who leaves does not leave the tab halfway.
        let returning = tokio::spawn(crate::bidi::trace::recording(crate::bidi::trace::current(), async move {
            if let Ok(tab) = session.held(Some(id)) {
                session.end_loan(&tab, Code::TabNotOwned.because(format!("tab {id} has been returned"))).await;
                session.agent_knows_current_tab();
            }
            session.move_back(id).await
        }));
        let returned =
            returning.await.map_err(|error| Code::Internal.because(format!("returning a tab: {error}")))??;
        self.call.effect.committed();
        Ok(returned)
    }
}

impl Session {
    /// Commands on the tab fail with `why`.
    pub(in crate::session) async fn give_back(&self, tab: &HeldTab, why: Error) -> Result<Return> {
        self.end_loan(tab, why).await;
        self.move_back(tab.id).await
    }

    pub(in crate::session) async fn give_all_back(&self, why: &Error) -> Result<Vec<Return>> {
        self.end_all_loans(why).await;
        let mut returns = Vec::new();
        for id in self.loans.owed_tabs() {
            returns.push(self.move_back(id).await?);
        }
        Ok(returns)
    }

    pub(super) async fn return_when_due(self: Arc<Self>, tab: Arc<HeldTab>, until_ms: u64) {
        let left = Duration::from_millis(until_ms.saturating_sub(unix_ms()));
        let still_held = tokio::time::timeout(left, tab.gone()).await.is_err();
        if still_held && self.loans.apply(tab.id, Event::Expired { at_ms: until_ms }) {
            let why = Code::TabNotOwned.because(format!("the lease of tab {} ran out, and it went back", tab.id));
            self.release(&tab, why).await;
            // After a failure the tab is still owed, and the next `tab return` or stop reports that.
            let _ = self.move_back(tab.id).await;
        }
    }

    pub(super) async fn end_all_loans(&self, why: &Error) {
        let tabs = self.tabs();
        futures_util::future::join_all(tabs.iter().map(|tab| self.end_loan(tab, why.clone()))).await;
    }

    /// Does nothing to a tab that is not on loan.
    async fn end_loan(&self, tab: &HeldTab, why: Error) {
        if self.loans.apply(tab.id, Event::Returned { at_ms: unix_ms() }) {
            self.release(tab, why).await;
        }
    }

    /// A tab that cannot be moved is still owed afterwards.
    pub(super) async fn move_owed_tabs_back(&self) {
        for id in self.loans.owed_tabs() {
            let _ = self.move_back(id).await;
        }
    }

    /// For a tab whose browsing context has gone, and which nothing waits for.
    pub(in crate::session) async fn move_lost_tab_back(&self, loan: &Loan) {
        let _one_at_a_time = self.consent.moving.lock().await;
        let _ = self.host.extension.call(&GiveBack(loan)).await;
    }

    async fn move_back(&self, id: TabId) -> Result<Return> {
        let _one_at_a_time = self.consent.moving.lock().await;
        let State::Owed { terms, since_ms, .. } = self.loans.of_tab(id).state().clone() else {
            // The lease ran out at the same moment, and its timer has moved the tab.
            return Ok(Return { tab_id: id, returned: Returned::InPlace });
        };
        let may_stay = terms.loan.moved_to.is_none() || unix_ms() > since_ms + EXTENSION_TIMEOUT_MS;
        let moved = match self.host.extension.call(&GiveBack(&terms.loan)).await {
            // With no extension nothing can ever move it, and the session must not be kept open for good.
            Err(error) if error.code == Code::CannotAsk && may_stay => Ok(Returned::InPlace),
            moved => moved,
        };
        if moved.is_ok() {
            self.journal.forget_loan(&terms.loan);
        }
        self.loans.apply(id, if moved.is_ok() { Event::MovedBack } else { Event::MoveFailed });
        self.host.roster.changed();
        let failed =
            |error: Error| Code::ReturnFailed.because(format!("tab {id} could not be moved back: {}", error.message));
        Ok(Return { tab_id: id, returned: moved.map_err(failed)? })
    }
}
