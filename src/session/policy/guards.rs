//! What keeps a held tab's requests within the rules: an intercept, and a script that stops forbidden popups.

use std::sync::Arc;

use super::requests::Refusals;
use super::sites::SiteRules;
use crate::bidi::Client;
use crate::bidi::emulation::AddPageScript;
use crate::bidi::network::Exchange;
use crate::bidi::script::RemovePreloadScript;
use crate::browser::workarounds::requests::{SocketRule, Uninterceptable};
use crate::error::{Code, Context, Result};
use crate::session::{HeldTab, Holding, Session, Site};

#[derive(Default)]
pub struct Guards {
    /// The id of BiDi's intercept, where that is what holds the requests.
    intercept: std::sync::OnceLock<String>,
    pub(super) refusals: Refusals,
    applied: tokio::sync::Mutex<Applied>,
}

#[derive(Default)]
struct Applied {
    /// Present once the tab's requests are held.
    intercepted: Option<(SiteRules, Uninterceptable)>,
    popup_script: Option<String>,
    popup_rules: SiteRules,
}

impl HeldTab {
    /// Whether the request is this tab's. A new frame's first request may come before its event, so the intercept's id counts too.
    pub(in crate::session) fn has_sent(&self, exchange: &Exchange) -> bool {
        exchange.context.as_ref().is_some_and(|context| self.has_frame(context))
            || self.guards.intercept.get().is_some_and(|own| exchange.intercepts.contains(own))
    }
}

/// Whether anything could refuse or route a request of this tab's. An intercept slows every request, so only then has it one.
pub(super) fn is_restricted(session: &Session, tab: &HeldTab) -> bool {
    !SiteRules::of_both(session).is_empty() || session.guards_sign_ins_in(tab) || session.has_routes_for(tab)
}

/// Brings the tab's guards in line with the rules as they are now.
pub async fn guard(session: &Arc<Session>, tab: &HeldTab) -> Result<()> {
    let browser = &session.host.browser;
    let mut applied = tab.guards.applied.lock().await;
    let rules = SiteRules::of_both(session);
    if applied.intercepted.is_some() || is_restricted(session, tab) {
        let wanted = (rules.clone(), uninterceptable(session, tab, &rules).await);
        if applied.intercepted.as_ref() != Some(&wanted) {
            let added = browser.intercept(&tab.context, &wanted.1, applied.intercepted.is_none()).await?;
            added.map(|id| tab.guards.intercept.set(id));
            applied.intercepted = Some(wanted);
        }
    }
    // What runs in a page's own realm cannot be taken back, so a tab on loan gets none of it.
    if rules != applied.popup_rules && tab.holding != Holding::Borrowed {
        applied.remove_popup_script(&browser.client).await;
        // A preload script takes no arguments. These are parsed hosts and ports, not anyone's text.
        let literal = serde_json::to_string(&rules).or_code(Code::Internal, "the site rules")?;
        let function_declaration = &format!("() => ({})({literal})", include_str!("popups.js"));
        let add = AddPageScript { function_declaration, contexts: [tab.context.clone()] };
        applied.popup_script = Some(browser.client.send(&add).await?.script);
        applied.popup_rules = rules;
    }
    Ok(())
}

async fn uninterceptable(session: &Session, tab: &HeldTab, rules: &SiteRules) -> Uninterceptable {
    if !session.host.browser.has_own_intercept() {
        return Uninterceptable::default();
    }
    let closed = |site: Site| SocketRule { host: Some(site.to_string()), port: None, allow: false };
    let unlent = session.sites_closed_to_sockets(tab).await.into_iter().map(closed);
    // Developers test their own service workers here, and a tab that is lent to be read must stay as it is.
    let keeps_workers = Site::at(&tab.url()).is_some_and(|site| site.is_loopback()) || tab.is_lent_to_read();
    let (sockets, holds_all) = (unlent.chain(rules.for_sockets()).collect(), session.has_routes_for(tab));
    Uninterceptable { sockets, bypass_service_workers: !keeps_workers || holds_all, holds_all }
}

/// Applies changed rules to tabs that are held already.
pub async fn guard_all(session: &Arc<Session>) {
    for tab in session.tabs().iter().filter(|tab| tab.setup.is_complete()) {
        // A page that waits for an answer may answer nothing until then. Its next command brings it up to date.
        if !session.awaits_answer(tab)
            && let Err(error) = guard(session, tab).await
        {
            tracing::warn!(%error, "a tab's requests are not checked");
        }
    }
}

pub async fn unguard(session: &Session, tab: &HeldTab) {
    let mut applied = tab.guards.applied.lock().await;
    if let Some(intercept) = tab.guards.intercept.get() {
        let is_closed = tab.page.borrow().gone.as_ref().is_some_and(|why| why.code == Code::TabClosed);
        session.host.browser.remove_intercept(intercept.clone(), is_closed).await;
    }
    applied.remove_popup_script(&session.host.browser.client).await;
}

impl Applied {
    async fn remove_popup_script(&mut self, client: &Client) {
        if let Some(script) = self.popup_script.take() {
            let _ = client.send(&RemovePreloadScript { script }).await;
        }
    }
}
