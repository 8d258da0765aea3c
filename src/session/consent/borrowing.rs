//! Borrowing a tab of the person's: asking, proving which tab it is, and taking hold of it for the length of a lease.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use url::Url;

use super::PersonsTab;
use super::roster::Claim;
use crate::bidi::trace;
use crate::error::{Code, Context, Error, Result};
use crate::extension::messages::{Lend, Loan, PrepareLoan, TabRequest};
use crate::extension::{Answer, Decision, Question};
use crate::session::loans::{Event, Lease};
use crate::session::tabs::MAX_TABS;
use crate::session::{HeldTab, Holding, Session, Site, TabId, Turn, policy};
use crate::util::unix_ms;

/// Which tab the agent asks for. Unless it names one, the person picks it.
#[derive(Debug, Clone)]
pub enum Wanted {
    Tab(TabId),
    OnSite(Site),
    Any,
}

/// What the agent asks for.
pub struct Terms {
    pub reason: String,
    pub length: Duration,
    pub read_only: bool,
}

impl Terms {
    /// `site` is what a Deny would keep every session off.
    fn request(&self, site: Option<&Site>) -> TabRequest {
        let (sites, lease_ms) = (Vec::from_iter(site.map(Site::to_string)), self.length.as_millis() as u64);
        TabRequest { sites, reason: self.reason.clone(), lease_ms, read_only: self.read_only }
    }
}

impl Turn {
    /// Asks for a tab, or for more time with one that is borrowed already.
    ///
    /// It becomes the current tab, unless the agent went on with other work meanwhile, whose commands would land in it.
    pub async fn borrow(&self, wanted: Wanted, mut terms: Terms) -> Result<Arc<HeldTab>> {
        let session = &self.session;
        if session.loans.denied_a_tab.load(Ordering::Relaxed) {
            return Err(
                Code::ConsentDenied.because("the person has denied this session a loan, so it may not ask again")
            );
        }
        session.refuse_if_paused()?;
        // A tab that has just been returned can be lent again only from its own place.
        session.move_owed_tabs_back().await;
        let other_work = || (session.current_tab_id(), session.consent.visits.load(Ordering::Relaxed));
        let work_before = other_work();
        terms.read_only |= session.policy.read_only;
        let tab = match wanted {
            Wanted::Tab(id) => self.borrow_named(id, &terms).await?,
            Wanted::OnSite(site) => self.borrow_picked(Some(site), &terms).await?,
            Wanted::Any => self.borrow_picked(None, &terms).await?,
        };
        self.call.effect.committed();
        if other_work() == work_before {
            session.make_current(tab.id);
        }
        Ok(tab)
    }

    async fn borrow_named(&self, id: TabId, terms: &Terms) -> Result<Arc<HeldTab>> {
        let session = &self.session;
        let is_in_sight = |(holder, _): &(Arc<Session>, _)| session.policy.principal.sees(&holder.policy.principal);
        match session.host.roster.holder(|tab| tab.id == id).filter(is_in_sight) {
            None => self.borrow_anew(id, terms).await,
            Some((holder, tab)) if Arc::ptr_eq(&holder, session) => self.renew(tab, terms).await,
            Some(_) => Err(Code::TabInUse.because(format!("another session holds tab {id}"))),
        }
    }

    async fn borrow_picked(&self, site: Option<Site>, terms: &Terms) -> Result<Arc<HeldTab>> {
        let session = &self.session;
        site.iter().try_for_each(|site| session.permit_asking_for(site))?;
        let mut offered = session.persons_tabs().await?;
        offered.retain(|tab| site.as_ref().is_none_or(|site| *site == tab.site));
        offered.retain(|tab| session.permit_asking_for(&tab.site).is_ok());
        if offered.is_empty() {
            let place = site.map(|site| format!(" on {site}")).unwrap_or_default();
            return Err(Code::NoSuchTab
                .because(format!("the person has no tab{place} that can be borrowed"))
                .with_hint("Open the page in a tab of your own with `tabvalet navigate URL`."));
        }
        session.require_room_for_tab()?;
        let tabs = offered.iter().map(|tab| tab.number).collect();
        let granted = self.ask_for_loan(Question::Pick { tabs, request: terms.request(site.as_ref()) }, terms).await?;
        let picked = offered.into_iter().find(|tab| Some(tab.number) == granted.tab).ok_or_else(changed)?;
        self.take(session.claim(&picked)?, picked, granted, terms.length).await
    }

    async fn borrow_anew(&self, id: TabId, terms: &Terms) -> Result<Arc<HeldTab>> {
        let session = &self.session;
        let wanted = session.persons_tabs().await?.into_iter().find(|tab| tab.id == id).ok_or_else(|| {
            Code::NoSuchTab
                .because(format!("the person has no tab {id} that can be borrowed"))
                .with_hint("`tabvalet tab list --scope user` shows those that can.")
        })?;
        session.permit_asking_for(&wanted.site)?;
        session.require_room_for_tab()?;
        let claim = session.claim(&wanted)?;
        let question =
            Question::Borrow { tab: wanted.number, renewal: false, request: terms.request(Some(&wanted.site)) };
        let granted = self.ask_for_loan(question, terms).await?;
        self.take(claim, wanted, granted, terms.length).await
    }

    async fn take(
        &self,
        claim: Claim,
        wanted: PersonsTab,
        granted: Decision,
        length: Duration,
    ) -> Result<Arc<HeldTab>> {
        let session = self.session.clone();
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
        // A renewal asks only for more time, so a read-only loan stays read-only.
        let terms = Terms { read_only: terms.read_only || lease.read_only, reason: terms.reason.clone(), ..*terms };
        let question = Question::Borrow { tab: lease.loan.seat.tab, renewal: true, request: terms.request(None) };
        let granted = self.ask_for_loan(question, &terms).await?;
        let loan = Loan { until_ms: end_of(terms.length), ..lease.loan };
        let renewed = Lease { loan: loan.clone(), read_only: granted.read_only, site: lease.site };
        if !self.session.loans.apply(tab.id, Event::Renewed(renewed)) {
            return Err(Code::TabNotOwned.because(format!("tab {} went back while the person was being asked", tab.id)));
        }
        self.call.effect.dispatching();
        self.session.start_lease(&tab, &loan).await?;
        Ok(tab)
    }

    /// Fails unless the person allows the loan.
    async fn ask_for_loan(&self, question: Question, terms: &Terms) -> Result<Decision> {
        if self.session.host.settings().confirm_borrows || matches!(question, Question::Pick { .. }) {
            self.call.waiting_for_person("The person has been asked in the browser to lend the tab.");
        }
        let reply = self.session.ask(&question, self.call.remaining()).await?;
        match reply.answer {
            Answer::Yes => Ok(Decision { read_only: reply.read_only || terms.read_only, ..reply }),
            Answer::No | Answer::Disabled => Err(self.session.deny().await),
            Answer::Muted => Err(self.session.too_many_questions()),
            Answer::TabChanged => Err(changed()),
            Answer::TimedOut => Err(Code::ConsentTimedOut
                .because(format!("no one answered within {}", humantime::format_duration(self.call.timeout)))),
        }
    }
}

impl Session {
    async fn deny(self: &Arc<Self>) -> Error {
        self.loans.denied_a_tab.store(true, Ordering::Relaxed);
        policy::guard_all(self).await;
        Code::ConsentDenied.because("the person denied the loan")
    }

    fn require_room_for_tab(&self) -> Result<()> {
        match self.tabs().len() < MAX_TABS {
            true => Ok(()),
            false => Err(Code::LimitExceeded.because(format!("a session holds at most {MAX_TABS} tabs"))),
        }
    }

    async fn take_on_loan(
        self: &Arc<Self>,
        wanted: &PersonsTab,
        granted: &Decision,
        length: Duration,
    ) -> Result<Arc<HeldTab>> {
        let (extension, browser) = (&self.host.extension, &self.host.browser);
        let _no_capture = self.host.roster.loans_in_the_making.read().await;
        let prepared = extension.call(&PrepareLoan { tab: wanted.number }).await?;
        if !Url::parse(&prepared.url).is_ok_and(|url| url.origin() == wanted.origin) {
            return Err(changed());
        }
        let context = extension.context_of(browser, wanted.number).await?;
        if self.host.roster.holder(|tab| tab.context == context).is_some() {
            return Err(Code::TabInUse.because(format!("a session holds tab {}", wanted.id)));
        }
        let moved_to = self.consent.window.get().copied().filter(|_| !granted.in_place && !prepared.must_stay);
        let loan = Loan { seat: prepared.seat, moved_to, until_ms: end_of(length) };
        let lease = Lease { loan: loan.clone(), read_only: granted.read_only, site: wanted.site.clone() };

        let _no_wind_down = self.journal.before_loan(self, &context, &loan).await?;
        self.loans.apply(wanted.id, Event::Granted(lease));
        let tab = self.hold(wanted.id, context, Holding::Borrowed);
        self.identify(&tab, wanted.number);
        let taking = async {
            self.start_lease(&tab, &loan).await?;
            browser.admit(&tab.context).await?;
            self.set_up(&tab).await?;
            self.install_library(&tab).await;
            Ok::<_, Error>(())
        };
        if let Err(error) = taking.await {
            self.give_back(&tab, error.clone()).await?;
            return Err(error);
        }
        // If the loan ended during the set-up, a part of that came after the release, and must be undone too.
        if let Err(ended) = self.held(Some(tab.id)) {
            self.release(&tab, ended.clone()).await;
            return Err(ended);
        }
        Ok(tab)
    }

    /// Has the extension move and mark the tab, and sets the timer that ends the loan.
    async fn start_lease(self: &Arc<Self>, tab: &Arc<HeldTab>, loan: &Loan) -> Result<()> {
        self.host.roster.changed();
        tokio::spawn(self.clone().return_when_due(tab.clone(), loan.until_ms));
        let _in_order = self.consent.moving.lock().await;
        // A loan that has ended meanwhile has had its move back, so nothing would undo this move.
        if tab.lease().is_some() {
            self.host.extension.call(&Lend(loan)).await?;
        }
        Ok(())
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
