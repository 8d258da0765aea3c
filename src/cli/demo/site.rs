//! The demo's site on loopback: expense claims behind a sign-in.

use std::collections::HashMap;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use quick_xml::escape::escape;
use serde::Serialize;
use tiny_http::{Header, Method, Request, Response, ResponseBox, Server};
use tokio::sync::watch;

use crate::error::{Code, Context, Result};
use crate::util::random_id;

const SIGN_IN_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_FORM_BYTES: u64 = 4096;

pub struct Site {
    server: Arc<Server>,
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
    pub fn serve() -> Result<Site> {
        let server = Arc::new(Server::http("127.0.0.1:0").or_code(Code::Internal, "cannot serve the demo's site")?);
        let (sender, seen) = watch::channel(Seen::default());
        let backend = Backend { password: random_id(12), cookie: format!("person={}", random_id(24)), seen: sender };
        let site = Site { server: server.clone(), password: backend.password.clone(), seen };
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let response = backend.answer(&mut request);
                let _ = request.respond(response);
            }
        });
        Ok(site)
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.server.server_addr())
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

impl Drop for Site {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

impl Backend {
    fn answer(&self, request: &mut Request) -> ResponseBox {
        let cookies = request.headers().iter().filter(|header| header.field.equiv("Cookie"));
        let is_ada = cookies.flat_map(|header| header.value.as_str().split("; ")).any(|cookie| cookie == self.cookie);
        let mut body = Vec::new();
        let _ = request.as_reader().take(MAX_FORM_BYTES).read_to_end(&mut body);
        let form: HashMap<_, _> = url::form_urlencoded::parse(&body).into_owned().collect();
        let field = |name: &str| form.get(name).cloned().unwrap_or_default();
        match (request.method(), request.url()) {
            (Method::Get, "/sign-in") => page(include_str!("sign-in.html")),
            (Method::Post, "/sign-in") if field("password") == self.password => {
                redirect("/").with_header(header("Set-Cookie", &format!("{}; HttpOnly; SameSite=Lax", self.cookie)))
            }
            (_, "/" | "/sign-in") if !is_ada => redirect("/sign-in"),
            (Method::Get, "/") => {
                self.seen.send_modify(|seen| seen.signed_in = true);
                let rows: String = self.seen.borrow().claims.iter().map(row).collect();
                page(&include_str!("claims.html").replace("<!-- new claims -->", &rows))
            }
            (Method::Post, "/") => {
                let claim = Claim { purpose: field("purpose"), amount: field("amount") };
                self.seen.send_modify(|seen| seen.claims.push(claim));
                redirect("/")
            }
            _ => Response::empty(404).boxed(),
        }
    }
}

fn row(claim: &Claim) -> String {
    format!("<tr><td>{}</td><td>£{}</td><td>Filed</td></tr>", escape(&claim.purpose), escape(&claim.amount))
}

fn page(content: &str) -> ResponseBox {
    let html = [include_str!("head.html"), content].concat();
    Response::from_data(html).with_header(header("Content-Type", "text/html; charset=utf-8")).boxed()
}

fn redirect(location: &str) -> ResponseBox {
    Response::empty(303).with_header(header("Location", location)).boxed()
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("the site's own headers are ASCII")
}
