//! Holding a tab's requests until they are answered: by BiDi's intercept, or in Chrome by `chrome/intercept.js`.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::{Value, json};

use crate::bidi::intercept::{AddIntercept, ContinueRequest, FailRequest, ProvideResponse, RemoveIntercept};
use crate::bidi::network::{Bytes, Exchange, Header};
use crate::bidi::{ContextId, Event};
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Engine};
use crate::error::Result;

pub struct HeldRequest {
    pub id: String,
    pub url: String,
    pub method: String,
    pub purpose: Purpose,
    pub has_cookies: bool,
    /// In Chrome, only those that `intercept.js` passes on.
    headers: Vec<Header>,
}

#[derive(Debug, Clone)]
pub enum Answer {
    Continue,
    Fail,
    Respond(Stub),
}

/// A response that no server gave.
#[derive(Debug, Clone)]
pub struct Stub {
    pub status: u32,
    pub headers: Vec<(&'static str, String)>,
    pub body: Arc<[u8]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It takes the tab itself to another page.
    Tab,
    Frame,
    Resource,
}

impl HeldRequest {
    pub fn of(exchange: &Exchange, tab: &ContextId) -> HeldRequest {
        let request = &exchange.request;
        let purpose = match (&exchange.navigation, request.destination.as_str()) {
            (Some(_), _) | (_, "document") if exchange.context.as_ref() == Some(tab) => Purpose::Tab,
            (Some(_), _) | (_, "document" | "iframe" | "frame") => Purpose::Frame,
            _ => Purpose::Resource,
        };
        HeldRequest {
            id: request.request.clone(),
            url: request.url.clone(),
            method: request.method.clone(),
            purpose,
            has_cookies: request.headers.iter().any(|header| header.name.eq_ignore_ascii_case("cookie")),
            headers: request.headers.clone(),
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let header = self.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        let (Bytes::String(value) | Bytes::Base64(value)) = &header.value;
        Some(value)
    }
}

/// Rules for the traffic that no intercept in Chrome sees.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Uninterceptable {
    /// The first that matches a WebSocket's address decides.
    pub sockets: Vec<SocketRule>,
    /// A service worker's requests are not held, so a page must not be served by one.
    pub bypass_service_workers: bool,
    /// Also the requests that no rule of the person's could refuse, which `intercept.js` otherwise lets through itself.
    pub holds_all: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub struct SocketRule {
    /// With its subdomains. Absent for every host.
    pub host: Option<String>,
    pub port: Option<u16>,
    pub allow: bool,
}

impl SocketRule {
    /// As Chrome's network conditions, each with a URL pattern. Each costs every frame a little, and there may be thousands.
    fn conditions(&self) -> Vec<Value> {
        let host = match &self.host {
            None => "*".to_owned(),
            Some(address) if address.starts_with('[') => address.replace(':', "\\:"),
            Some(name) => format!("{{*.}}?{name}{{.}}?"),
        };
        let patterns = match self.port {
            None => vec![format!("ws{{s}}?://{host}:*/*")],
            // A pattern drops its scheme's default port, as an address does.
            Some(port) => vec![format!("ws://{host}:{port}/*"), format!("wss://{host}:{port}/*")],
        };
        let condition = |pattern: String| {
            json!({
                "urlPattern": pattern, "offline": !self.allow,
                "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1,
            })
        };
        patterns.into_iter().map(condition).collect()
    }
}

impl Browser {
    /// Whether `intercept.js` holds the requests. Each held request then has two events: that script's and the mapper's.
    pub fn has_own_intercept(&self) -> bool {
        matches!(self.engine, Engine::Chrome(_))
    }

    /// Whether a popup's first request can be held only by an intercept of every tab, and that is safe to have.
    ///
    /// A Firefox without Marionette would keep it if the daemon were killed, and load no page until its restart.
    pub fn needs_intercept_for_popups(&self) -> bool {
        matches!(&self.engine, Engine::Firefox(firefox) if firefox.ends_session_with_client())
    }

    /// Holds the tab's requests from now on. Returns the id of BiDi's intercept, if one was added for it.
    pub async fn intercept(&self, tab: &ContextId, rules: &Uninterceptable, is_first: bool) -> Result<Option<String>> {
        if self.has_own_intercept() {
            let sockets = Vec::from_iter(rules.sockets.iter().flat_map(SocketRule::conditions));
            let params = json!({
                "targetId": tab, "sockets": sockets,
                "bypassServiceWorkers": rules.bypass_service_workers, "holdsAll": rules.holds_all,
            });
            return self.cdp().send(Recipient::Scope, "Tabvalet.intercept", params).await.map(|_| None);
        }
        if !is_first {
            return Ok(None);
        }
        let add = AddIntercept { phases: ["beforeRequestSent"], contexts: Some([tab.clone()]) };
        Ok(Some(self.client.send(&add).await?.intercept))
    }

    /// Removes a released tab's intercept. No one else would answer what it holds meanwhile: that goes on if the tab does.
    pub async fn remove_intercept(&self, intercept: String, is_closed: bool) {
        let (client, own) = (self.client.clone(), intercept.clone());
        let _answering = self.client.listen(move |event, _| match &**event {
            Event::BeforeRequestSent(exchange) if exchange.is_blocked && exchange.intercepts.contains(&own) => {
                let request = exchange.request.request.clone();
                match is_closed {
                    true => client.send_and_forget(&FailRequest { request }),
                    false => client.send_and_forget(&ContinueRequest { request }),
                }
            }
            _ => {}
        });
        let _ = self.client.send(&RemoveIntercept { intercept }).await;
    }

    /// Returns once each request that the tab's page has sent so far has been announced.
    pub async fn await_announced(&self, tab: &ContextId) {
        if self.has_own_intercept() {
            let _ = self.cdp().send(Recipient::Scope, "Tabvalet.awaitAnnounced", json!({"targetId": tab})).await;
        } else {
            let _ = self.tree_of(tab).await;
        }
    }

    /// The page may have given the request up meanwhile, which is no error.
    pub async fn answer_request(&self, request: String, answer: Answer) {
        let _ = match answer {
            _ if self.has_own_intercept() => self.answer_in_chrome(request, answer).await,
            Answer::Continue => self.client.send(&ContinueRequest { request }).await.map(drop),
            Answer::Fail => self.client.send(&FailRequest { request }).await.map(drop),
            Answer::Respond(Stub { status, headers, body }) => {
                let header = |(name, value): (&str, _)| Header { name: name.to_owned(), value: Bytes::String(value) };
                let (headers, body) = (headers.into_iter().map(header).collect(), BASE64_STANDARD.encode(body));
                let response = ProvideResponse { request, status_code: status, headers, body: Bytes::Base64(body) };
                self.client.send(&response).await.map(drop)
            }
        };
    }

    async fn answer_in_chrome(&self, request: String, answer: Answer) -> Result<()> {
        let mut params = json!({"request": request, "allow": matches!(answer, Answer::Continue)});
        if let Answer::Respond(Stub { status, headers, body }) = answer {
            let headers = Value::from_iter(headers.iter().map(|(name, value)| json!({"name": name, "value": value})));
            params["response"] = json!({
                "responseCode": status, "responsePhrase": "Routed",
                "responseHeaders": headers, "body": BASE64_STANDARD.encode(body),
            });
        }
        self.cdp().send(Recipient::Scope, "Tabvalet.answer", params).await.map(drop)
    }
}
