//! What a request, a read and an action need of a site's loan.

use std::sync::Arc;

use url::Url;

use super::lookup::Visit;
use super::{Site, Use, Verdict};
use crate::bidi::ContextId;
use crate::browser::workarounds::requests::{HeldRequest, Purpose};
use crate::error::{Code, Result};
use crate::extension::messages::Access;
use crate::session::{Class, HeldTab, Holding, Session, Tab, policy};

impl Session {
    /// Asks the person if need be, before the agent sends a tab to this address.
    pub(in crate::session) async fn permit_going_to(self: &Arc<Self>, tab: Option<&HeldTab>, url: &Url) -> Result<()> {
        let Some(site) = Site::of(url) else { return Ok(()) };
        let visit = Visit { url, purpose: Use::Visit, reaches_storage: true, carries_cookies: false };
        if self.look_up(tab, &site, visit).await == Verdict::Ask {
            self.ask_on_the_way(tab, &site, false).await?;
        }
        self.permit(&site, self.verdict(tab, &site, Use::Visit)).map(drop)
    }

    /// Only a tab's own navigation raises a question: a page may embed any number of sites. Their requests go ahead
    /// unless they carry cookies.
    pub(in crate::session) async fn permit_sending(
        self: &Arc<Self>,
        tab: &HeldTab,
        url: &Url,
        request: &HeldRequest,
    ) -> Result<()> {
        let Some(site) = Site::of(url).filter(|_| self.guards_sign_ins_in(tab)) else { return Ok(()) };
        let is_from_itself = Site::at(&self.origin_page_of(tab)).as_ref() == Some(&site);
        let (purpose, reaches_storage) = match request.purpose {
            Purpose::Tab => (Use::Visit, true),
            Purpose::Frame => (Use::Visit, is_from_itself),
            Purpose::Resource => (Use::Resource, false),
        };
        let visit = Visit { url, purpose, reaches_storage, carries_cookies: request.has_cookies };
        if self.look_up(Some(tab), &site, visit).await == Verdict::Ask && request.purpose == Purpose::Tab {
            self.ask_on_the_way(Some(tab), &site, true).await?;
        }
        if request.purpose != Purpose::Tab && !request.has_cookies {
            return Ok(());
        }
        let access = self.permit(&site, self.verdict(Some(tab), &site, purpose))?;
        // A form or a script on another site could otherwise act there.
        match access == Access::Look && !is_from_itself && !matches!(request.method.as_str(), "GET" | "HEAD") {
            true => Err(look_only(&site)),
            false => Ok(()),
        }
    }

    /// The address that gives a tab's page its origin: a blank popup has its opener's.
    pub(in crate::session) fn origin_page_of(&self, tab: &HeldTab) -> String {
        let is_opener = |other: &Arc<HeldTab>| tab.holding == Holding::Popup { opener: other.id };
        match self.tabs().into_iter().find(is_opener) {
            Some(opener) if tab.url() == "about:blank" => self.origin_page_of(&opener),
            _ => tab.url(),
        }
    }

    /// Refuses a page that is shown in a tab without a loan of its site. It never asks.
    pub(in crate::session) async fn permit_showing(&self, tab: &HeldTab, url: &Url) -> Result<()> {
        let Some(site) = Site::of(url) else { return Ok(()) };
        let mut verdict = self.verdict(Some(tab), &site, Use::Visit);
        // It came without a request: it was in the tab before the loan, or in a cache.
        if matches!(verdict, Verdict::LookUp | Verdict::Lent(_)) {
            let reaches_storage = Site::at(&tab.url()).as_ref() == Some(&site);
            let visit = Visit { url, purpose: Use::Visit, reaches_storage, carries_cookies: false };
            verdict = self.look_up(Some(tab), &site, visit).await;
        }
        self.permit(&site, verdict).map(drop)
    }

    /// Whether a route may change this request. That is as good as a script, so no site in it may be lent on lesser terms.
    pub(in crate::session) fn may_tamper_with(&self, tab: &HeldTab, url: &Url, purpose: Purpose) -> bool {
        let verdict_on = |site: Site| self.verdict(Some(tab), &site, Use::Visit);
        let is_open = |site| matches!(verdict_on(site), Verdict::Free | Verdict::Lent(Access::Full));
        let is_limited = |site| matches!(verdict_on(site), Verdict::Lent(Access::Look | Access::Confirm));
        let frames = Vec::from_iter(tab.page.borrow().frames.values().filter_map(|frame| Site::at(&frame.url)));
        match purpose {
            Purpose::Tab => Site::of(url).is_none_or(is_open),
            _ if frames.into_iter().any(is_limited) || !Site::at(&self.origin_page_of(tab)).is_none_or(is_open) => {
                false
            }
            Purpose::Frame => Site::of(url).is_none_or(is_open),
            Purpose::Resource => true,
        }
    }

    pub(in crate::session) fn may_tell_of(&self, tab: &HeldTab, address: &str) -> bool {
        let is_open = |site: Site| self.permit(&site, self.verdict(Some(tab), &site, Use::Visit)).is_ok();
        policy::permit_address(self, address).is_ok() && Site::at(address).is_none_or(is_open)
    }
}

impl Tab {
    /// Whether what a page of this tab did at this address may be passed on, though the page may be gone.
    pub fn may_tell_of(&self, address: &str) -> bool {
        self.session().may_tell_of(&self.held, address)
    }

    /// The sites of a frame and of the pages around it that are lent on these terms.
    fn sites_lent_as(&self, frame: &ContextId, access: Access) -> Vec<Site> {
        let sites = self.addresses_around(frame).into_iter().filter_map(|url| Site::of(&url));
        sites
            .filter(|site| self.session().verdict(Some(&self.held), site, Use::Visit) == Verdict::Lent(access))
            .collect()
    }

    /// Those on which the person wants to be asked before each action. Leaving a page is no action on it.
    pub(in crate::session) fn sites_that_ask(&self, frame: &ContextId) -> Vec<Site> {
        match self.turn().intent.class {
            Class::Navigate => Vec::new(),
            _ => self.sites_lent_as(frame, Access::Confirm),
        }
    }

    /// Refuses input or a script in a frame that may only be looked at.
    pub async fn permit_input(&self, frame: &ContextId) -> Result<()> {
        self.permit_reading(frame).await?;
        self.refuse_input_to_captcha(frame)?;
        self.sites_lent_as(frame, Access::Look).first().map_or(Ok(()), |site| Err(look_only(site)))
    }
}

fn look_only(site: &Site) -> crate::error::Error {
    Code::ReadOnly.because(format!("the person lent {site} only to be looked at"))
}
