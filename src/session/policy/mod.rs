//! What the person's rules, narrowed by the session's own, let a session reach and do.

mod address;
mod domain;
mod requests;
mod uploads;

use url::Url;

pub use address::parse_address;
pub use domain::Domain;
pub(super) use requests::{guard, observe, unguard};
pub use uploads::permit_upload;

use super::{Class, HeldTab, Intent, Session, Turn};
use crate::error::{Code, Result};
use crate::extension::Settings;

/// What a session gives up for itself. It can add restrictions to the person's, and never lift one.
#[derive(Debug, Clone, Default, PartialEq, Eq, clap::Args)]
pub struct Policy {
    /// Reach only this domain and its subdomains (may be repeated)
    #[arg(long = "allow-domain", value_name = "DOMAIN", value_delimiter = ',')]
    pub allowed_domains: Vec<Domain>,
    /// Never reach this domain or its subdomains (may be repeated)
    #[arg(long = "deny-domain", value_name = "DOMAIN", value_delimiter = ',')]
    pub denied_domains: Vec<Domain>,
    /// Navigate and look, but send no input and run no script
    #[arg(long)]
    pub read_only: bool,
}

pub(super) fn permit_verb(session: &Session, intent: Intent) -> Result<()> {
    let is_this_verb =
        |name: &String| name.split_whitespace().collect::<Vec<_>>().join(" ").eq_ignore_ascii_case(intent.verb);
    if session.host.settings().disabled_verbs.iter().any(is_this_verb) {
        return Err(Code::VerbDisabled.because(format!("the person has switched `{}` off", intent.verb)));
    }
    if session.policy.read_only && matches!(intent.class, Class::Input | Class::Script) {
        return Err(Code::ReadOnly.because(format!("this session is read-only, so `{}` is refused", intent.verb)));
    }
    Ok(())
}

/// Checks an address that the agent wants to open.
pub async fn permit_destination(turn: &Turn, url: &Url) -> Result<()> {
    let settings = turn.session.host.settings();
    address::check_destination(url, settings.allow_file_urls)?;
    check_domains(&turn.session.policy, &settings, url)?;
    turn.session.permit_origin(url)
}

/// Checks the page that a tab is on, however it came there.
pub(super) async fn permit_page(turn: &Turn, tab: &HeldTab) -> Result<()> {
    permit_frame(&turn.session, &tab.url())
}

/// Checks a document before it is read or acted on.
pub fn permit_frame(session: &Session, url: &str) -> Result<()> {
    let settings = session.host.settings();
    let Ok(url) = Url::parse(url) else { return Ok(()) };
    address::check_page(&url, settings.allow_file_urls)?;
    check_domains(&session.policy, &settings, &url)?;
    session.permit_origin(&url)
}

fn check_domains(policy: &Policy, settings: &Settings, url: &Url) -> Result<()> {
    let Some(site) = Domain::of(url) else { return Ok(()) };
    let covers = |rule: &Domain| rule.covers(&site);
    // A rule that does not parse covers nothing: as an allowance it allows nothing.
    let text_covers = |rule: &String| rule.parse().is_ok_and(|rule| covers(&rule));
    let by_person = settings.denied_domains.iter().any(text_covers)
        || !(settings.allowed_domains.is_empty() || settings.allowed_domains.iter().any(text_covers));
    let by_session = policy.denied_domains.iter().any(covers)
        || !(policy.allowed_domains.is_empty() || policy.allowed_domains.iter().any(covers));
    match (by_person, by_session) {
        (true, _) => Err(Code::SiteNotAllowed.because(format!("the person does not allow agents on {site}"))),
        (_, true) => Err(Code::SiteNotAllowed
            .because(format!("this session was started without access to {site}"))
            .with_hint("Its --allow-domain and --deny-domain hold until it ends.")),
        _ => Ok(()),
    }
}
