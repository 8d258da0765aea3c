//! Holds each request of a held tab until the site policy has passed it: redirects, frames and resources too.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::permit_frame;
use crate::bidi::Event;
use crate::bidi::intercept::{AddIntercept, ContinueRequest, FailRequest, RemoveIntercept};
use crate::error::Result;
use crate::session::{HeldTab, Session};

/// The tab's intercept. There is one only while some rule names a site, because it slows every request.
#[derive(Default)]
struct Guard(Mutex<Option<String>>);

fn restricts_sites(session: &Session) -> bool {
    let (policy, settings) = (&session.policy, session.host.settings());
    let none_by_session = policy.allowed_domains.is_empty() && policy.denied_domains.is_empty();
    let none_by_person = settings.allowed_domains.is_empty() && settings.denied_domains.is_empty();
    !(none_by_session && none_by_person) || settings.ask_before_new_site || session.has_denied_origins()
}

pub async fn guard(session: &Arc<Session>, tab: &HeldTab) -> Result<()> {
    let guard = tab.memory.get::<Guard>();
    let mut intercept = guard.0.lock().await;
    if intercept.is_none() && restricts_sites(session) {
        let add = AddIntercept { phases: ["beforeRequestSent"], contexts: [tab.context.clone()] };
        *intercept = Some(session.host.browser.client.send(&add).await?.intercept);
    }
    Ok(())
}

pub async fn unguard(session: &Session, tab: &HeldTab) {
    let intercept = tab.memory.get::<Guard>().0.lock().await.take();
    if let Some(intercept) = intercept {
        let _ = session.host.browser.client.send(&RemoveIntercept { intercept }).await;
    }
}

pub fn observe(session: &Arc<Session>, _tab: &Arc<HeldTab>, event: &Event) {
    let Event::BeforeRequestSent(exchange) = event else { return };
    if !exchange.is_blocked {
        return;
    }
    let permitted = permit_frame(session, &exchange.request.url).is_ok();
    let (client, request) = (session.host.browser.client.clone(), exchange.request.request.clone());
    tokio::spawn(async move {
        if permitted {
            client.send(&ContinueRequest { request }).await
        } else {
            client.send(&FailRequest { request }).await
        }
    });
}
