//! Which errors and failed requests are worth telling, and in what words.

use url::Url;

use crate::bidi::log::Entry;
use crate::bidi::network::Exchange;

/// Words in the address of a request that only reports on the visit.
const TELEMETRY_WORDS: &[&str] =
    &["analytics", "beacon", "collect", "envelope", "heartbeat", "metrics", "ping", "rum", "telemetry", "track"];
/// The page called the request off, or a blocker of the person's did.
const CALLED_OFF: &[&str] = &["ABORT", "BLOCKED_BY_CLIENT", "TRACKING"];
/// What browsers report as errors though nothing has failed.
const HARMLESS_ERRORS: &[&str] = &["ResizeObserver loop", "Script error.", "AbortError"];

pub(super) fn uncaught_error(entry: &Entry) -> Option<String> {
    let text = entry.text.as_deref().filter(|_| entry.r#type == "javascript" && entry.level == "error")?;
    (!HARMLESS_ERRORS.iter().any(|harmless| text.contains(harmless))).then(|| text.to_owned())
}

/// The method, the path and the status of a request that was to change something, if it failed.
pub(super) fn failed_write(exchange: &Exchange) -> Option<String> {
    let request = &exchange.request;
    let failure = match (&exchange.response, &exchange.error_text) {
        (Some(response), _) if response.status >= 400 => response.status.to_string(),
        (None, Some(error)) if !CALLED_OFF.iter().any(|why| error.contains(why)) => error.clone(),
        _ => return None,
    };
    let url = Url::parse(&request.url).ok()?;
    let address = format!("{}{}", url.host_str()?, url.path()).to_ascii_lowercase();
    let is_awaited =
        exchange.navigation.is_some() || matches!(request.initiator_type.as_deref(), Some("fetch" | "xmlhttprequest"));
    let is_beacon = !is_awaited || address.split(['.', '/']).any(|word| TELEMETRY_WORDS.contains(&word));
    let writes = !matches!(request.method.as_str(), "GET" | "HEAD" | "OPTIONS");
    (writes && !is_beacon).then(|| format!("{} {} {failure}", request.method, url.path()))
}
