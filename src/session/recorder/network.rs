//! One request, put together from its events, with its secrets masked before it is kept.

use serde::Serialize;

use super::buffer::Buffer;
use crate::bidi::network::{self, Bytes, Exchange};
use crate::secrets::{MASK, is_secret_header, mask_url};
use crate::util::one_line;

const LONGEST_VALUE: usize = 2000;
const MOST_HEADERS: usize = 100;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Request {
    pub method: String,
    pub url: String,
    /// `document`, `fetch`, `script`, `style`, `image` and so on.
    pub r#type: String,
    /// Absent while it runs, and when it has failed.
    pub status: Option<u16>,
    pub error: Option<String>,
    pub mime_type: String,
    pub bytes_received: Option<i64>,
    pub from_cache: bool,
    pub time_ms: u64,
    pub duration_ms: Option<u64>,
    #[serde(skip)]
    pub status_text: String,
    #[serde(skip)]
    pub protocol: String,
    #[serde(skip)]
    pub request_headers: Vec<Header>,
    #[serde(skip)]
    pub response_headers: Vec<Header>,
    /// How much of the duration was spent receiving the body.
    #[serde(skip)]
    pub receiving_ms: u64,
    #[serde(skip)]
    pub(super) browser_id: String,
    #[serde(skip)]
    pub(super) redirected: bool,
    #[serde(skip)]
    redirect_count: u32,
}

#[derive(Debug, Clone, Serialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

/// Returns the request that had to make room.
pub(super) fn record<const N: usize>(
    requests: &mut Buffer<Request, N>,
    step: &Exchange,
    ended: bool,
) -> Option<Request> {
    if step.request.url.starts_with("data:") {
        return None;
    }
    let is_this =
        |known: &Request| known.browser_id == step.request.request && known.redirect_count == step.redirect_count;
    if let Some(request) = requests.change(is_this) {
        if ended {
            request.end(step);
        }
        return None;
    }
    let mut request = Request::begin(step);
    if ended {
        request.end(step);
    }
    requests.push(request)
}

impl Request {
    fn begin(step: &Exchange) -> Self {
        let request = &step.request;
        let kind = match (request.destination.as_str(), request.initiator_type.as_deref()) {
            _ if step.navigation.is_some() => "document",
            ("" | "empty", Some("fetch" | "xmlhttprequest" | "beacon")) => "fetch",
            ("" | "empty", _) => "other",
            (destination, _) => destination,
        };
        Self {
            method: request.method.clone(),
            url: one_line(&mask_url(&request.url), LONGEST_VALUE),
            r#type: kind.to_owned(),
            time_ms: step.timestamp as u64,
            request_headers: masked(&request.headers),
            browser_id: request.request.clone(),
            redirect_count: step.redirect_count,
            ..Self::default()
        }
    }

    fn end(&mut self, step: &Exchange) {
        let timings = step.request.timings;
        let between = |from: f64, to: f64| if from > 0.0 { (to - from).max(0.0) as u64 } else { 0 };
        let by_clock = (step.timestamp as u64).saturating_sub(self.time_ms);
        // Chrome stamps every event of a request with the time at which it began.
        let duration = by_clock.max(between(timings.request_start, timings.response_end));
        self.duration_ms = Some(duration);
        self.receiving_ms = between(timings.response_start, timings.response_end).min(duration);
        self.error.clone_from(&step.error_text);
        self.request_headers = masked(&step.request.headers);
        let Some(response) = &step.response else { return };
        self.status = response.status.try_into().ok();
        self.status_text.clone_from(&response.status_text);
        self.protocol.clone_from(&response.protocol);
        self.mime_type = response.mime_type.split(';').next().unwrap_or_default().to_owned();
        self.bytes_received = response.bytes_received;
        self.from_cache = response.from_cache;
        self.response_headers = masked(&response.headers);
        self.redirected = step.is_redirect();
    }
}

fn masked(headers: &[network::Header]) -> Vec<Header> {
    let mask = |header: &network::Header| {
        let (Bytes::String(value) | Bytes::Base64(value)) = &header.value;
        // Referer and Location are URLs, which may carry a secret.
        let value = if is_secret_header(&header.name) { MASK.to_owned() } else { mask_url(value) };
        Header { name: header.name.to_ascii_lowercase(), value: one_line(&value, LONGEST_VALUE) }
    };
    headers.iter().take(MOST_HEADERS).map(mask).collect()
}
