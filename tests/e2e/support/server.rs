//! Serves `fixtures/` on loopback, and hears what the pages saw.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use http_body_util::{BodyExt, Full};
use hyper::Response;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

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

type Request = hyper::Request<Bytes>;
type Handler = Arc<dyn Fn(&Request) -> Page + Send + Sync>;

#[derive(Default)]
struct State {
    routes: HashMap<String, Handler>,
    reports: Vec<String>,
    requests: Vec<String>,
}

pub struct Server {
    pub port: u16,
    runtime: Option<Runtime>,
    state: Arc<Mutex<State>>,
}

impl Default for Server {
    fn default() -> Server {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_io().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let (port, state) = (listener.local_addr().unwrap().port(), Arc::<Mutex<State>>::default());
        runtime.spawn(accept(listener, state.clone()));
        Server { port, runtime: Some(runtime), state }
    }
}

async fn accept(listener: TcpListener, state: Arc<Mutex<State>>) {
    while let Ok((stream, _)) = listener.accept().await {
        let state = state.clone();
        let service = service_fn(move |request| serve(request, state.clone()));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn serve(request: hyper::Request<Incoming>, state: Arc<Mutex<State>>) -> hyper::Result<Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let request = Request::from_parts(head, body.collect().await?.to_bytes());
    // A route may hold its answer back for as long as it likes.
    let page = tokio::task::spawn_blocking(move || answer(&request, &state)).await.unwrap();
    let response = Response::builder().status(page.status);
    let response = page.headers.into_iter().fold(response, |response, (name, value)| response.header(name, value));
    Ok(response.body(page.body.into()).unwrap())
}

impl Server {
    /// `path` is a route, or a file under `fixtures/`.
    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{}", self.port, path.trim_start_matches('/'))
    }

    /// The same on a second origin.
    pub fn other_origin_url(&self, path: &str) -> String {
        self.url_on("localhost", path)
    }

    /// The same under another name. Names under `.test` lead here too; Firefox's are listed in its preferences.
    pub fn url_on(&self, host: &str, path: &str) -> String {
        self.url(path).replacen("127.0.0.1", host, 1)
    }

    /// Answers this path, whatever its query, on a thread of its own; returns its URL.
    pub fn route(&self, path: &str, handler: impl Fn(&Request) -> Page + Send + Sync + 'static) -> String {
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
        self.runtime.take().unwrap().shutdown_background();
    }
}

fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    request.headers().get(name).map_or("", |value| value.to_str().unwrap())
}

fn answer(request: &Request, state: &Mutex<State>) -> Page {
    let (path, query) = (&request.uri().path()[1..], request.uri().query().unwrap_or_default());
    let route = {
        let mut state = state.lock().unwrap();
        state.requests.push(format!("{}{}", header(request, "Host").split(':').next().unwrap(), request.uri()));
        if path == "report" {
            state
                .reports
                .push(url::form_urlencoded::parse(format!("={query}").as_bytes()).map(|(_, text)| text).collect());
        }
        state.routes.get(path).cloned()
    };
    match (route, path) {
        (Some(handler), _) => handler(request),
        (None, "report" | "favicon.ico") => Page { status: 204, ..Page::new("text/plain", "") },
        (None, "sign-in") => Page::redirect("/core/person.html").header("Set-Cookie", "person=ada-lovelace; HttpOnly"),
        (None, "whoami") => Page::html(&format!("<title>{}</title>", header(request, "Cookie"))),
        (None, _) => fixture(path),
    }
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
