//! The person's domain lists and the session's own, as one set of rules.

use serde::Serialize;
use url::Url;

use super::Domain;
use crate::error::{Code, Result};
use crate::session::Session;

#[derive(Default, PartialEq, Eq, Serialize)]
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
    session.permit_origin(url)
}
