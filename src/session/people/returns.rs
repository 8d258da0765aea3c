//! Giving borrowed tabs back. The agent's access ends first, whatever becomes of the move.

use std::fmt;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::extension::messages::{GiveBack, Loan, Returned};
use crate::session::{HeldTab, Session, TabId, Turn};
use crate::util::Locked;

/// How long a missing extension has to come back, before a tab is left where it is.
const PATIENCE: Duration = Duration::from_secs(120);

/// A tab that the agent no longer holds, and that has yet to be moved back.
pub(super) struct Owed {
    id: TabId,
    loan: Loan,
    since: Instant,
}

#[derive(Debug, Clone, Serialize)]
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
        let owed =
            session.standing.owed.lock().await.iter().map(|owed| owed.id).find(|&id| self.intent.tab == Some(id));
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
            session.reseat(id).await
        }));
        let returned =
            returning.await.map_err(|error| Code::Internal.because(format!("returning a tab: {error}")))??;
        self.call.effect.committed();
        Ok(returned)
    }
}

impl Session {
    /// Commands on the tab fail with `why`.
    pub(super) async fn give_back(&self, tab: &HeldTab, why: Error) -> Result<Return> {
        self.end_loan(tab, why).await;
        self.reseat(tab.id).await
    }

    /// The newest first, so that each finds the neighbours that it had.
    pub(in crate::session) async fn give_all_back(&self, why: &Error) -> Result<Vec<Return>> {
        self.end_all_loans(why).await;
        let mut returns = Vec::new();
        for id in self.owed_tabs().await {
            returns.push(self.reseat(id).await?);
        }
        Ok(returns)
    }

    pub(super) async fn end_all_loans(&self, why: &Error) {
        let borrowed: Vec<_> = self.tabs().into_iter().rev().filter(|tab| tab.lease().is_some()).collect();
        futures_util::future::join_all(borrowed.iter().map(|tab| self.end_loan(tab, why.clone()))).await;
    }

    pub(super) async fn owed_tabs(&self) -> Vec<TabId> {
        self.standing.owed.lock().await.iter().map(|owed| owed.id).collect()
    }

    async fn end_loan(&self, tab: &HeldTab, why: Error) {
        let mut owed = self.standing.owed.lock().await;
        let Some(lease) = tab.lease.locked().take() else { return };
        owed.push(Owed { id: tab.id, loan: lease.loan, since: Instant::now() });
        drop(owed);
        self.release(tab, why).await;
    }

    pub(super) async fn reseat(&self, id: TabId) -> Result<Return> {
        let mut all_owed = self.standing.owed.lock().await;
        let Some(owed) = all_owed.iter().find(|owed| owed.id == id) else {
            // The lease ran out at the same moment.
            return Ok(Return { tab_id: id, returned: Returned::InPlace });
        };
        let may_stay = owed.loan.moved_to.is_none() || owed.since.elapsed() > PATIENCE;
        let returned = match self.host.extension.call(&GiveBack(&owed.loan)).await {
            Ok(returned) => returned,
            // With no extension nothing can ever move it, and the session must not be kept open for good.
            Err(error) if error.code == Code::CannotAsk && may_stay => Returned::InPlace,
            Err(error) => {
                self.set_trouble(Some("A tab that you lent could not be moved back. The agent has no access to it."));
                return Err(Code::ReturnFailed.because(format!("tab {id} could not be moved back: {}", error.message)));
            }
        };
        all_owed.retain(|owed| owed.id != id);
        if all_owed.is_empty() {
            self.set_trouble(None);
        }
        Ok(Return { tab_id: id, returned })
    }

    fn set_trouble(&self, trouble: Option<&str>) {
        *self.standing.trouble.locked() = trouble.map(String::from);
        self.host.roster.changed();
    }
}
