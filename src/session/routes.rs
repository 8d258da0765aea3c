//! `route`: requests of a session's own tabs that are answered, delayed or failed in the server's place.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use url::{Position, Url};
use wildmatch::WildMatch;

use super::{HeldTab, Holding, Session, Turn, policy};
use crate::browser::workarounds::requests::{Answer, HeldRequest, Stub};
use crate::error::{Code, Result};
use crate::util::Locked;

const MOST_ROUTES: usize = 32;

#[derive(Debug, Clone)]
pub struct Route {
    /// Of the whole URL, or of its path if it starts with `/`. A `*` stands for any text.
    pub pattern: String,
    pub method: Option<String>,
    pub delay: Duration,
    pub answer: Answer,
    /// How many requests it is for, if not for all.
    pub times: Option<u32>,
    pub hits: u32,
}

#[derive(Default)]
pub(super) struct Routes(Mutex<Vec<Route>>);

impl Route {
    fn matches(&self, url: &Url, method: &str) -> bool {
        let start = if self.pattern.starts_with('/') { Position::BeforePath } else { Position::BeforeScheme };
        let pattern = WildMatch::new(&self.pattern);
        [Position::AfterPath, Position::AfterQuery].into_iter().any(|end| pattern.matches(&url[start..end]))
            && self.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
            && self.times.is_none_or(|times| self.hits < times)
    }
}

impl Routes {
    /// The newest route that matches decides.
    fn decide(&self, url: &Url, request: &HeldRequest) -> Option<(Duration, Answer)> {
        let preflight_for = request.header("access-control-request-method");
        let mut routes = self.0.locked();
        let route = routes.iter_mut().rfind(|route| route.matches(url, preflight_for.unwrap_or(&request.method)))?;
        match (preflight_for, &route.answer) {
            (Some(_), Answer::Respond(_)) => {
                let empty = Stub { status: 204, headers: Vec::new(), body: Arc::default() };
                Some((Duration::ZERO, Answer::Respond(readable_by_page(&empty, request))))
            }
            (Some(_), _) => None,
            (None, answer) => {
                let answer = match answer {
                    Answer::Respond(stub) => Answer::Respond(readable_by_page(stub, request)),
                    other => other.clone(),
                };
                route.hits += 1;
                Some((route.delay, answer))
            }
        }
    }
}

/// Adds what a page on another origin needs to read the response, and keeps it out of the person's cache.
fn readable_by_page(stub: &Stub, request: &HeldRequest) -> Stub {
    let echoes = [
        ("Access-Control-Allow-Origin", "origin"),
        ("Access-Control-Allow-Methods", "access-control-request-method"),
        ("Access-Control-Allow-Headers", "access-control-request-headers"),
    ];
    let echoed = echoes.into_iter().filter_map(|(name, asked)| Some((name, request.header(asked)?)));
    let fixed =
        [("Cache-Control", "no-store"), ("Access-Control-Allow-Credentials", "true"), ("Access-Control-Max-Age", "0")];
    let added = echoed.chain(fixed).map(|(name, value)| (name, value.to_owned()));
    Stub { headers: stub.headers.iter().cloned().chain(added).collect(), ..stub.clone() }
}

impl Session {
    pub fn routes(&self) -> Vec<Route> {
        self.routes.0.locked().clone()
    }

    pub(super) fn has_routes_for(&self, tab: &HeldTab) -> bool {
        tab.holding != Holding::Borrowed && !self.routes.0.locked().is_empty()
    }

    /// What becomes of a request that the person's rules have let through.
    pub(super) async fn follow_routes(&self, tab: &HeldTab, request: &HeldRequest) -> Answer {
        // A service worker would outlast the session, and the person's own requests are left alone.
        let is_exempt = request.header("service-worker").is_some() || tab.control.is_handed_over();
        let url = Url::parse(&request.url).ok().filter(|_| self.has_routes_for(tab) && !is_exempt);
        let Some(url) = url.filter(|url| self.may_tamper_with(tab, url, request.purpose)) else {
            return Answer::Continue;
        };
        let Some((delay, answer)) = self.routes.decide(&url, request) else { return Answer::Continue };
        if matches!(answer, Answer::Respond(_)) {
            // A response can hold a script, which the person is warned of before they type there.
            [tab.url().as_str(), url.as_str()].into_iter().for_each(|address| tab.control.script_ran_at(address));
        }
        let _ = tokio::time::timeout(delay, tab.gone()).await;
        answer
    }
}

impl Turn {
    /// It replaces a route for the same pattern and method.
    pub async fn add_route(&self, route: Route) -> Result<()> {
        let session = &self.session;
        session.refuse_if_paused()?;
        if matches!(route.answer, Answer::Respond(_)) {
            let refusal = "the person has switched `evaluate` off, and a response could hold a script";
            let intent = super::Intent { verb: "evaluate", ..self.intent };
            policy::permit_verb(session, intent).map_err(|_| Code::VerbDisabled.because(refusal))?;
        }
        {
            let mut routes = session.routes.0.locked();
            routes.retain(|other| (&other.pattern, &other.method) != (&route.pattern, &route.method));
            if routes.len() == MOST_ROUTES {
                let refusal = Code::LimitExceeded.because(format!("a session has at most {MOST_ROUTES} routes"));
                return Err(refusal.with_hint("Remove them with `tabvalet route --off`."));
            }
            routes.push(route);
        }
        self.call.effect.committed();
        policy::guard_all(session).await;
        Ok(())
    }

    /// Removes the routes for this pattern, or else all.
    pub async fn remove_routes(&self, pattern: Option<&str>) {
        self.session.routes.0.locked().retain(|route| pattern.is_some_and(|pattern| pattern != route.pattern));
        self.call.effect.committed();
        policy::guard_all(&self.session).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn route(pattern: &str) -> Route {
        let pattern = pattern.to_owned();
        Route { pattern, method: None, delay: Duration::ZERO, answer: Answer::Fail, times: None, hits: 0 }
    }

    #[test]
    fn a_pattern_is_of_the_path_or_of_the_whole_url_with_or_without_the_query() {
        let url = Url::parse("https://shop.example/api/orders?page=2").unwrap();
        for pattern in ["/api/orders", "/api/*", "/api/orders?page=2", "*/orders", "https://shop.example/*", "*"] {
            assert!(route(pattern).matches(&url, "GET"), "{pattern}");
        }
        for pattern in ["/api", "/orders", "/api/orders?page=3", "http://shop.example/*"] {
            assert!(!route(pattern).matches(&url, "GET"), "{pattern}");
        }
    }

    #[test]
    fn a_route_keeps_to_its_method_and_its_count() {
        let url = Url::parse("https://shop.example/a").unwrap();
        let post = Route { method: Some("POST".into()), times: Some(1), ..route("/a") };
        assert_eq!([post.matches(&url, "post"), post.matches(&url, "GET")], [true, false]);
        assert!(!Route { hits: 1, ..post }.matches(&url, "POST"));
    }
}
