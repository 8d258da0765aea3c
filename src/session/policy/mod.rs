//! What the person's rules, narrowed by the session's own, let a session reach and do.

mod address;
mod domain;
mod guards;
mod popups;
mod private_files;
mod requests;
mod sites;
mod unloading;
mod uploads;

use url::Url;

pub use address::{LIVE_VIEW_FOLDER, parse_address};
pub use domain::Domain;
pub(super) use guards::{Guards, guard, guard_all, unguard};
pub(super) use popups::{Popups, Watching, watch_for_popups};
pub use private_files::{ask_about_upload, is_hidden};
pub(super) use requests::answer_request;
pub use requests::refusal_of_navigation;
pub(super) use unloading::unload;
pub use uploads::{Upload, check_upload, permit_upload};

use super::{Class, Intent, Session, Site, Tab, Turn};
use crate::caller::Principal;
use crate::error::{Code, Error, Result};

/// What a session gives up for itself. It can add restrictions to the person's, and never lift one.
#[derive(
    Debug, Clone, Default, PartialEq, Eq, clap::Args, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(default)]
pub struct Policy {
    /// Reach only this domain and its subdomains (may be repeated)
    #[arg(long = "allow-domain", value_name = "DOMAIN", value_delimiter = ',')]
    #[serde(rename = "allow_domain", with = "crate::argument::comma_separated")]
    #[schemars(with = "Vec<String>")]
    pub allowed_domains: Vec<Domain>,
    /// Never reach this domain or its subdomains (may be repeated)
    #[arg(long = "deny-domain", value_name = "DOMAIN", value_delimiter = ',')]
    #[serde(rename = "deny_domain", with = "crate::argument::comma_separated")]
    #[schemars(with = "Vec<String>")]
    pub denied_domains: Vec<Domain>,
    /// Navigate and look, but send no input and run no script
    #[arg(long)]
    pub read_only: bool,
    /// Use none of the person's sign-ins: every tab starts without cookies, and what it stores goes with the session
    #[arg(long)]
    pub signed_out: bool,
    /// Only in a separate browser, and only for tabs that are signed out.
    #[arg(skip)]
    #[serde(skip)]
    pub accepts_insecure_certs: bool,
    /// Who started the session.
    #[arg(skip)]
    #[serde(skip)]
    pub principal: Principal,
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

/// Checks an address that the agent wants to open in a tab, and asks the person for its site if need be.
pub async fn permit_destination(tab: &Tab, url: &Url) -> Result<()> {
    permit_opening(tab.session(), url).await?;
    tab.session().permit_going_to(Some(&tab.held), url).await
}

/// The same for a tab that has yet to be opened. Returns whether that must be a signed-out one.
pub async fn permit_new_tab(turn: &Turn, url: &Url, signed_out: bool) -> Result<bool> {
    permit_opening(&turn.session, url).await?;
    if signed_out {
        return Ok(true);
    }
    match turn.session.permit_going_to(None, url).await {
        Err(refusal) if refusal.code == Code::SignInWithheld => Ok(true),
        permitted => permitted.map(|()| false),
    }
}

async fn permit_opening(session: &std::sync::Arc<Session>, url: &Url) -> Result<()> {
    address::check_destination(url, may_open_file(session, url))?;
    sites::check(session, url)?;
    guard_all(session).await;
    Ok(())
}

/// The person is not asked for a site that the domain rules would keep the session from anyway.
pub(super) fn permit_borrowing(session: &Session, site: &Site) -> Result<()> {
    sites::check_any_part(session, site)
}

/// Checks a document's address against the domain rules. `Tab::permit_reading` adds the loan of its site.
pub(super) fn permit_address(session: &Session, url: &str) -> Result<()> {
    let Ok(url) = Url::parse(url) else { return Ok(()) };
    address::check_page(&url, may_open_file(session, &url))?;
    sites::check(session, &url)
}

/// Whether the error is `Tab::permit_reading`'s, which keeps a page from the agent for as long as the rules stay.
pub fn is_refusal(error: &Error) -> bool {
    use Code::{OriginDenied, SignInWithheld, SiteNotAllowed, SiteNotLent, UrlNotAllowed};
    matches!(error.code, UrlNotAllowed | SiteNotAllowed | SiteNotLent | SignInWithheld | OriginDenied)
}

fn may_open_file(session: &Session, url: &Url) -> bool {
    let is_unprotected = || {
        let path = url.to_file_path().ok()?;
        Some(!uploads::is_in_any(
            &dunce::canonicalize(&path).unwrap_or(path),
            &uploads::protected_folders(&session.host).ok()?,
        ))
    };
    let files_are_allowed = session.host.settings().allow_file_urls && session.policy.principal.is_local();
    url.scheme() == "file" && files_are_allowed && is_unprotected() == Some(true)
}
