//! Borrowing a tab of the person's: asking, proving which tab it is, and taking hold of it for the length of a lease.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use url::Url;

use super::PersonsTab;
use crate::bidi::trace;
use crate::error::{Code, Context, Error, Result};
use crate::extension::messages::{Lend, Loan, PrepareLoan};
use crate::extension::{Answer, Question, Reply, TabNumber};
use crate::session::holding::MAX_TABS;
use crate::session::{HeldTab, Holding, Session, TabId, Turn, policy};
use crate::util::{Locked, unix_ms};

/// What the agent asks for.
pub struct Terms {
    pub reason: String,
    pub length: Duration,
    pub read_only: bool,
}

/// What the person granted.
#[derive(Debug, Clone)]
pub struct Lease {
    pub loan: Loan,
    pub read_only: bool,
}

impl Turn {
    /// Asks for a tab, or for more time with one that is borrowed already.
    ///
    /// It becomes the current tab, unless the agent went on with other work meanwhile, whose commands would land in it.
    pub async fn borrow(&self, id: TabId, mut terms: Terms) -> Result<Arc<HeldTab>> {
        let session = &self.session;
        if session.standing.denial.locked().is_some() {
            return Err(
                Code::ConsentDenied.because("the person has denied this session a loan, so it may not ask again")
            );
        }
        session.refuse_if_paused()?;
        let other_work = || (session.current_tab_id(), session.standing.visits.load(Ordering::Relaxed));
        let work_before = other_work();
        terms.read_only |= session.policy.read_only;
        let is_in_sight = |(holder, _): &(Arc<Session>, _)| session.policy.principal.sees(&holder.policy.principal);
        let tab = match session.host.roster.holder(|tab| tab.id == id).filter(is_in_sight) {
            None => self.borrow_anew(id, &terms).await?,
            Some((holder, tab)) if Arc::ptr_eq(&holder, session) => self.renew(tab, &terms).await?,
            Some(_) => return Err(Code::TabInUse.because(format!("another session holds tab {id}"))),
        };
        self.call.effect.committed();
        if other_work() == work_before {
            session.make_current(id);
        }
        Ok(tab)
    }

    async fn borrow_anew(&self, id: TabId, terms: &Terms) -> Result<Arc<HeldTab>> {
        let session = self.session.clone();
        let wanted = session.persons_tabs().await?.into_iter().find(|tab| tab.id == id).ok_or_else(|| {
            Code::NoSuchTab
                .because(format!("the person has no tab {id} that can be borrowed"))
                .with_hint("`tabvalet tab list --scope user` shows those that can.")
        })?;
        if session.tabs().len() >= MAX_TABS {
            return Err(Code::LimitExceeded.because(format!("a session holds at most {MAX_TABS} tabs")));
        }
        let claim = session.claim(&wanted)?;
        let granted = self.ask_for_loan(wanted.number, terms, Some(&wanted)).await?;
        let length = terms.length;
        self.call.effect.dispatching();
        // In a task of its own, because a tab whose move was abandoned would be no one's to return.
        let lending = trace::recording(trace::current(), async move {
            let _claim = claim;
            session.take_on_loan(&wanted, &granted, length).await
        });
        let lent = tokio::spawn(lending).await.or_code(Code::Internal, "making the loan")?;
        lent.inspect_err(|error| {
            if error.code != Code::ReturnFailed {
                self.call.effect.came_to_nothing();
            }
        })
    }

    async fn renew(&self, tab: Arc<HeldTab>, terms: &Terms) -> Result<Arc<HeldTab>> {
        let own = || Code::InvalidArgument.because(format!("tab {} is this session's own", tab.id));
        let lease = tab.lease().ok_or_else(own)?;
        // Being asked about the time is not being asked about the rest.
        let terms = Terms { read_only: terms.read_only || lease.read_only, reason: terms.reason.clone(), ..*terms };
        let granted = self.ask_for_loan(lease.loan.seat.tab, &terms, None).await?;
        self.session.held(Some(tab.id))?;
        let loan = Loan { until_ms: end_of(terms.length), ..lease.loan };
        self.call.effect.dispatching();
        self.session.grant(&tab, Lease { loan, read_only: granted.read_only }).await?;
        Ok(tab)
    }

    /// `anew` is absent for a renewal. Only Allow returns.
    async fn ask_for_loan(&self, tab: TabNumber, terms: &Terms, anew: Option<&PersonsTab>) -> Result<Reply> {
        let (reason, lease_ms, read_only) = (terms.reason.clone(), terms.length.as_millis() as u64, terms.read_only);
        let question = Question::Borrow { tab, reason, lease_ms, renewal: anew.is_none(), read_only };
        if self.session.host.settings().confirm_borrows {
            self.call.waiting_for_person("The person has been asked in the browser to lend the tab.");
        }
        let reply = self.session.ask(&question, self.call.remaining()).await?;
        match reply.answer {
            Answer::Yes => Ok(Reply { read_only: reply.read_only || read_only, ..reply }),
            Answer::No | Answer::Disabled => Err(self.session.deny(anew).await),
            Answer::TabChanged => Err(changed()),
            Answer::TimedOut => Err(Code::ConsentTimedOut
                .because(format!("no one answered within {}", humantime::format_duration(self.call.timeout)))),
        }
    }
}

impl Session {
    async fn deny(self: &Arc<Self>, tab: Option<&PersonsTab>) -> Error {
        self.standing.denial.locked().get_or_insert_default().origins.extend(tab.map(|tab| tab.origin.clone()));
        for tab in self.tabs() {
            // A page that gets there all the same is still refused at the gate.
            let _ = policy::guard(self, &tab).await;
        }
        Code::ConsentDenied.because("the person denied the loan")
    }

    async fn take_on_loan(
        self: &Arc<Self>,
        wanted: &PersonsTab,
        granted: &Reply,
        length: Duration,
    ) -> Result<Arc<HeldTab>> {
        let (extension, browser) = (&self.host.extension, &self.host.browser);
        let prepared = extension.call(&PrepareLoan { tab: wanted.number }).await?;
        if !Url::parse(&prepared.url).is_ok_and(|url| url.origin() == wanted.origin) {
            return Err(changed());
        }
        let context = extension.context_of(browser, wanted.number).await?;
        if self.host.roster.holder(|tab| tab.context == context).is_some() {
            return Err(Code::TabInUse.because(format!("a session holds tab {}", wanted.id)));
        }
        let moved_to = self.standing.window.get().copied().filter(|_| !granted.in_place && !prepared.must_stay);
        let lease = Lease {
            loan: Loan { seat: prepared.seat, moved_to, until_ms: end_of(length) },
            read_only: granted.read_only,
        };

        let _no_wind_down = self.journal.before_loan(self, &context, &lease.loan).await?;
        let tab = self.hold(wanted.id, context, Holding::Borrowed);
        self.identify(&tab, wanted.number);
        let taking = async {
            self.grant(&tab, lease).await?;
            browser.admit(&tab.context).await?;
            self.equip(&tab).await?;
            self.install_library(&tab).await;
            Ok::<_, Error>(())
        };
        if let Err(error) = taking.await {
            self.give_back(&tab, error.clone()).await?;
            return Err(error);
        }
        // If the loan ended meanwhile, some of the above came after the tab's release.
        if let Err(ended) = self.held(Some(tab.id)) {
            self.release(&tab, ended.clone()).await;
            return Err(ended);
        }
        Ok(tab)
    }

    async fn grant(self: &Arc<Self>, tab: &Arc<HeldTab>, lease: Lease) -> Result<()> {
        *tab.lease.locked() = Some(lease.clone());
        self.host.roster.changed();
        tokio::spawn(self.clone().return_when_due(tab.clone(), lease.loan.until_ms));
        self.host.extension.call(&Lend(&lease.loan)).await.map(drop)
    }

    async fn return_when_due(self: Arc<Self>, tab: Arc<HeldTab>, until_ms: u64) {
        let left = Duration::from_millis(until_ms.saturating_sub(unix_ms()));
        let still_held = tokio::time::timeout(left, tab.gone()).await.is_err();
        if still_held && tab.lease().is_some_and(|lease| lease.loan.until_ms == until_ms) {
            let why = Code::TabNotOwned.because(format!("the lease of tab {} ran out, and it went back", tab.id));
            // A failure is kept for the next `tab return` or stop.
            let _ = self.give_back(&tab, why).await;
        }
    }
}

fn end_of(length: Duration) -> u64 {
    unix_ms() + length.as_millis() as u64
}

fn changed() -> Error {
    Code::NoSuchTab
        .because("the tab was closed or went to another site while the person was being asked")
        .with_hint("`tabvalet tab list --scope user` shows their tabs as they are now.")
}
