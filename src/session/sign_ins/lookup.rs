//! Finds out whether the profile holds anything of a site's. What cannot be found out counts as something.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use url::{Origin, Url};

use super::{Found, Site, Use, Verdict};
use crate::session::{HeldTab, Session};

/// A page may name dozens of sites at once, and the browser lists all its cookies or none.
const RESOURCES_SHARE_A_LIST_FOR: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Seen {
    cookies: Option<Cookies>,
    /// The origins that had no data stored when the session first came to them.
    empty_origins: HashSet<Origin>,
}

struct Cookies {
    listed_at: Instant,
    sites: HashSet<Site>,
    /// The sites that get a cookie also from another site's page.
    cross_site: HashSet<Site>,
}

/// What a request or a page wants of a site.
pub struct Visit<'a> {
    pub url: &'a Url,
    pub purpose: Use,
    /// Whether it is a page that gets the origin's own storage. A frame in another site's page does not.
    pub reaches_storage: bool,
    pub carries_cookies: bool,
}

impl Session {
    /// The verdict on a site, once the profile has been looked at. Without a tab, any of the session's own is meant.
    pub(super) async fn look_up(&self, tab: Option<&HeldTab>, site: &Site, visit: Visit<'_>) -> Verdict {
        let rules = self.rules(tab, site);
        match self.verdict(tab, site, visit.purpose) {
            Verdict::Lent(_) if visit.purpose == Use::Visit && !rules.tab_is_lent => {
                // So that a site which is used under a remembered answer is listed, and can be taken back.
                self.change_loan(site, |loan| loan.note_found(Found::Something));
            }
            Verdict::LookUp => self.search_profile(tab, site, &visit).await,
            // Cookies belong to a site, but storage to an origin.
            Verdict::Free if visit.reaches_storage && !rules.exempt && !tab.is_some_and(|tab| tab.signed_out) => {
                self.search_profile(tab, site, &visit).await;
            }
            _ => {}
        }
        self.verdict(tab, site, visit.purpose)
    }

    async fn search_profile(&self, tab: Option<&HeldTab>, site: &Site, visit: &Visit<'_>) {
        let mut seen = self.sign_ins.profile.lock().await;
        let search = async {
            let cookies_would_be_theirs = self.verdict(tab, site, visit.purpose) == Verdict::LookUp;
            if cookies_would_be_theirs {
                let max_age = if visit.purpose == Use::Resource { RESOURCES_SHARE_A_LIST_FOR } else { Duration::ZERO };
                if visit.carries_cookies || self.cookies(&mut seen, max_age).await?.sites.contains(site) {
                    return Some(false);
                }
            }
            let origin = visit.url.origin();
            if visit.reaches_storage && !seen.empty_origins.contains(&origin) {
                if self.host.browser.has_site_data(&origin).await.ok()? {
                    return Some(false);
                }
                seen.empty_origins.insert(origin);
            }
            Some(true)
        };
        let asks_about_all =
            self.host.settings().ask_before_new_site && visit.purpose == Use::Visit && visit.reaches_storage;
        let is_empty = !asks_about_all && tokio::time::timeout(TIMEOUT, search).await == Ok(Some(true));
        let found = match (is_empty, visit.purpose) {
            (true, Use::Visit) => Found::Nothing,
            (true, Use::Resource) => Found::NoCookies,
            (false, _) => Found::Something,
        };
        self.change_loan(site, |loan| loan.note_found(found));
    }

    async fn cookies<'s>(&self, seen: &'s mut Seen, max_age: Duration) -> Option<&'s Cookies> {
        if seen.cookies.as_ref().is_none_or(|cookies| cookies.listed_at.elapsed() >= max_age) {
            let tab = self.tabs().into_iter().find(|tab| !tab.signed_out)?;
            let hosts = self.host.browser.cookie_hosts(&tab.context).await.ok()?;
            let sites = |cross_site_only: bool| {
                let hosts = hosts.iter().filter(|host| host.is_sent_cross_site() || !cross_site_only);
                hosts.filter_map(|host| host.domain.parse().ok()).collect()
            };
            seen.cookies = Some(Cookies { listed_at: Instant::now(), sites: sites(false), cross_site: sites(true) });
        }
        seen.cookies.as_ref()
    }

    /// The sites to which a WebSocket of this tab would carry cookies that are not lent.
    pub(in crate::session) async fn sites_closed_to_sockets(&self, tab: &HeldTab) -> Vec<Site> {
        if !self.guards_sign_ins_in(tab) {
            return Vec::new();
        }
        let mut seen = self.sign_ins.profile.lock().await;
        let cookies = self.cookies(&mut seen, Duration::MAX).await;
        let mut sites = Vec::from_iter(cookies.into_iter().flat_map(|cookies| cookies.cross_site.iter().cloned()));
        sites.extend(self.sites_with_sign_ins());
        sites.retain(|site| match self.verdict(Some(tab), site, Use::Resource) {
            Verdict::Free | Verdict::Lent(_) => false,
            _ => self.loan(site).found != Found::Nothing,
        });
        sites.sort();
        sites.dedup();
        sites
    }
}
