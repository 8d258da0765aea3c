//! Requests in the HTTP Archive format, 1.2. Cookies are secrets, so their lists are empty.

use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use super::network::{Body, Detailed};
use crate::session::recorder::Header;

pub const TAIL: &str = "\n]}}\n";

/// All that comes before the first entry.
pub fn head() -> String {
    let creator = json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")});
    format!(r#"{{"log":{{"version":"1.2","creator":{creator},"entries":["#)
}

pub fn entry(Detailed { request, request_body, response_body, .. }: &Detailed) -> Value {
    let request = &request.entry;
    let url = url::Url::parse(&request.url).ok();
    let query = url.iter().flat_map(|url| url.query_pairs()).map(|(name, value)| json!({"name": name, "value": value}));
    let (duration, version) = (request.duration_ms.unwrap_or(0), request.protocol.to_uppercase());
    let size = |body: &Option<Body>| body.as_ref().map_or(0, |body| body.bytes);
    let mut entry = json!({
        "startedDateTime": humantime::format_rfc3339_millis(UNIX_EPOCH + Duration::from_millis(request.time_ms)).to_string(),
        "time": duration,
        "request": {
            "method": request.method, "url": request.url, "httpVersion": version,
            "cookies": [], "headers": request.request_headers, "queryString": query.collect::<Vec<_>>(),
            "headersSize": -1, "bodySize": size(request_body),
        },
        "response": {
            "status": request.status.unwrap_or(0), "statusText": request.status_text, "httpVersion": version,
            "cookies": [], "headers": request.response_headers,
            "content": {"size": size(response_body), "mimeType": request.mime_type},
            "redirectURL": header(&request.response_headers, "location"),
            "headersSize": -1, "bodySize": -1,
        },
        "cache": {},
        "timings": {"send": 0, "wait": duration - request.receiving_ms, "receive": request.receiving_ms},
    });
    if let Some(body) = request_body {
        entry["request"]["postData"] =
            json!({"mimeType": header(&request.request_headers, "content-type"), "text": body.text});
    }
    if let Some(body) = response_body {
        entry["response"]["content"]["text"] = json!(body.text);
        if body.base64 {
            entry["response"]["content"]["encoding"] = json!("base64");
        }
    }
    if let Some(error) = &request.error {
        entry["comment"] = json!(error);
    }
    entry
}

fn header<'a>(headers: &'a [Header], name: &str) -> &'a str {
    headers.iter().find(|header| header.name == name).map_or("", |header| &header.value)
}
