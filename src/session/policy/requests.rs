//! Answers each request that a held tab's intercept holds: navigations, redirects, frames and resources.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use tokio::sync::watch;
use url::Url;

use super::{permit_address, sites};
use crate::bidi::network::Exchange;
use crate::browser::workarounds::requests::{Answer, HeldRequest, Purpose};
use crate::error::{Error, Result};
use crate::session::{HeldTab, Session, Tab};
use crate::util::Locked;

#[derive(Default)]
pub struct Refusals {
    /// Why the tab's last navigation was refused, if it was.
    navigation: Mutex<Option<Error>>,
    /// Those whose frames and resources were refused for want of a loan. The agent is told of each once.
    sites: Mutex<HashSet<String>>,
    /// Has a receiver for each request that is being decided on.
    deciding: watch::Sender<()>,
}

impl Refusals {
    pub(super) async fn until_all_answered(&self) {
        self.deciding.closed().await;
    }
}

/// The request counts as unanswered from this call on, and not only once its task has started.
pub fn answer_request(session: Arc<Session>, tab: Arc<HeldTab>, exchange: &Exchange) {
    let request = HeldRequest::of(exchange, &tab.context);
    // A navigation may be waiting for the person, and ends with its page anyway.
    let deciding = (request.purpose != Purpose::Tab).then(|| tab.guards.refusals.deciding.subscribe());
    tokio::spawn(async move {
        decide(session, tab, request).await;
        drop(deciding);
    });
}

async fn decide(session: Arc<Session>, tab: Arc<HeldTab>, request: HeldRequest) {
    // A popup's redirects may come before its own intercept does.
    let _watching = (!tab.setup.is_complete()).then(|| session.host.popups.prolong());
    let verdict = tokio::select! {
        biased;
        verdict = permit_request(&session, &tab, &request) => verdict,
        // The agent must not get the request through by returning the tab before the person has answered.
        why = tab.gone(), if request.purpose == Purpose::Tab => Err(why),
    };
    if request.purpose == Purpose::Tab {
        *tab.guards.refusals.navigation.locked() = verdict.clone().err();
    } else if let Some(site) = verdict.as_ref().err().and_then(|refusal| refusal.details.get("site")?.as_str())
        && tab.guards.refusals.sites.locked().insert(site.to_owned())
    {
        tab.meanwhile.blocked(tab.url(), site);
    }
    let answer = if verdict.is_ok() { session.follow_routes(&tab, &request).await } else { Answer::Fail };
    session.host.browser.answer_request(request.id, answer).await;
}

async fn permit_request(session: &Arc<Session>, tab: &HeldTab, request: &HeldRequest) -> Result<()> {
    let Ok(url) = Url::parse(&request.url) else { return Ok(()) };
    // A WebSocket, or a file of one of the person's extensions, is no page that could be read.
    match request.purpose == Purpose::Tab || matches!(url.scheme(), "http" | "https" | "file") {
        true => permit_address(session, &request.url)?,
        false => sites::check(session, &url)?,
    }
    session.permit_sending(tab, &url, request).await
}

/// The policy's reason, in place of the browser's bare "failed", for a navigation that it stopped on the way.
pub fn refusal_of_navigation(tab: &Tab) -> Option<Error> {
    tab.held.take_refusal()
}

impl HeldTab {
    pub fn was_refused(&self) -> bool {
        self.guards.refusals.navigation.locked().is_some()
    }

    pub fn take_refusal(&self) -> Option<Error> {
        self.guards.refusals.navigation.locked().take()
    }
}
