//! Lending sign-ins. The sites are names under `.test`, which the browser resolves to the desk's own server.

mod answers;
mod leaving;
mod pages;
mod routes;

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::person::*;
use crate::support::{Browser, Page, Reply, Running, Session, Setup, until};

pub const SIGN_IN: &str = "use your sign-in";
const SECRET: &str = "ada-lovelace";

/// A person who is signed in to some sites, and what those sites' server has seen. Derefs to the person.
struct Customer {
    person: Person,
    /// Each request for `/account`, as `HOST?QUERY`, and whether it had the person's cookies.
    seen: Arc<Mutex<Vec<(String, bool)>>>,
}

impl Customer {
    fn at(browser: Browser) -> Customer {
        let person = Person::with(browser, setup(browser));
        let seen = Arc::<Mutex<Vec<_>>>::default();
        let log = seen.clone();
        person.server.route("account", move |request| {
            let header = |name| request.headers().get(name).map_or("", |value| value.to_str().unwrap());
            let (host, signed_in) = (header("Host").split(':').next().unwrap(), header("Cookie").contains(SECRET));
            log.lock().unwrap().push((format!("{host}?{}", request.uri().query().unwrap_or_default()), signed_in));
            let who = if signed_in { "Balance of Ada" } else { "Stranger" };
            let body = format!("<title>{who}</title><h1>{who}</h1><button onclick=\"report('paid')\">Pay</button>");
            Page::html(&body).header("Cache-Control", "no-store")
        });
        person.server.route("enter", |request| {
            let lasting = format!("{SECRET}; Domain={}; Max-Age=3600", request.uri().query().unwrap());
            let page =
                Page::html("<script>report('entered')</script>").header("Set-Cookie", &format!("person={lasting}"));
            page.header("Set-Cookie", &format!("everywhere={lasting}; SameSite=None; Secure"))
        });
        Customer { person, seen }
    }

    fn url(&self, host: &str, path: &str) -> String {
        self.server.url_on(host, path)
    }

    /// Opens a page in a tab of the person's, until it reports this.
    fn visit(&self, url: &str, report: &str) {
        let tab = self.hands.call("tabs.create", json!([{"url": url, "active": false}]))["id"].take();
        self.server.await_report(report);
        self.hands.call("tabs.remove", json!([tab]));
    }

    fn sign_in_to(&self, site: &str) {
        let host = if site == "bank.test" { "www.bank.test" } else { site };
        self.visit(&self.url(host, &format!("enter?{site}")), "entered");
    }

    /// The requests with the person's cookies since the last call.
    fn take_signed_in(&self) -> Vec<String> {
        self.seen.lock().unwrap().drain(..).filter(|(_, signed_in)| *signed_in).map(|(request, _)| request).collect()
    }

    #[track_caller]
    fn assert_no_cookie_was_sent(&self) {
        assert_eq!(self.take_signed_in(), [""; 0]);
    }

    #[track_caller]
    fn await_signed_in(&self, request: &str) {
        until(&format!("{request} to come signed in"), || self.take_signed_in().iter().any(|seen| seen == request));
    }

    /// Answers the question that a command raises, before which no cookie may have left.
    #[track_caller]
    fn decide(&self, command: Running, answer: Control) -> Reply {
        self.screen.window(SIGN_IN);
        self.assert_no_cookie_was_sent();
        self.answer(SIGN_IN, answer);
        command.finish()
    }

    #[track_caller]
    fn lend_site(&self, session: &Session, site: &str, answer: Control) -> Reply {
        self.decide(session.spawn(&["site", "borrow", site, "--reason", "To check the balance"]), answer)
    }
}

fn sites_of(session: &Session) -> Value {
    let sites = session.ok(&["site", "list"])["sites"].take();
    sites.as_array().unwrap().iter().map(|it| (it["site"].as_str().unwrap().to_owned(), it["state"].clone())).collect()
}

/// The bank counts as secure, and cookies go with other sites' requests wherever a site asks for that.
pub fn setup(browser: Browser) -> Setup {
    let flags = vec!["--unsafely-treat-insecure-origin-as-secure=*.bank.test".to_owned()];
    let preferences = r#"user_pref("dom.securecontext.allowlist", "bank.test,www.bank.test");
        user_pref("dom.serviceWorkers.testing.enabled", true);
        user_pref("security.warn_submit_secure_to_insecure", false);
        user_pref("network.cookie.cookieBehavior", 0);"#;
    let cookie_controls =
        json!({"profile": {"cookie_controls_mode": 0, "block_third_party_cookies": false}}).to_string();
    match browser {
        Browser::Chrome => Setup { flags, preferences: cookie_controls, ..Setup::default() },
        Browser::Firefox => Setup { preferences: preferences.to_owned(), ..Setup::default() },
    }
}

impl Deref for Customer {
    type Target = Person;

    fn deref(&self) -> &Person {
        &self.person
    }
}

impl DerefMut for Customer {
    fn deref_mut(&mut self) -> &mut Person {
        &mut self.person
    }
}
