//! A sign-in is lent, like a tab: a session carries the person's cookies only to the sites that they have lent it.

mod access;
mod asking;
mod lookup;
mod site;

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::sync::watch;

pub(super) use asking::ANSWER_TIMEOUT;
pub use site::Site;

use super::loans::{Found, Rules, SiteLoan, Use, Verdict};
use super::{HeldTab, Session, TabId};
use crate::error::{Code, Error, Result};
use crate::extension::messages::Access;
use crate::util::{Locked, unix_ms};

#[derive(Default)]
pub(super) struct SignIns {
    profile: tokio::sync::Mutex<lookup::Seen>,
    /// The navigations that wait for an answer. One that has not been sent yet has no tab.
    waiting: watch::Sender<Vec<(Option<TabId>, Site)>>,
}

/// Where a session stands with a site, as the agent is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Lent,
    AskEachAction,
    LookOnly,
    NoLoanNeeded,
    SignedOut,
    NotLent,
    Denied,
}

impl From<Verdict> for Standing {
    fn from(verdict: Verdict) -> Standing {
        match verdict {
            Verdict::Lent(Access::Full) => Standing::Lent,
            Verdict::Lent(Access::Confirm) => Standing::AskEachAction,
            Verdict::Lent(Access::Look) => Standing::LookOnly,
            Verdict::Free => Standing::NoLoanNeeded,
            Verdict::SignedOut => Standing::SignedOut,
            Verdict::LookUp | Verdict::Ask | Verdict::TakenBack => Standing::NotLent,
            Verdict::Denied | Verdict::Never => Standing::Denied,
        }
    }
}

impl Session {
    fn loan(&self, site: &Site) -> SiteLoan {
        self.loans.sites.locked().get(site).cloned().unwrap_or_default()
    }

    fn change_loan(&self, site: &Site, change: impl FnOnce(&mut SiteLoan)) {
        let shown_in_popup = |it: &SiteLoan| (it.found == Found::Something, it.loan.state().clone());
        let mut loans = self.loans.sites.locked();
        let loan = loans.entry(site.clone()).or_default();
        let before = shown_in_popup(loan);
        change(loan);
        if shown_in_popup(loan) != before {
            self.host.roster.changed();
        }
    }

    /// Whether any site could need a loan in this session.
    fn asks_about_sign_ins(&self) -> bool {
        let settings = self.host.settings();
        settings.ask_before_new_site || (settings.ask_before_sign_in && !self.host.launched)
    }

    fn rules(&self, tab: Option<&HeldTab>, site: &Site) -> Rules {
        let settings = self.host.settings();
        let is_agents_own = site.is_loopback() && self.policy.principal.is_local() && !settings.ask_before_new_site;
        Rules {
            denied: settings.denied_until.get(site.as_str()).is_some_and(|&until| until > unix_ms()),
            remembered: settings.sign_ins.get(site.as_str()).copied(),
            tab_is_lent: tab.and_then(HeldTab::lease).is_some_and(|lease| lease.site == *site),
            exempt: is_agents_own || !self.asks_about_sign_ins(),
        }
    }

    /// Decides from what is known, without searching the profile. No `tab` means any signed-in tab of the session's own.
    fn verdict(&self, tab: Option<&HeldTab>, site: &Site, purpose: Use) -> Verdict {
        match tab.map_or(self.policy.signed_out, |tab| tab.signed_out) {
            true => Verdict::Free,
            false => self.loan(site).verdict(self.rules(tab, site), purpose),
        }
    }

    fn permit(&self, site: &Site, verdict: Verdict) -> Result<Access> {
        let not_lent = |why: String| {
            Code::SiteNotLent.because(why).with_hint(format!(
                "Ask with `tabvalet site borrow {site} --reason …`, then reload; or use `tabvalet tab create --signed-out`."
            ))
        };
        let refusal = match verdict {
            Verdict::Free => return Ok(Access::Full),
            Verdict::Lent(access) => return Ok(access),
            Verdict::LookUp | Verdict::Ask => not_lent(format!("the person has not lent {site}")),
            Verdict::TakenBack => not_lent(format!("the person took {site} back")),
            Verdict::SignedOut => {
                Code::SignInWithheld.because(format!("{site} may be used only without the person's sign-in"))
            }
            Verdict::Denied => Code::OriginDenied.because(self.describe_denial(site)),
            Verdict::Never => Code::OriginDenied.because(format!("the person never lends {site}")),
        };
        Err(refusal.with_detail("site", site))
    }

    fn describe_denial(&self, site: &Site) -> String {
        let until = self.host.settings().denied_until.get(site.as_str()).copied().unwrap_or_default();
        let left = Duration::from_secs(until.saturating_sub(unix_ms()).div_ceil(60_000) * 60);
        format!("the person has denied {site} to every session, for another {}", humantime::format_duration(left))
    }

    /// Refuses a request for a site, or for one of its tabs, that the person has said no to.
    pub(super) fn permit_asking_for(&self, site: &Site) -> Result<()> {
        let verdict = SiteLoan::default().verdict(self.rules(None, site), Use::Visit);
        match (verdict, self.permit(site, verdict)) {
            (Verdict::Denied | Verdict::Never, Err(refusal)) => Err(denied(site, refusal.message)),
            _ => Ok(()),
        }
    }

    /// Whether the person has lent the site itself, as opposed to one tab of it or nothing that needs a loan.
    pub(super) fn has_been_lent(&self, site: &Site) -> bool {
        matches!(self.verdict(None, site, Use::Visit), Verdict::Lent(_))
    }

    /// The sites that the session has met and that need a loan.
    pub fn sites(&self) -> Vec<(Site, Standing)> {
        let standing = |site: Site| (site.clone(), Standing::from(self.verdict(None, &site, Use::Visit)));
        let sites = self.sites_with_sign_ins().into_iter().map(standing);
        sites.filter(|(_, standing)| *standing != Standing::NoLoanNeeded).collect()
    }

    fn sites_with_sign_ins(&self) -> Vec<Site> {
        let loans = self.loans.sites.locked();
        let met = loans.iter().filter(|(_, loan)| loan.found == Found::Something);
        met.map(|(site, _)| site.clone()).collect()
    }

    pub(super) fn lent_sites(&self) -> Vec<(Site, Access)> {
        let lent = |site: Site| match self.verdict(None, &site, Use::Visit) {
            Verdict::Lent(access) => Some((site, access)),
            _ => None,
        };
        self.sites_with_sign_ins().into_iter().filter_map(lent).collect()
    }

    pub async fn return_site(self: &Arc<Self>, site: &Site) -> Result<()> {
        if !self.lent_sites().iter().any(|(lent, _)| lent == site) {
            return Err(Code::SiteNotLent
                .because(format!("this session does not hold {site}"))
                .with_hint("`tabvalet site list` shows the sites that it holds."));
        }
        self.change_loan(site, |loan| loan.give_back(unix_ms()));
        super::policy::guard_all(self).await;
        Ok(())
    }

    pub(super) async fn return_all_sites(self: &Arc<Self>) {
        self.lent_sites().iter().for_each(|(site, _)| self.change_loan(site, |loan| loan.give_back(unix_ms())));
        super::policy::guard_all(self).await;
    }

    pub(super) async fn take_site_back(self: Arc<Self>, site: Site) {
        self.change_loan(&site, SiteLoan::take_back);
        super::policy::guard_all(&self).await;
    }

    /// Whether a site could be refused to this tab for want of a loan.
    pub(super) fn guards_sign_ins_in(&self, tab: &HeldTab) -> bool {
        let settings = self.host.settings();
        let has_answers =
            !settings.sign_ins.is_empty() || settings.denied_until.values().any(|&until| until > unix_ms());
        // In a tab that is lent to be read, every request is the person's doing.
        !tab.signed_out && !tab.is_lent_to_read() && (self.asks_about_sign_ins() || has_answers)
    }
}

fn denied(site: &Site, why: String) -> Error {
    Code::ConsentDenied.because(why).with_detail("site", site)
}
