//! Serves `fixtures/` on loopback, and hears what the pages saw.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use tiny_http::{Header, Request, Response};

use super::eventually;

/// A response.
#[derive(Clone)]
pub struct Page {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Page {
    pub fn new(content_type: &str, body: impl Into<Vec<u8>>) -> Page {
        Page { status: 200, headers: Vec::new(), body: body.into() }.header("Content-Type", content_type)
    }

    /// A document in which `report(text)` works.
    pub fn html(body: &str) -> Page {
        let head = r#"<!doctype html><meta charset="utf-8"><script src="/cases/report.js"></script>"#;
        Page::new("text/html", format!("{head}{body}"))
    }

    pub fn redirect(location: &str) -> Page {
        Page { status: 302, ..Page::new("text/plain", "").header("Location", location) }
    }

    pub fn header(mut self, name: &str, value: &str) -> Page {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }
}

type Handler = Arc<dyn Fn(&mut Request) -> Page + Send + Sync>;

#[derive(Default)]
struct State {
    routes: HashMap<String, Handler>,
    reports: Vec<String>,
    requests: Vec<String>,
}

pub struct Server {
    pub port: u16,
    http: Arc<tiny_http::Server>,
    state: Arc<Mutex<State>>,
}

impl Default for Server {
    fn default() -> Server {
        let http = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let server =
            Server { port: http.server_addr().to_ip().unwrap().port(), http: http.clone(), state: Arc::default() };
        let state = server.state.clone();
        std::thread::spawn(move || {
            for request in http.incoming_requests() {
                let state = state.clone();
                std::thread::spawn(move || respond(request, &state));
            }
        });
        server
    }
}

impl Server {
    /// `path` is a route, or a file under `fixtures/`.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{}", self.port, path.trim_start_matches('/'))
    }

    /// The same on a second origin.
    pub fn other_origin_url(&self, path: &str) -> String {
        self.url(path).replacen("127.0.0.1", "localhost", 1)
    }

    /// Answers this path, whatever its query, on a thread of its own; returns its URL.
    pub fn route(&self, path: &str, handler: impl Fn(&mut Request) -> Page + Send + Sync + 'static) -> String {
        self.state.lock().unwrap().routes.insert(path.trim_start_matches('/').to_owned(), Arc::new(handler));
        self.url(path)
    }

    pub fn page(&self, path: &str, page: Page) -> String {
        self.route(path, move |_| page.clone())
    }

    /// The texts of `report(text)` since the last call.
    pub fn take_reports(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().reports)
    }

    /// Waits for this report, and takes it and those before it.
    #[track_caller]
    pub fn await_report(&self, text: &str) -> Vec<String> {
        eventually(&format!("the page to report {text:?}"), || {
            let reports = &mut self.state.lock().unwrap().reports;
            let index = reports.iter().position(|report| report == text)?;
            Some(reports.drain(..=index).collect())
        })
    }

    /// Each request since the last call, as `HOST/PATH?QUERY` without the port.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.http.unblock();
    }
}

pub fn header(request: &Request, name: &'static str) -> String {
    request
        .headers()
        .iter()
        .find(|header| header.field.equiv(name))
        .map(|header| header.value.to_string())
        .unwrap_or_default()
}

fn respond(mut request: Request, state: &Mutex<State>) {
    let url = request.url().to_owned();
    let (path, query) = url[1..].split_once('?').unwrap_or((&url[1..], ""));
    let route = {
        let mut state = state.lock().unwrap();
        state.requests.push(format!("{}{url}", header(&request, "Host").split(':').next().unwrap()));
        if path == "report" {
            state
                .reports
                .push(url::form_urlencoded::parse(format!("={query}").as_bytes()).map(|(_, text)| text).collect());
        }
        state.routes.get(path).cloned()
    };
    let page = match (route, path) {
        (Some(handler), _) => handler(&mut request),
        (None, "report" | "favicon.ico") => Page { status: 204, ..Page::new("text/plain", "") },
        (None, "sign-in") => Page::redirect("/core/person.html").header("Set-Cookie", "person=ada-lovelace; HttpOnly"),
        (None, "whoami") => Page::html(&format!("<title>{}</title>", header(&request, "Cookie"))),
        (None, _) => fixture(path),
    };
    let mut response = Response::from_data(page.body).with_status_code(page.status);
    for (name, value) in page.headers {
        response.add_header(Header::from_bytes(name, value).unwrap());
    }
    let _ = request.respond(response);
}

fn fixture(path: &str) -> Page {
    let content_type = match path.rsplit('.').next() {
        Some("html") => "text/html",
        Some("js" | "mjs") => "text/javascript",
        Some("css") => "text/css",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    match std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)) {
        Ok(body) => Page::new(content_type, body),
        Err(_) => Page { status: 404, ..Page::html("<title>Not found</title><h1>Not found</h1>") },
    }
}
