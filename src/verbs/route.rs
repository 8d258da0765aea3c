//! `route`.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Class, NamedFile, Row, Verb, row};
use crate::argument::{MINUTE, Parsed, Time, Whole, at_least_one, at_most_one, excludes, needs};
use crate::browser::workarounds::requests::{Answer, Stub};
use crate::error::Result;
use crate::session::Turn;
use crate::session::routes::Route;

pub static VERBS: &[Row] = &[row::<SetRoute>().open_to_servers()];

/// Answer, delay or fail the requests of the session's own tabs that match a pattern; without one, list the routes
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct SetRoute {
    /// A path such as /api/orders, or a whole URL; * stands for any text
    pattern: Option<Parsed<Pattern>>,
    /// Only requests with this method, such as POST
    #[arg(long)]
    method: Option<String>,
    /// Answer with this status [default with a body: 200]
    #[arg(long, value_name = "CODE")]
    status: Option<Whole<200, 599>>,
    /// Answer with this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    body: Option<String>,
    /// Answer with this file's bytes
    #[arg(long, value_name = "FILE")]
    body_file: Option<PathBuf>,
    /// The answer's type [default: by the file's name; else JSON if the body is, or plain text]
    #[arg(long, value_name = "TYPE")]
    content_type: Option<Parsed<HeaderValue>>,
    /// Hold each request back for this long first
    #[arg(long, value_name = "TIME")]
    delay: Option<Time<0, { 10 * MINUTE }>>,
    /// Fail as if the network were down
    #[arg(long)]
    #[serde(default)]
    fail: bool,
    /// Only the next N requests
    #[arg(long, value_name = "N")]
    times: Option<Whole<1, { u32::MAX }>>,
    /// Remove the route for the pattern, or without one all routes
    #[arg(long)]
    #[serde(default)]
    off: bool,
}

#[derive(Clone)]
struct Pattern(String);

impl FromStr for Pattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Pattern, Self::Err> {
        let text = text.trim();
        let can_match = ["/", "*", "http"].iter().any(|start| text.starts_with(start)) && text.len() <= 2000;
        can_match
            .then(|| Pattern(text.to_owned()))
            .ok_or("start with /, * or http, as in /api/orders or '*example.com/*'")
    }
}

#[derive(Clone)]
struct HeaderValue(String);

impl FromStr for HeaderValue {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<HeaderValue, Self::Err> {
        let fits = text.contains('/') && text.chars().all(|c| c.is_ascii() && !c.is_control());
        fits.then(|| HeaderValue(text.trim().to_owned())).ok_or("give a type such as application/json")
    }
}

#[derive(Serialize)]
pub struct Routes {
    routes: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    pattern: String,
    method: Option<String>,
    status: Option<u32>,
    fail: bool,
    delay_ms: u128,
    times: Option<u32>,
    hits: u32,
}

impl Verb for SetRoute {
    const NAME: &str = "route";
    const EXAMPLE: &str = "route /api/orders --status 503 --times 1";
    /// A response can hold a script.
    const CLASS: Class = Class::Script;
    type On = Turn;
    type Output = Routes;

    fn check(&self) -> Result<()> {
        let (pattern, fail) = (("PATTERN", self.pattern.is_some()), ("--fail", self.fail));
        let [status, body, file] = [
            ("--status", self.status.is_some()),
            ("--body", self.body.is_some()),
            ("--body-file", self.body_file.is_some()),
        ];
        let reactions = [status, body, file, fail, ("--delay", self.delay.is_some())];
        let filters = [("--method", self.method.is_some()), ("--times", self.times.is_some())];
        at_most_one(&[body, file])?;
        excludes(fail, &[status, body, file])?;
        needs(("--content-type", self.content_type.is_some()), &[status, body, file])?;
        for flag in reactions.into_iter().chain(filters) {
            excludes(("--off", self.off), &[flag]).and(needs(flag, &[pattern]))?;
        }
        if self.pattern.is_some() && !self.off { at_least_one(&reactions) } else { Ok(()) }
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::read(&self.body_file)
    }

    async fn run(self, turn: Turn) -> Result<Routes> {
        match self.pattern.as_ref().map(|pattern| pattern.0.clone()) {
            pattern if self.off => turn.remove_routes(pattern.as_deref()).await,
            None => {}
            Some(pattern) => {
                let (answer, delay) = (self.answer(&turn).await?, self.delay.map_or(Duration::ZERO, Time::get));
                let method = self.method.map(|method| method.trim().to_ascii_uppercase());
                turn.add_route(Route { pattern, method, delay, answer, times: self.times.map(Whole::get), hits: 0 })
                    .await?;
            }
        }
        Ok(Routes { routes: turn.session.routes().into_iter().map(Listed::from).collect() })
    }
}

impl SetRoute {
    async fn answer(&self, turn: &Turn) -> Result<Answer> {
        let body = match (&self.body_file, &self.body) {
            (Some(path), _) => turn.call.caller.read(path).await?,
            (None, Some(text)) => text.clone().into_bytes(),
            (None, None) if self.status.is_some() => Vec::new(),
            (None, None) => return Ok(if self.fail { Answer::Fail } else { Answer::Continue }),
        };
        let by_name = self.body_file.as_ref().and_then(|path| mime_guess::from_path(path).first_raw());
        let is_json = serde_json::from_slice::<serde::de::IgnoredAny>(&body).is_ok();
        let guessed = by_name.unwrap_or(if is_json { "application/json" } else { "text/plain; charset=utf-8" });
        let content_type = self.content_type.as_ref().map_or(guessed, |given| &given.0).to_owned();
        let status = self.status.map_or(200, Whole::get);
        Ok(Answer::Respond(Stub { status, headers: vec![("Content-Type", content_type)], body: body.into() }))
    }
}

impl From<Route> for Listed {
    fn from(Route { pattern, method, delay, answer, times, hits }: Route) -> Listed {
        let status = if let Answer::Respond(stub) = &answer { Some(stub.status) } else { None };
        Listed {
            pattern,
            method,
            status,
            fail: matches!(answer, Answer::Fail),
            delay_ms: delay.as_millis(),
            times,
            hits,
        }
    }
}

impl fmt::Display for Routes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.routes.is_empty() {
            return f.write_str("no routes");
        }
        for Listed { pattern, method, status, fail, delay_ms, times, hits } in &self.routes {
            let parts = [
                (*delay_ms > 0).then(|| format!("waits {delay_ms} ms")),
                status.map(|status| format!("answers {status}")),
                fail.then(|| "fails".to_owned()),
                Some(format!("matched {hits}{}", times.map(|times| format!(" of {times}")).unwrap_or_default())),
            ];
            let method = method.as_deref().unwrap_or("any");
            writeln!(f, "{method} {pattern}: {}", Vec::from_iter(parts.into_iter().flatten()).join(", "))?;
        }
        Ok(())
    }
}
