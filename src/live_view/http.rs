//! The live view's HTTP: its files for anyone, and its data for a page of its own origin that has a link's secret.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderName, ORIGIN};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::json;
use url::{Position, Url};

use super::{LiveView, Router};
use crate::net::Transport;
use crate::session::policy::LIVE_VIEW_FOLDER;

const MAX_REQUEST_BYTES: usize = 256 << 10;
/// A viewer that reads more slowly than this loses the reply, and asks for newer pictures.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(15);

/// Each under its path in the repository, so that their imports hold in both places.
const FILES: &[(&str, &[u8])] = &[
    ("src/live_view/page.js", include_bytes!("page.js")),
    ("src/live_view/page.css", include_bytes!("page.css")),
    ("extension-lite/ui/dom.js", include_bytes!("../../extension-lite/ui/dom.js")),
    ("extension-lite/ui/style.css", include_bytes!("../../extension-lite/ui/style.css")),
    ("extension-lite/ui/icon.png", include_bytes!("../../extension-lite/ui/icon.png")),
];
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";
/// An agent's tab can open other paths of this server. There it has no origin, and runs no script.
const OTHER_POLICY: &str = "sandbox; default-src 'none'; frame-ancestors 'none'";

/// Where a listener serves the live view.
pub struct Address {
    pub page: Url,
    /// A proxy in front of the listener may give this as the `Host`.
    listen: SocketAddr,
}

impl Address {
    /// `base` is the address at which viewers reach the listener, by HTTP or by WebSocket.
    pub fn new(base: &Url, listen: SocketAddr) -> Address {
        let mut page = base.clone();
        let _ = page.set_scheme(&base.scheme().replace("ws", "http"));
        page.set_path(&format!("{}{LIVE_VIEW_FOLDER}", base.path().trim_end_matches('/')));
        Address { page, listen }
    }

    /// A page that has made its own name lead here has another `Host`.
    fn has_host(&self, host: &str) -> bool {
        host.eq_ignore_ascii_case(&self.page[Position::BeforeHost..Position::AfterPort])
            || host == self.listen.to_string()
    }
}

/// Whether the first bytes of a connection ask for the live view.
pub fn is_asked_for(first_bytes: &[u8]) -> bool {
    String::from_utf8_lossy(first_bytes).lines().next().is_some_and(|line| line.contains(LIVE_VIEW_FOLDER))
}

/// Answers the one request of a connection.
pub async fn serve(view: &LiveView, stream: impl Transport, address: &Address, router: Arc<dyn Router>) {
    let answer = |request| async { Ok::<_, Infallible>(answer(view, request, address, router.as_ref()).await) };
    let connection = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service_fn(answer));
    let _ = tokio::time::timeout(CONNECTION_TIMEOUT, connection).await;
}

async fn answer(
    view: &LiveView,
    request: Request<Incoming>,
    address: &Address,
    router: &dyn Router,
) -> Response<Full<Bytes>> {
    let (head, body) = request.into_parts();
    let header = |name: HeaderName| head.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_own_origin = |origin: &str| origin == address.page.origin().ascii_serialization();
    if !header(HOST).is_some_and(|host| address.has_host(host)) || !header(ORIGIN).is_none_or(is_own_origin) {
        return refusal(StatusCode::FORBIDDEN, "This is not the live view's own address.");
    }
    match (&head.method, head.uri.path().split_once(LIVE_VIEW_FOLDER).map(|(_, file)| file)) {
        (&Method::GET, Some("")) => response(StatusCode::OK, "text/html", PAGE_POLICY, include_str!("page.html")),
        (&Method::GET, Some(name)) => match FILES.iter().find(|(known, _)| *known == name) {
            Some((_, file)) => response(
                StatusCode::OK,
                mime_guess::from_path(name).first_raw().unwrap_or_default(),
                OTHER_POLICY,
                *file,
            ),
            None => refusal(StatusCode::NOT_FOUND, "There is nothing here."),
        },
        (&Method::POST, Some("")) if header(ORIGIN).is_some() => {
            let secret = header(AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer ")).unwrap_or_default();
            let Some(audience) = view.links.audience_of(&address.page, secret) else {
                return refusal(StatusCode::FORBIDDEN, "This link has expired, or is not whole. Ask for a new one.");
            };
            let body = Limited::new(body, MAX_REQUEST_BYTES).collect().await.map(|body| body.to_bytes());
            let Ok(poll) = serde_json::from_slice(&body.unwrap_or_default()) else {
                return refusal(StatusCode::BAD_REQUEST, "This page is out of date. Reload it.");
            };
            response(
                StatusCode::OK,
                "application/json",
                OTHER_POLICY,
                view.poll(audience, poll, router).await.to_string(),
            )
        }
        (&Method::POST, Some("")) => refusal(StatusCode::FORBIDDEN, "This is not the live view's own address."),
        _ => refusal(StatusCode::NOT_FOUND, "There is nothing here."),
    }
}

fn refusal(status: StatusCode, why: &str) -> Response<Full<Bytes>> {
    response(status, "application/json", OTHER_POLICY, json!({"ended": why}).to_string())
}

fn response(status: StatusCode, kind: &str, policy: &str, body: impl Into<Bytes>) -> Response<Full<Bytes>> {
    let fixed = [
        ("Cache-Control", "no-store"),
        ("Cross-Origin-Opener-Policy", "same-origin"),
        ("Cross-Origin-Resource-Policy", "same-origin"),
        ("X-Content-Type-Options", "nosniff"),
    ];
    let head = Response::builder().status(status).header(CONTENT_TYPE, kind).header("Content-Security-Policy", policy);
    let head = fixed.into_iter().fold(head, |head, (name, value)| head.header(name, value));
    head.body(Full::new(body.into())).expect("the headers are valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn behind_a_proxy_the_page_is_under_the_gateways_path() {
        let address = Address::new(&Url::parse("wss://a.example/agents").unwrap(), "127.0.0.1:7".parse().unwrap());
        assert_eq!(address.page.as_str(), "https://a.example/agents/tabvalet-live-view/");
        let hosts = ["a.example", "127.0.0.1:7", "localhost:7", "a.example:7", "b.example"];
        assert_eq!(hosts.map(|host| address.has_host(host)), [true, true, false, false, false]);
    }
}
