//! The little of classic WebDriver that it takes to get a BiDi socket: <https://www.w3.org/TR/webdriver2/#sessions>.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::http::Request;
use ureq::tls::{Certificate, TlsConfig};
use url::{Host, Position, Url};

use crate::bidi::Client;
use crate::bidi::session::Capabilities;
use crate::error::{Code, Context, Result};
use crate::net;
use crate::util::{Locked, one_line};

/// A busy grid queues a request for a session.
const OPEN_TIMEOUT: Duration = Duration::from_secs(10 * 60);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(20);
/// Grids end a session that sends them no HTTP request, whatever crosses its socket.
const KEEP_ALIVE: Duration = Duration::from_secs(45);

/// Deleted when it is dropped, at the latest.
pub struct Session {
    server: Arc<Server>,
    /// Its path on the server, until it is deleted.
    path: Mutex<Option<String>>,
}

struct Server {
    url: Url,
    agent: ureq::Agent,
}

impl Session {
    pub async fn open(url: &Url, mut wanted: Value) -> Result<(Session, Capabilities)> {
        wanted["webSocketUrl"] = true.into();
        let url = url.clone();
        let (sender, opened) = tokio::sync::oneshot::channel();
        // Not a task, for which an exiting daemon would wait. If no one waits any more, the session is dropped.
        std::thread::spawn(move || sender.send(Session::open_blocking(url, &wanted)).map_err(drop));
        opened.await.or_code(Code::Internal, "asking for a session")?
    }

    fn open_blocking(url: Url, wanted: &Value) -> Result<(Session, Capabilities)> {
        let server = Arc::new(Server::at(url));
        let request = json!({"capabilities": {"alwaysMatch": wanted}}).to_string();
        let mut created = server.call("POST", "session", request, OPEN_TIMEOUT)?;
        let not_webdriver = || Code::GridRefused.because("its reply is not a W3C WebDriver session");
        let path = format!("session/{}", created["sessionId"].as_str().ok_or_else(not_webdriver)?);
        let session = Session { server, path: Mutex::new(Some(path)) };
        Ok((session, serde_json::from_value(created["capabilities"].take()).map_err(|_| not_webdriver())?))
    }

    /// Where its socket may be, the likeliest first.
    pub fn socket_urls(&self, granted: &Capabilities) -> Result<Vec<Url>> {
        let offered = granted.web_socket_url.as_ref().and_then(Value::as_str).and_then(|text| Url::parse(text).ok());
        let offered = offered.filter(|url| matches!(url.scheme(), "ws" | "wss")).ok_or_else(|| {
            Code::GridRefused
                .because("the server offers no webSocketUrl")
                .with_hint("tabvalet needs WebDriver BiDi: update the server and its driver.")
        })?;
        Ok(reachable(offered, &self.server.url))
    }

    pub fn keep_alive(&self, client: Client) {
        let (server, path) = (self.server.clone(), self.path.locked().clone().unwrap_or_default() + "/timeouts");
        tokio::spawn(async move {
            while tokio::time::timeout(KEEP_ALIVE, client.closed()).await.is_err() {
                let (server, path) = (server.clone(), path.clone());
                tokio::task::spawn_blocking(move || server.call("GET", &path, String::new(), REQUEST_TIMEOUT));
            }
        });
    }

    pub async fn delete(&self) {
        if let Some(deletion) = self.deletion() {
            let _ = tokio::task::spawn_blocking(deletion).await;
        }
    }

    fn deletion(&self) -> Option<impl FnOnce() + Send + use<>> {
        let (server, path) = (self.server.clone(), self.path.locked().take()?);
        Some(move || {
            if let Err(error) = server.call("DELETE", &path, String::new(), REQUEST_TIMEOUT) {
                tracing::warn!(%error, "a grid's session could not be deleted");
            }
        })
    }
}

/// A server gives its socket's address as it sees it. In a container, that cannot be reached from here.
fn reachable(mut offered: Url, server: &Url) -> Vec<Url> {
    let mut through_server = server.clone();
    let _ = through_server.set_scheme(if server.scheme() == "https" { "wss" } else { "ws" });
    through_server.set_path(offered.path());
    through_server.set_query(offered.query());
    let is_private = matches!(offered.host(), Some(Host::Ipv4(address)) if address.is_private());
    let is_elsewhere = is_private && offered.host() != server.host();
    if net::is_loopback(&offered) && !net::is_loopback(server) {
        let _ = offered.set_host(server.host_str());
    }
    if offered.host() == server.host() && (offered.scheme() == "wss" || server.scheme() == "http") {
        let _ = (offered.set_username(server.username()), offered.set_password(server.password()));
    }
    is_elsewhere.then_some(through_server).into_iter().chain([offered]).collect()
}

impl Drop for Session {
    fn drop(&mut self) {
        self.deletion().map(std::thread::spawn);
    }
}

impl Server {
    fn at(url: Url) -> Server {
        let roots = if url.scheme() == "https" { rustls_native_certs::load_native_certs().certs } else { Vec::new() };
        let roots = roots.iter().map(|root| Certificate::from_der(root).to_owned());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(net::cryptography()).root_certs(roots.into());
        // No proxy, because the socket would not go through it.
        let config = ureq::Agent::config_builder().tls_config(tls.build()).proxy(None);
        Server { url, agent: config.http_status_as_error(false).max_redirects(0).build().into() }
    }

    /// The reply's `value`.
    fn call(&self, method: &str, path: &str, body: String, timeout: Duration) -> Result<Value> {
        let address = net::address_of(&self.url);
        let base = self.url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/');
        let mut request = Request::builder().method(method).uri(format!("{}://{base}/{path}", self.url.scheme()));
        if let Some(authorization) = net::basic_authorization(&self.url) {
            request = request.header("authorization", authorization);
        }
        let request = request.header("content-type", "application/json; charset=utf-8").body(body);
        let request = self.agent.configure_request(request.or_code(Code::InvalidUrl, address)?);
        let response = self.agent.run(request.timeout_global(Some(timeout)).build());
        let mut response = response.or_code(Code::GridUnreachable, address)?;
        let body = response.body_mut().read_to_vec().or_code(Code::GridUnreachable, address)?;
        let value =
            serde_json::from_slice::<Value>(&body).ok().and_then(|mut reply| Some(reply.get_mut("value")?.take()));
        match value {
            Some(value) if response.status().is_success() && value.get("message").is_none() => Ok(value),
            value => {
                let message = value.and_then(|value| Some(one_line(value["message"].as_str()?, 300)));
                let why = message.unwrap_or_else(|| format!("it answered {}, and not as WebDriver", response.status()));
                Err(Code::GridRefused.because(format!("{address}: {why}")))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn urls(offered: &str, server: &str) -> Vec<String> {
        reachable(offered.parse().unwrap(), &server.parse().unwrap()).into_iter().map(String::from).collect()
    }

    #[test]
    fn a_container_is_reached_through_the_grid() {
        let inside = "ws://172.17.0.2:4444/session/1/se/bidi";
        assert_eq!(urls(inside, "http://localhost:5555/wd/hub"), ["ws://localhost:5555/session/1/se/bidi", inside]);
        assert_eq!(urls(inside, "https://a:b@grid.test"), ["wss://a:b@grid.test/session/1/se/bidi", inside]);
    }

    #[test]
    fn other_addresses_keep_their_port() {
        assert_eq!(urls("ws://127.0.0.1:9222/session/1", "http://grid.test:4444"), ["ws://grid.test:9222/session/1"]);
        assert_eq!(urls("ws://10.0.0.5:9222/session/1", "http://10.0.0.5:4444"), ["ws://10.0.0.5:9222/session/1"]);
        assert_eq!(urls("wss://node.test/1", "https://a:b@grid.test"), ["wss://node.test/1"]);
    }
}
