//! Holds each request of a held tab until the site policy has passed it: redirects, frames and resources too.

use std::sync::{Arc, Mutex};

use url::Url;

use super::sites::SiteRules;
use super::{new_sites, permit_frame};
use crate::bidi::emulation::AddPageScript;
use crate::bidi::intercept::{AddIntercept, ContinueRequest, FailRequest, RemoveIntercept};
use crate::bidi::network::Exchange;
use crate::bidi::script::RemovePreloadScript;
use crate::bidi::{Client, Event};
use crate::error::{Code, Context, Error, Result};
use crate::session::{HeldTab, Holding, Session, Tab};
use crate::util::Locked;

/// A tab has these only while some rule names a site, because an intercept slows every request.
#[derive(Default)]
struct Guards {
    intercept: Option<String>,
    popup_script: Option<String>,
    popup_rules: SiteRules,
}

/// Why the tab's last navigation was refused, if it was.
#[derive(Default)]
struct Refusal(Mutex<Option<Error>>);

/// Brings the tab's guards in line with the rules as they are now.
pub async fn guard(session: &Arc<Session>, tab: &HeldTab) -> Result<()> {
    let (client, rules) = (&session.host.browser.client, SiteRules::of_both(session));
    let guards = tab.memory.get::<tokio::sync::Mutex<Guards>>();
    let mut guards = guards.lock().await;
    let contexts = [tab.context.clone()];
    let restricted = !rules.is_empty() || session.host.settings().ask_before_new_site || session.has_denied_origins();
    if restricted && guards.intercept.is_none() {
        let add = AddIntercept { phases: ["beforeRequestSent"], contexts: contexts.clone() };
        guards.intercept = Some(client.send(&add).await?.intercept);
    }
    // What runs in a page's own realm cannot be taken back, so a tab on loan gets none of it.
    if rules != guards.popup_rules && tab.holding != Holding::Borrowed {
        guards.remove_popup_script(client).await;
        // A preload script takes no arguments. These are parsed hosts and ports, not anyone's text.
        let literal = serde_json::to_string(&rules).or_code(Code::Internal, "the site rules")?;
        let function_declaration = format!("() => ({})({literal})", include_str!("popups.js"));
        guards.popup_script =
            Some(client.send(&AddPageScript { function_declaration: &function_declaration, contexts }).await?.script);
        guards.popup_rules = rules;
    }
    Ok(())
}

pub async fn unguard(session: &Session, tab: &HeldTab) {
    let (client, guards) = (&session.host.browser.client, tab.memory.get::<tokio::sync::Mutex<Guards>>());
    let mut guards = guards.lock().await;
    if let Some(intercept) = guards.intercept.take() {
        // The session no longer hears the tab, and a request that is held now would stay so.
        let (answerer, own) = (client.clone(), intercept.clone());
        let _letting_through = client.listen(move |event, _| match &**event {
            Event::BeforeRequestSent(exchange) if exchange.is_blocked && exchange.intercepts.contains(&own) => {
                answerer.post(&ContinueRequest { request: exchange.request.request.clone() });
            }
            _ => {}
        });
        let _ = client.send(&RemoveIntercept { intercept }).await;
    }
    guards.remove_popup_script(client).await;
}

impl Guards {
    async fn remove_popup_script(&mut self, client: &Client) {
        if let Some(script) = self.popup_script.take() {
            let _ = client.send(&RemovePreloadScript { script }).await;
        }
    }
}

pub fn observe(session: &Arc<Session>, tab: &Arc<HeldTab>, event: &Event) {
    if let Event::BeforeRequestSent(exchange) = event
        && exchange.is_blocked
    {
        tokio::spawn(judge(session.clone(), tab.clone(), exchange.clone()));
    }
}

async fn judge(session: Arc<Session>, tab: Arc<HeldTab>, exchange: Exchange) {
    let mut verdict = permit_frame(&session, &exchange.request.url);
    if exchange.navigation.is_some() && exchange.context.as_ref() == Some(&tab.context) {
        if let (Ok(()), Ok(url)) = (&verdict, Url::parse(&exchange.request.url)) {
            verdict = new_sites::permit(&session, &url, |_| {}).await;
        }
        *tab.memory.get::<Refusal>().0.locked() = verdict.clone().err();
    }
    let (client, request) = (&session.host.browser.client, exchange.request.request);
    let _ = match verdict {
        Ok(()) => client.send(&ContinueRequest { request }).await,
        Err(_) => client.send(&FailRequest { request }).await,
    };
}

/// The policy's reason, in place of the browser's bare "failed", for a navigation that it stopped on the way.
pub fn refusal_of_navigation(tab: &Tab) -> Option<Error> {
    tab.memory::<Refusal>().0.locked().take()
}
