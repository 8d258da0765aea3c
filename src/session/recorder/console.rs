//! A console call or an uncaught exception, as text that reads the same from every browser.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bidi::log::{Entry, StackFrame};
use crate::secrets::{mask_fields, mask_url};
use crate::util::one_line;

const LONGEST_TEXT: usize = 2000;
const DEEPEST_STACK: usize = 8;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

#[derive(Debug, Clone, Serialize)]
pub struct Message {
    pub level: Level,
    /// Whether it is an exception or a rejection that nothing caught.
    pub uncaught: bool,
    pub text: String,
    /// Innermost first; only the caller for a console call.
    pub stack: Vec<String>,
    pub time_ms: u64,
}

impl From<&Entry> for Message {
    fn from(entry: &Entry) -> Self {
        let uncaught = entry.r#type == "javascript";
        let frames =
            entry.stack_trace.iter().flat_map(|trace| &trace.call_frames).filter(|frame| !frame.url.is_empty());
        // Only the browser's own text says what an error is.
        let has_plain_args = !entry.args.is_empty() && entry.args.iter().all(|arg| arg["type"] != "error");
        let text = if has_plain_args { formatted(&entry.args) } else { entry.text.clone().unwrap_or_default() };
        let mut text = mask_fields(&text);
        if let Some((end, _)) = text.char_indices().nth(LONGEST_TEXT) {
            text = format!("{}… ({} bytes)", &text[..end], text.len());
        }
        Self {
            level: serde_json::from_value(json!(entry.level)).unwrap_or(Level::Info),
            uncaught,
            text,
            stack: frames.take(if uncaught { DEEPEST_STACK } else { 1 }).map(place).collect(),
            time_ms: entry.timestamp as u64,
        }
    }
}

fn place(frame: &StackFrame) -> String {
    let (line, column) = (frame.line_number.saturating_add(1), frame.column_number.saturating_add(1));
    one_line(&format!("{} {}:{line}:{column}", frame.function_name, one_line(&mask_url(&frame.url), 200)), 300)
}

/// Applies the console's `%s`-style format, where the browser has not.
fn formatted(args: &[Value]) -> String {
    let mut values = args.iter().map(plain).skip_while(|value| value == "").map(|value| match value {
        Value::String(text) => text,
        other => other.to_string(),
    });
    let format = values.next().unwrap_or_default();
    let mut pieces = format.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']).then(|| values.next()).flatten() {
            Some(_style) if piece.starts_with('c') => text.push_str(&piece[1..]),
            Some(value) => text.extend([&value, &piece[1..]]),
            None => text.extend(["%", piece]),
        }
    }
    values.fold(text, |text, value| text + " " + &value)
}

/// A remote value as the JSON nearest to it.
fn plain(remote: &Value) -> Value {
    let (kind, value) = (remote["type"].as_str().unwrap_or_default(), &remote["value"]);
    match (kind, value.as_array()) {
        ("object" | "map", Some(pairs)) => {
            let key = |key: &Value| key.as_str().map_or_else(|| plain(key).to_string(), str::to_owned);
            Value::Object(pairs.iter().map(|pair| (key(&pair[0]), plain(&pair[1]))).collect())
        }
        (_, Some(items)) => items.iter().map(plain).collect(),
        ("node", _) => json!(format!("<{}>", value["localName"].as_str().unwrap_or("node"))),
        ("null", _) => Value::Null,
        ("undefined", _) => json!(kind),
        _ if value.is_null() || value.is_object() => json!(format!("[{kind}]")),
        _ => value.clone(),
    }
}
