//! What the person's rules, narrowed by the session's own, let a session reach and do.

mod address;
mod domain;
mod new_sites;
mod requests;
mod sites;
mod uploads;

use url::Url;

pub use address::parse_address;
pub use domain::Domain;
pub use requests::refusal_of_navigation;
pub(super) use requests::{guard, observe, unguard};
pub use uploads::{check_upload, permit_upload};

use super::{Class, HeldTab, Holding, Intent, Session, Turn};
use crate::caller::Principal;
use crate::error::{Code, Result};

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
    /// Use none of the person's sign-ins: every tab starts without cookies, and what it stores goes with the session
    #[arg(long)]
    pub signed_out: bool,
    /// Who started the session.
    #[arg(skip)]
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

/// Checks an address that the agent wants to open.
pub async fn permit_destination(turn: &Turn, url: &Url) -> Result<()> {
    address::check_destination(url, may_open_file(&turn.session, url))?;
    sites::check(&turn.session, url)?;
    guard_all(&turn.session).await;
    ask_if_new(turn, url).await
}

/// Checks the page that a tab is on, however it came there.
pub(super) async fn permit_page(turn: &Turn, tab: &HeldTab) -> Result<()> {
    guard(&turn.session, tab).await?;
    permit_frame(&turn.session, &tab.url())?;
    match Url::parse(&tab.url()) {
        // The person has answered for a lent page by lending it; where it goes from there, the intercept asks.
        Ok(url) if tab.holding != Holding::Borrowed => ask_if_new(turn, &url).await,
        _ => Ok(()),
    }
}

/// Checks a document before it is read or acted on.
pub fn permit_frame(session: &Session, url: &str) -> Result<()> {
    let Ok(url) = Url::parse(url) else { return Ok(()) };
    address::check_page(&url, may_open_file(session, &url))?;
    sites::check(session, &url)
}

fn may_open_file(session: &Session, url: &Url) -> bool {
    let is_unprotected = || {
        let path = url.to_file_path().ok()?;
        Some(!uploads::is_in_any(
            &path.canonicalize().unwrap_or(path),
            &uploads::protected_folders(&session.host).ok()?,
        ))
    };
    let files_are_allowed = session.host.settings().allow_file_urls && session.policy.principal.is_local();
    url.scheme() == "file" && files_are_allowed && is_unprotected() == Some(true)
}

/// Applies changed rules to tabs that are held already.
pub(super) async fn guard_all(session: &std::sync::Arc<Session>) {
    for tab in session.tabs().iter().filter(|tab| tab.equipment.is_complete()) {
        if let Err(error) = guard(session, tab).await {
            tracing::warn!(%error, "a tab's requests are not checked");
        }
    }
}

async fn ask_if_new(turn: &Turn, url: &Url) -> Result<()> {
    let asking =
        |site: &Domain| turn.call.waiting_for_person(format!("The browser asks whether {site} may be opened."));
    let answer = tokio::time::timeout_at(turn.call.deadline(), new_sites::permit(&turn.session, url, asking)).await;
    answer.map_err(|_| turn.call.timed_out().with_hint("The question is still up; run the command again."))?
}
