//! The sites that the sessions work in, and what their server has seen.

use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::consent::person::Person;
use crate::support::Page;

/// The person is signed in to both, and always lends the first and never the second.
pub const LENT: &str = "shop.test";
pub const WITHHELD: &str = "bank.test";
pub const FILE_BYTES: usize = 300_000;

pub struct Site {
    pub port: u16,
    /// The query of each request that brought the withheld site the person's cookie.
    pub leaks: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub fn signed_in_to_by(person: &Person) -> Site {
        let site = Site { port: person.server.port, leaks: Arc::default() };
        let (server, leaks, withheld) = (&person.server, site.leaks.clone(), site.url(WITHHELD, "account"));
        server.route("account", move |request| {
            if request.headers().contains_key("Cookie") {
                leaks.lock().unwrap().push(request.uri().query().unwrap_or_default().to_owned());
            }
            Page::html("Balance").header("Cache-Control", "no-store")
        });
        server.page("file", Page::new("application/octet-stream", vec![7; FILE_BYTES]));
        let work = format!(
            r#"<input id="note"> <button id="pay" onclick="report('paid ' + location.search.slice(1))">Pay</button>
            <a id="file" href="/file" download="file.bin">File</a> <a id="away" href="{withheld}?link">Bank</a>
            <button id="embed" onclick="new Image().src = '{withheld}?image'">Embed</button>"#
        );
        server.page("work", Page::html(&work));
        let cookie = "person=ada; Max-Age=86400";
        let signed_in = Page::html("<script>report('entered')</script>").header("Set-Cookie", cookie);
        server.page("enter", signed_in.header("Set-Cookie", &format!("every{cookie}; SameSite=None; Secure")));
        let visit = |url: String| person.hands.call("tabs.create", json!([{"url": url, "active": false}]))["id"].take();
        let mut tabs = Vec::new();
        for host in [LENT, WITHHELD] {
            tabs.push(visit(site.url(host, "enter")));
            server.await_report("entered");
        }
        tabs.push(visit(format!("{withheld}?own")));
        crate::support::until("the person's own visit to be noticed", || site.leaks.lock().unwrap().pop().is_some());
        person.hands.call("tabs.remove", json!([tabs]));
        site
    }

    pub fn url(&self, host: &str, path: &str) -> String {
        format!("http://{host}:{}/{path}", self.port)
    }
}
