//! The person's domain lists and the session's own, as one set of rules.

use serde::Serialize;
use url::Url;

use super::Domain;
use crate::browser::workarounds::requests::SocketRule;
use crate::error::{Code, Result};
use crate::session::{Session, Site};

#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct SiteRules {
    /// A site must be on each of these lists.
    allowed: Vec<Vec<Domain>>,
    denied: Vec<Domain>,
}

impl SiteRules {
    fn of_person(session: &Session) -> SiteRules {
        let settings = session.host.settings();
        // A rule that does not parse covers nothing, so a list of such allowances allows nothing.
        let parse = |rules: &[String]| rules.iter().flat_map(|rule| rule.parse()).collect();
        let allowed = (!settings.allowed_domains.is_empty()).then(|| parse(&settings.allowed_domains));
        SiteRules { allowed: Vec::from_iter(allowed), denied: parse(&settings.denied_domains) }
    }

    fn of_session(session: &Session) -> SiteRules {
        let allowed = Some(session.policy.allowed_domains.clone()).filter(|list| !list.is_empty());
        SiteRules { allowed: Vec::from_iter(allowed), denied: session.policy.denied_domains.clone() }
    }

    pub fn of_both(session: &Session) -> SiteRules {
        let (person, own) = (SiteRules::of_person(session), SiteRules::of_session(session));
        SiteRules { allowed: [person.allowed, own.allowed].concat(), denied: [person.denied, own.denied].concat() }
    }

    pub fn is_empty(&self) -> bool {
        *self == SiteRules::default()
    }

    /// The same rules as one list, in which the first match decides.
    pub fn for_sockets(&self) -> Vec<SocketRule> {
        let rule =
            |domain: &Domain, allow| SocketRule { host: Some(domain.host().to_string()), port: domain.port(), allow };
        let allowed = self.allowed.iter().flatten().filter(|domain| !self.forbid(domain));
        let all_others = (!self.allowed.is_empty()).then_some(SocketRule { host: None, port: None, allow: false });
        let denied = self.denied.iter().map(|domain| rule(domain, false));
        denied.chain(allowed.map(|domain| rule(domain, true))).chain(all_others).collect()
    }

    fn forbid(&self, site: &Domain) -> bool {
        let covers = |rule: &Domain| rule.covers(site);
        self.denied.iter().any(covers) || !self.allowed.iter().all(|list| list.iter().any(covers))
    }
}

pub fn check(session: &Session, url: &Url) -> Result<()> {
    let Some(site) = Domain::of(url) else { return Ok(()) };
    if SiteRules::of_person(session).forbid(&site) {
        return Err(Code::SiteNotAllowed.because(format!("the person does not allow agents on {site}")));
    }
    if SiteRules::of_session(session).forbid(&site) {
        return Err(Code::SiteNotAllowed
            .because(format!("this session was started without access to {site}"))
            .with_hint("Its --allow-domain and --deny-domain hold until it ends."));
    }
    Ok(())
}

/// Passes if the site itself does, or one of its subdomains that an allow list names.
pub fn check_any_part(session: &Session, site: &Site) -> Result<()> {
    let rules = SiteRules::of_both(session);
    let is_open_part = |part: &Domain| Site::around(part) == *site && !rules.forbid(part);
    match rules.allowed.iter().flatten().any(is_open_part) {
        true => Ok(()),
        false => check(session, &super::parse_address(site.as_str())?),
    }
}
