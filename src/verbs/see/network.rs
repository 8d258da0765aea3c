//! `network`.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::har;
use super::logs::Window;
use crate::argument::{Count, at_most_one, comma_separated};
use crate::bidi::network::{Bytes, DataType};
use crate::error::{Code, Result};
use crate::page::see::content::known_secrets;
use crate::secrets::{mask_fields, mask_known};
use crate::session::Tab;
use crate::session::recorder::{Header, Numbered, Request};
use crate::snapshot::{DEFAULT_TOKENS, cut_to_tokens, fence};
use crate::util::one_line;
use crate::verbs::{Class, NamedFile, Outcome, Output, Verb};

/// A browser may wait for ever for a body that it has lost.
const BODY_PATIENCE: Duration = Duration::from_secs(5);

/// List the page's requests, show one in full, or save them as HAR
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Network {
    /// Show this request's headers and bodies
    #[arg(value_name = "ID")]
    id: Option<u64>,
    /// Only these types, such as document, fetch, script, style or image
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
    #[serde(default, rename = "type", with = "comma_separated")]
    #[schemars(with = "Vec<String>")]
    types: Vec<String>,
    /// Only this method
    #[arg(long)]
    method: Option<String>,
    /// Only requests that failed, or have a status of 400 or more
    #[arg(long)]
    #[serde(default)]
    failed: bool,
    #[command(flatten)]
    #[serde(flatten)]
    window: Window,
    /// Write the chosen requests, with their bodies and whatever --limit says, to this file as HAR 1.2
    #[arg(long, value_name = "FILE")]
    har: Option<PathBuf>,
    /// About how many tokens of each body to print; 0 for all
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    max_tokens: Count<{ DEFAULT_TOKENS as u32 / 2 }>,
}

impl Verb for Network {
    const NAME: &str = "network";
    const EXAMPLE: &str = "network --type fetch --failed";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Outcome;

    fn check(&self) -> Result<()> {
        at_most_one(&[("ID", self.id.is_some()), ("--har", self.har.is_some())])
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::written(&self.har)
    }

    async fn run(self, tab: Tab) -> Result<Outcome> {
        let secrets = known_secrets(&tab).await;
        let mut requests = tab.recorder().requests(self.window.since)?;
        requests.entries.iter_mut().for_each(|numbered| mask_request(&mut numbered.entry, &secrets));
        if let Some(id) = self.id {
            let found = requests.entries.into_iter().find(|numbered| numbered.id == id);
            let found =
                found.ok_or_else(|| Code::NoSuchRequest.because(format!("request {id} is not in the buffer")))?;
            return Detailed::fetch(&tab, found, &secrets).await.cut_to(self.max_tokens.as_usize()).into_outcome();
        }
        requests.entries.retain(|numbered| self.admits(&numbered.entry));
        let Some(path) = &self.har else { return self.window.latest(requests).into_outcome() };

        let destination = tab.call().caller.destination(path).await?;
        let entries = requests.entries.len();
        // One entry at a time, so that only one body is in memory.
        destination.append(har::head().as_bytes()).await?;
        for (index, request) in requests.entries.into_iter().enumerate() {
            let entry = har::entry(&Detailed::fetch(&tab, request, &secrets).await);
            destination.append(format!("{}\n{entry}", if index == 0 { "" } else { "," }).as_bytes()).await?;
        }
        Archived { path: destination.save(har::TAIL.as_bytes()).await?, entries }.into_outcome()
    }
}

impl Network {
    fn admits(&self, request: &Request) -> bool {
        (self.types.is_empty() || self.types.iter().any(|kind| kind.eq_ignore_ascii_case(&request.r#type)))
            && self.method.as_ref().is_none_or(|method| method.eq_ignore_ascii_case(&request.method))
            && (!self.failed || request.error.is_some() || request.status.is_some_and(|status| status >= 400))
            && self.window.admits(&request.url)
    }
}

fn mask_request(request: &mut Request, secrets: &[String]) {
    let headers = request.request_headers.iter_mut().chain(&mut request.response_headers);
    for text in headers.map(|header| &mut header.value).chain([&mut request.url]) {
        *text = mask_known(text, secrets);
    }
}

impl fmt::Display for Numbered<Request> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Request { method, url, r#type, status, error, duration_ms, .. } = &self.entry;
        let failure = error.as_ref().map(|error| format!("failed ({error})"));
        let outcome = failure.or(status.map(|status| status.to_string())).unwrap_or_else(|| "pending".to_owned());
        write!(f, "{} {method} {outcome} {} {type}", self.id, one_line(url, 200))?;
        duration_ms.iter().try_for_each(|duration| write!(f, " {duration}ms"))
    }
}

#[derive(Serialize)]
pub(super) struct Detailed {
    #[serde(flatten)]
    pub request: Numbered<Request>,
    request_headers: Vec<Header>,
    pub request_body: Option<Body>,
    response_headers: Vec<Header>,
    pub response_body: Option<Body>,
}

#[derive(Serialize)]
pub(super) struct Body {
    pub text: String,
    /// Whether `text` is the base64 of something that is not text.
    pub base64: bool,
    pub bytes: usize,
    truncated: bool,
}

impl Detailed {
    async fn fetch(tab: &Tab, request: Numbered<Request>, secrets: &[String]) -> Detailed {
        let body = async |data_type, is_code: bool| {
            let bytes = tokio::time::timeout(BODY_PATIENCE, tab.recorder().body(&request.entry, data_type)).await;
            Some(Body::new(bytes.ok()??, is_code, secrets))
        };
        let is_code = matches!(request.entry.r#type.as_str(), "script" | "style");
        let (request_body, response_body) =
            tokio::join!(body(DataType::Request, false), body(DataType::Response, is_code));
        let (request_headers, response_headers) =
            (request.entry.request_headers.clone(), request.entry.response_headers.clone());
        Detailed { request, request_headers, request_body, response_headers, response_body }
    }

    fn cut_to(mut self, max_tokens: usize) -> Detailed {
        for body in self.request_body.iter_mut().chain(&mut self.response_body) {
            let fits = cut_to_tokens(&body.text, max_tokens).len();
            body.truncated = fits < body.text.len();
            body.text.truncate(fits);
        }
        self
    }
}

impl Body {
    /// In code, `token=next()` assigns no secret.
    fn new(bytes: Bytes, is_code: bool, secrets: &[String]) -> Body {
        let raw = match bytes {
            Bytes::String(text) => text.into_bytes(),
            Bytes::Base64(encoded) => BASE64_STANDARD.decode(encoded).unwrap_or_default(),
        };
        // A form that uploads a file is not text, and its other fields are masked all the same.
        let mut masked = Vec::with_capacity(raw.len());
        for chunk in raw.utf8_chunks() {
            let text = mask_known(chunk.valid(), secrets);
            masked
                .extend(if is_code { text } else { mask_fields(&text) }.bytes().chain(chunk.invalid().iter().copied()));
        }
        let (text, base64) = match String::from_utf8(masked) {
            Ok(text) => (text, false),
            Err(binary) => (BASE64_STANDARD.encode(binary.as_bytes()), true),
        };
        Body { text, base64, bytes: raw.len(), truncated: false }
    }
}

impl fmt::Display for Detailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![self.request.to_string()];
        let sides =
            [(">", &self.request_headers, &self.request_body), ("<", &self.response_headers, &self.response_body)];
        for (arrow, headers, body) in sides {
            lines.extend(headers.iter().map(|Header { name, value }| format!("{arrow} {name}: {value}")));
            lines.extend(body.iter().map(|body| match body {
                Body { base64: true, bytes, .. } => {
                    format!("({bytes} bytes that are not text; --json gives them in base64)")
                }
                Body { truncated: true, text, bytes, .. } => {
                    format!("{text}… ({bytes} bytes; `--max-tokens 0` gives all)")
                }
                Body { text, .. } => text.trim_end().to_owned(),
            }));
        }
        writeln!(f, "{}", fence(&lines.join("\n")))?;
        f.write_str(if self.response_body.is_none() { "The browser has no body of this response." } else { "" })
    }
}

#[derive(Serialize)]
struct Archived {
    path: PathBuf,
    entries: usize,
}

impl fmt::Display for Archived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wrote {} requests to {}", self.entries, self.path.display())
    }
}
