//! One command's frames as JSON lines, with secrets masked.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Map, Value, json};

use super::json;
use crate::secrets::{MASK, is_secret_header};
use crate::util::Locked;

const FORMAT_VERSION: u32 = 1;
/// Longer strings, such as pictures and the page library, are replaced by their length.
const MAX_STRING_BYTES: usize = 8192;
const MAX_FRAMES: usize = 20_000;
/// A shorter secret is masked only where it is a whole string, or it would blot out everything.
const MIN_EMBEDDED_SECRET: usize = 4;

tokio::task_local! {
    static CURRENT: Trace;
}

#[derive(Clone)]
pub struct Trace(Arc<Mutex<Recording>>);

struct Recording {
    started: Instant,
    frames: Vec<(u128, &'static str, String)>,
    secrets: Vec<String>,
}

impl Trace {
    pub fn start() -> Trace {
        Trace(Arc::new(Mutex::new(Recording { started: Instant::now(), frames: Vec::new(), secrets: Vec::new() })))
    }

    pub fn record_event(&self, frame: &str) {
        self.record("received", frame);
    }

    fn record(&self, direction: &'static str, frame: &str) {
        let mut recording = self.0.locked();
        let at = recording.started.elapsed().as_millis();
        if recording.frames.len() < MAX_FRAMES {
            recording.frames.push((at, direction, frame.to_owned()));
        }
    }

    /// Masks last, so that a secret is hidden also in frames from before it was known to be one.
    pub fn to_json_lines(&self) -> String {
        let recording = self.0.locked();
        let line = |(at, direction, frame): &(u128, &str, String)| {
            let mut frame = json::parse(frame).unwrap_or(Value::Null);
            mask(&mut frame, &recording.secrets);
            format!("{}\n", json!({"version": FORMAT_VERSION, "ms": at, "direction": direction, "frame": frame}))
        };
        recording.frames.iter().map(line).collect()
    }
}

/// The trace that the running task records into, to hand to a task that it spawns.
pub fn current() -> Option<Trace> {
    CURRENT.try_with(Trace::clone).ok()
}

/// Runs `work`, recording the commands that it sends and their replies.
pub async fn recording<T>(trace: Option<Trace>, work: impl Future<Output = T>) -> T {
    match trace {
        Some(trace) => CURRENT.scope(trace, work).await,
        None => work.await,
    }
}

/// Keeps text that the caller gave, and that may be a secret, out of the running command's trace.
pub fn conceal(text: &str) {
    if !text.is_empty() {
        let _ = CURRENT.try_with(|trace| trace.0.locked().secrets.push(text.to_owned()));
    }
}

pub(super) fn record_sent(frame: &str) {
    let _ = CURRENT.try_with(|trace| trace.record("sent", frame));
}

pub(super) fn record_received(frame: &str) {
    let _ = CURRENT.try_with(|trace| trace.record("received", frame));
}

fn mask(value: &mut Value, secrets: &[String]) {
    match value {
        Value::String(text) => mask_text(text, secrets),
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, secrets)),
        Value::Object(fields) => {
            mask_by_shape(fields);
            let protocol_word = |name: &str| matches!(name, "type" | "method");
            fields.iter_mut().filter(|(name, _)| !protocol_word(name)).for_each(|(_, field)| mask(field, secrets));
        }
        _ => {}
    }
}

fn mask_by_shape(fields: &mut Map<String, Value>) {
    let text = |name: &str| fields.get(name).and_then(Value::as_str);
    let is_cookie = fields.contains_key("httpOnly");
    let is_secret_header = text("name").is_some_and(is_secret_header);
    // The standard gives the keys that type nothing code points of the private use area.
    let types_a_character = matches!(text("type"), Some("keyDown" | "keyUp"))
        && !text("value").is_some_and(|key| key.starts_with(|c| ('\u{e000}'..='\u{e05d}').contains(&c)));
    if is_cookie || is_secret_header || types_a_character {
        fields.get_mut("value").into_iter().for_each(blot);
    }
    // Bodies, and the attributes of serialized nodes, which may be a password field's.
    for name in ["bytes", "goog:postData"] {
        fields.get_mut(name).into_iter().for_each(blot);
    }
    fields.get_mut("attributes").into_iter().for_each(blot);
    fields.get_mut("clipboard").into_iter().for_each(|contents| *contents = MASK.into());
}

fn blot(value: &mut Value) {
    match value {
        Value::String(text) => *text = MASK.to_owned(),
        Value::Object(fields) => fields.get_mut("value").into_iter().for_each(blot),
        _ => {}
    }
}

fn mask_text(text: &mut String, secrets: &[String]) {
    if secrets.contains(text) {
        *text = MASK.to_owned();
    } else if text.len() > MAX_STRING_BYTES {
        *text = format!("[{} bytes]", text.len());
    } else if let Some(mut inner) = text.starts_with(['{', '[', '"']).then(|| json::parse::<Value>(text).ok()).flatten()
    {
        // The page library's arguments and results are JSON inside a string.
        mask(&mut inner, secrets);
        *text = inner.to_string();
    } else {
        for secret in secrets.iter().filter(|secret| secret.len() >= MIN_EMBEDDED_SECRET) {
            let in_a_url: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
            *text = text.replace(secret, MASK).replace(&in_a_url, MASK);
        }
        if let Some(mut url) = url::Url::parse(text).ok().filter(|url| url.password().is_some()) {
            let _ = url.set_password(Some("masked"));
            *text = url.into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn masked(frame: Value, secret: &str) -> Value {
        let trace = Trace::start();
        recording(Some(trace.clone()), async {
            record_sent(&frame.to_string());
            conceal(secret);
        })
        .await;
        serde_json::from_str::<Value>(&trace.to_json_lines()).unwrap()["frame"].take()
    }

    #[tokio::test]
    async fn typed_text_is_masked_in_every_encoding() {
        let secret = "plum \"tree\"";
        let frame = json!([secret, json!({"text": secret}).to_string(), "http://a/?p=plum+%22tree%22", "kept"]);
        assert_eq!(
            masked(frame, secret).await,
            json!([MASK, r#"{"text":"[masked]"}"#, "http://a/?p=[masked]", "kept"])
        );
    }

    #[tokio::test]
    async fn headers_cookies_keys_and_url_passwords_are_masked() {
        let value = |text: &str| json!({"type": "string", "value": text});
        let frame = |secret: &str, password: &str| {
            json!([
                {"name": "Authorization", "value": value(secret)},
                {"name": "sid", "httpOnly": true, "value": value(secret)},
                {"name": "Accept", "value": value("text/html")},
                {"type": "keyDown", "value": secret},
                {"type": "keyDown", "value": "\u{e007}"},
                format!("http://ada:{password}@a/"),
            ])
        };
        assert_eq!(masked(frame("x", "x"), "").await, frame(MASK, "masked"));
    }
}
