//! The demo's site on loopback: expense claims behind a sign-in.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{CONTENT_TYPE, COOKIE, LOCATION, SET_COOKIE};
use hyper::http::response::Builder;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use quick_xml::escape::escape;
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::error::{Code, Context, Result};
use crate::util::random_id;

const SIGN_IN_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_FORM_BYTES: usize = 4096;

type Answer = hyper::http::Result<Response<String>>;

/// It is served for as long as the process runs.
pub struct Site {
    address: SocketAddr,
    password: String,
    seen: watch::Receiver<Seen>,
}

#[derive(Clone, Serialize)]
pub struct Claim {
    pub purpose: String,
    pub amount: String,
}

#[derive(Default)]
struct Seen {
    signed_in: bool,
    claims: Vec<Claim>,
}

struct Backend {
    password: String,
    cookie: String,
    seen: watch::Sender<Seen>,
}

impl Site {
    pub async fn serve() -> Result<Site> {
        let listener =
            TcpListener::bind("127.0.0.1:0").await.or_code(Code::Internal, "cannot serve the demo's site")?;
        let address = listener.local_addr().or_code(Code::Internal, "cannot serve the demo's site")?;
        let (sender, seen) = watch::channel(Seen::default());
        let backend = Backend { password: random_id(12), cookie: format!("person={}", random_id(24)), seen: sender };
        let site = Site { address, password: backend.password.clone(), seen };
        tokio::spawn(Arc::new(backend).accept(listener));
        Ok(site)
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Given the password in its fragment, the sign-in page plays the person: it fills in its form and sends it.
    pub fn sign_in_url(&self) -> String {
        format!("{}sign-in#{}", self.url(), self.password)
    }

    pub async fn signed_in(&self) -> Result<()> {
        let mut seen = self.seen.clone();
        let signed_in = tokio::time::timeout(SIGN_IN_TIMEOUT, seen.wait_for(|seen| seen.signed_in)).await;
        signed_in.map(drop).map_err(|_| Code::LaunchFailed.because("the browser did not open the demo's site"))
    }

    pub fn claim(&self) -> Option<Claim> {
        self.seen.borrow().claims.last().cloned()
    }
}

impl Backend {
    async fn accept(self: Arc<Self>, listener: TcpListener) {
        while let Ok((stream, _)) = listener.accept().await {
            let backend = self.clone();
            let service = service_fn(move |request| backend.clone().answer(request));
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Answer {
        let (head, body) = request.into_parts();
        let cookies = head.headers.get(COOKIE).and_then(|cookies| cookies.to_str().ok()).unwrap_or_default();
        let is_ada = cookies.split("; ").any(|cookie| cookie == self.cookie);
        let body = Limited::new(body, MAX_FORM_BYTES).collect().await.unwrap_or_default().to_bytes();
        let form: HashMap<_, _> = url::form_urlencoded::parse(&body).into_owned().collect();
        let field = |name: &str| form.get(name).cloned().unwrap_or_default();
        match (head.method, head.uri.path()) {
            (Method::GET, "/sign-in") => page(include_str!("sign-in.html")),
            (Method::POST, "/sign-in") if field("password") == self.password => {
                redirect("/").header(SET_COOKIE, format!("{}; HttpOnly; SameSite=Lax", self.cookie)).body(String::new())
            }
            (_, "/" | "/sign-in") if !is_ada => redirect("/sign-in").body(String::new()),
            (Method::GET, "/") => {
                self.seen.send_modify(|seen| seen.signed_in = true);
                let rows: String = self.seen.borrow().claims.iter().map(row).collect();
                page(&include_str!("claims.html").replace("<!-- new claims -->", &rows))
            }
            (Method::POST, "/") => {
                let claim = Claim { purpose: field("purpose"), amount: field("amount") };
                self.seen.send_modify(|seen| seen.claims.push(claim));
                redirect("/").body(String::new())
            }
            _ => Response::builder().status(StatusCode::NOT_FOUND).body(String::new()),
        }
    }
}

fn row(claim: &Claim) -> String {
    format!("<tr><td>{}</td><td>£{}</td><td>Filed</td></tr>", escape(&claim.purpose), escape(&claim.amount))
}

fn page(content: &str) -> Answer {
    let html = [include_str!("head.html"), content].concat();
    Response::builder().header(CONTENT_TYPE, "text/html; charset=utf-8").body(html)
}

fn redirect(location: &str) -> Builder {
    Response::builder().status(StatusCode::SEE_OTHER).header(LOCATION, location)
}
