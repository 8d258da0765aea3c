//! Holds a popup's first request where only an intercept of the whole browser can. That slows the person's own pages,
//! so it lasts only as long as a page may open a popup on account of an agent's action.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::guards::is_restricted;
use super::requests::answer_request;
use crate::bidi::intercept::{AddIntercept, RemoveIntercept};
use crate::bidi::network::Exchange;
use crate::bidi::session::{Subscribe, Unsubscribe};
use crate::bidi::{Client, Event, Listening};
use crate::browser::workarounds::requests::Answer;
use crate::error::{Code, Context, Result};
use crate::session::{HeldTab, Host, Session};
use crate::util::Locked;

/// A little longer than a page may open a popup after a click or a key.
const ACTIVATION_LASTS: Duration = Duration::from_secs(6);

#[derive(Default)]
pub struct Popups {
    current: Mutex<Weak<Intercept>>,
    adding: tokio::sync::Mutex<()>,
}

/// Keeps the intercept for as long as it lives, and `ACTIVATION_LASTS` after that.
#[derive(Default)]
pub struct Watching(Option<Arc<Intercept>>);

struct Intercept {
    client: Client,
    ids: Option<(String, String)>,
    listening: Option<Listening>,
}

impl Popups {
    pub(super) fn prolong(&self) -> Watching {
        Watching(self.current.locked().upgrade())
    }
}

/// Call before an action that could open a popup from this tab.
pub async fn watch_for_popups(session: &Session, tab: &HeldTab) -> Result<Watching> {
    if !session.host.browser.needs_intercept_for_popups() || !is_restricted(session, tab) {
        return Ok(Watching::default());
    }
    // In a task of its own, because an intercept that was abandoned halfway would hold the person's requests for good.
    tokio::spawn(watch(session.host.clone())).await.or_code(Code::Internal, "watching for popups")?
}

async fn watch(host: Arc<Host>) -> Result<Watching> {
    let _one_at_a_time = host.popups.adding.lock().await;
    if let running @ Watching(Some(_)) = host.popups.prolong() {
        return Ok(running);
    }
    let (client, listener) = (&host.browser.client, host.clone());
    let listening = client.listen(move |event, _| match &**event {
        Event::BeforeRequestSent(exchange) if exchange.is_blocked && sender_of(&listener, exchange).is_none() => {
            tokio::spawn(answer_if_popup(listener.clone(), exchange.clone()));
        }
        _ => {}
    });
    let subscribed = client.send(&Subscribe { events: vec!["network.beforeRequestSent"], contexts: None }).await?;
    let added = client.send(&AddIntercept { phases: ["beforeRequestSent"], contexts: None }).await?;
    let ids = Some((added.intercept, subscribed.subscription));
    let intercept = Arc::new(Intercept { client: client.clone(), ids, listening: Some(listening) });
    *host.popups.current.locked() = Arc::downgrade(&intercept);
    Ok(Watching(Some(intercept)))
}

fn sender_of(host: &Host, exchange: &Exchange) -> Option<(Arc<Session>, Arc<HeldTab>)> {
    host.roster.holder(|tab| tab.has_sent(exchange))
}

/// Waits for a popup to be announced if need be, since its first request may come first.
async fn answer_if_popup(host: Arc<Host>, exchange: Exchange) {
    if let Some(context) = exchange.context.as_ref().filter(|_| exchange.navigation.is_some())
        && let Ok(tab) = host.browser.tree_of(context).await
        && tab.parent.is_none()
    {
        host.roster.sessions().iter().for_each(|session| session.adopt_popup(&tab));
    }
    match sender_of(&host, &exchange) {
        Some((session, tab)) => answer_request(session, tab, &exchange),
        None => host.browser.answer_request(exchange.request.request, Answer::Continue).await,
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let Some(intercept) = self.0.take() else { return };
        tokio::spawn(async move {
            tokio::time::sleep(ACTIVATION_LASTS).await;
            drop(intercept);
        });
    }
}

impl Drop for Intercept {
    fn drop(&mut self) {
        let (client, listening) = (self.client.clone(), self.listening.take());
        let Some((intercept, subscription)) = self.ids.take() else { return };
        tokio::spawn(async move {
            let _ = client.send(&RemoveIntercept { intercept }).await;
            let _ = client.send(&Unsubscribe { subscriptions: vec![subscription] }).await;
            drop(listening);
        });
    }
}
