//! Asking the person for a sign-in, and waiting for their answer.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::try_join_all;
use url::Url;

use super::lookup::Visit;
use super::{Site, Standing, Use, Verdict, denied};
use crate::error::{Code, Error, Result};
use crate::extension::messages::Choice;
use crate::extension::{Answer, Question};
use crate::session::loans::{Event, Outcome};
use crate::session::{Call, HeldTab, Session, TabId, policy};
use crate::util::Locked;

/// How long a question stays up that no command has set a time for.
pub const ANSWER_TIMEOUT: Duration = Duration::from_secs(120);
const MOST_SITES: usize = 8;

/// Lists a navigation among those that wait, for as long as it lives.
struct Waiting<'a>(&'a Session, (Option<TabId>, Site));

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.sign_ins.waiting.send_modify(|waiting| {
            waiting.iter().position(|entry| *entry == self.1).map(|index| waiting.remove(index));
        });
    }
}

impl Session {
    /// Asks once for all of these sites that need a loan. It fails unless the person allows them, or a signed-out visit.
    pub async fn borrow_sites(self: &Arc<Self>, sites: &[Site], reason: &str, call: &Call) -> Result<Vec<Standing>> {
        if sites.len() > MOST_SITES {
            return Err(Code::LimitExceeded.because(format!("one question names at most {MOST_SITES} sites")));
        }
        self.refuse_if_paused()?;
        let mut wanted = Vec::new();
        for site in sites {
            let url = policy::parse_address(site.as_str())?;
            policy::permit_borrowing(self, site)?;
            self.permit_asking_for(site)?;
            let visit = Visit { url: &url, purpose: Use::Visit, reaches_storage: true, carries_cookies: false };
            if matches!(self.look_up(None, site, visit).await, Verdict::Ask | Verdict::TakenBack)
                && !wanted.contains(site)
            {
                wanted.push(site.clone());
            }
        }
        if !wanted.is_empty() {
            call.waiting_for_person(notice(&wanted));
            try_join_all(self.questions_about(wanted, reason, "", call.remaining())).await?;
        }
        Ok(sites.iter().map(|site| self.verdict(None, site, Use::Visit).into()).collect())
    }

    /// Holds a navigation to a site until the person has answered. `is_sent` if the browser is holding its request.
    pub(super) async fn ask_on_the_way(
        self: &Arc<Self>,
        tab: Option<&HeldTab>,
        site: &Site,
        is_sent: bool,
    ) -> Result<()> {
        let tab = tab.filter(|_| is_sent);
        let entry = (tab.map(|tab| tab.id), site.clone());
        self.sign_ins.waiting.send_modify(|waiting| waiting.push(entry.clone()));
        let _waiting = Waiting(self, entry);
        let from = tab.and_then(|tab| Site::of(&Url::parse(&self.origin_page_of(tab)).ok()?));
        let from = from.as_ref().filter(|from| *from != site).map_or("", Site::as_str);
        try_join_all(self.questions_about(vec![site.clone()], "", from, ANSWER_TIMEOUT)).await.map(drop)
    }

    /// Joins the questions that are up already, and puts one more for the remaining sites.
    fn questions_about(
        self: &Arc<Self>,
        sites: Vec<Site>,
        reason: &str,
        from: &str,
        timeout: Duration,
    ) -> Vec<Outcome> {
        let mut loans = self.loans.sites.locked();
        let is_asked = |site: &Site| loans.get(site).is_some_and(|it| it.loan.question().is_some());
        let new = Vec::from_iter(sites.iter().filter(|site| !is_asked(site)).cloned());
        if !new.is_empty() {
            let names = new.iter().map(Site::to_string).collect();
            let question = Question::SignIn { sites: names, reason: reason.to_owned(), from: from.to_owned() };
            let (session, asked) = (self.clone(), new.clone());
            // A task, because a request that the browser holds needs its answer also if no command waits for it.
            let task = tokio::spawn(async move {
                let outcome = session.ask_for_sites(&asked, &question, timeout).await;
                asked.iter().for_each(|site| session.change_loan(site, |it| _ = it.loan.apply(Event::QuestionClosed)));
                outcome
            });
            let outcome = task.map(|done| done.unwrap_or_else(|_| Err(withdrawn()))).boxed().shared();
            for site in new {
                loans.entry(site).or_default().loan.apply(Event::Asked(outcome.clone()));
            }
        }
        sites.iter().filter_map(|site| loans.get(site)?.loan.question().cloned()).collect()
    }

    async fn ask_for_sites(self: &Arc<Self>, sites: &[Site], question: &Question, timeout: Duration) -> Result<()> {
        self.refuse_if_paused()?;
        let (_not_idle, asker) = (self.queue.ticket()?, self.asker());
        let asking = self.host.extension.ask(&asker, question, timeout);
        let reply = self.ending.run_until_cancelled(asking).await.ok_or_else(withdrawn)??;
        match reply.answer {
            Answer::Yes => {}
            Answer::No => return Err(denied(&sites[0], format!("the person did not lend {}", listed(sites)))),
            Answer::Muted => return Err(self.too_many_questions()),
            _ => {
                let why = format!("the person was asked for {}, and did not answer", listed(sites));
                return Err(Code::ConsentTimedOut.because(why));
            }
        }
        let choice = reply.choice.unwrap_or(Choice::Session);
        sites.iter().for_each(|site| self.change_loan(site, |loan| loan.answer(choice)));
        self.host.roster.changed();
        policy::guard_all(self).await;
        Ok(())
    }

    /// Whether a navigation of the tab is held. The browser might answer no command on that tab meanwhile.
    pub(in crate::session) fn awaits_answer(&self, tab: &HeldTab) -> bool {
        self.sign_ins.waiting.borrow().iter().any(|(id, _)| *id == Some(tab.id))
    }

    /// Returns once no navigation of the tab waits for the person.
    pub async fn answer_for(&self, tab: &HeldTab) {
        let _ = self.sign_ins.waiting.subscribe().wait_for(|all| all.iter().all(|(id, _)| *id != Some(tab.id))).await;
    }

    /// Returns as soon as a navigation of the tab is held, with the refusal for a command on the tab.
    pub(in crate::session) async fn refusal_while_asking(&self, tab: &HeldTab) -> Error {
        let mut waiting = self.sign_ins.waiting.subscribe();
        loop {
            if let Some((_, site)) = waiting.borrow_and_update().iter().find(|(id, _)| *id == Some(tab.id)) {
                return Code::ConsentPending
                    .because(format!("tab {} is on its way to {site}, and the person has yet to answer", tab.id))
                    .with_hint(format!("Wait for their answer with `tabvalet site borrow {site} --reason …`."));
            }
            // The sender is the session's, so this cannot fail.
            let _ = waiting.changed().await;
        }
    }

    /// Never returns. While a navigation waits for the person, it stops the command's clock and tells its caller.
    pub async fn stop_clock_while_asking<T>(&self, call: &Call) -> T {
        let mut waiting = self.sign_ins.waiting.subscribe();
        let first_site = |waiting: &[(Option<TabId>, Site)]| waiting[0].1.clone();
        while let Ok(site) = waiting.wait_for(|waiting| !waiting.is_empty()).await.map(|it| first_site(&it)) {
            call.await_person(notice(&[site]), waiting.wait_for(Vec::is_empty).map(drop)).await;
        }
        std::future::pending().await
    }
}

fn listed(sites: &[Site]) -> String {
    Vec::from_iter(sites.iter().map(Site::as_str)).join(", ")
}

fn notice(sites: &[Site]) -> String {
    format!("The person has been asked in the browser to lend their sign-in to {}.", listed(sites))
}

fn withdrawn() -> Error {
    Code::SessionEnded.because("the session ended before the person answered")
}
