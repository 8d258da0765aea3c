//! Running the caller's script in the page's own realm.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::checkpoint::{self, Intent};
use super::devices::Devices;
use super::{Aftermath, Followed};
use crate::bidi::script::{Evaluate, SerializationOptions, Target};
use crate::error::{Code, Result};
use crate::session::InputTab;
use crate::util::one_line;

/// Deeper than this, a result would pass the nesting that a frame may have.
const MAX_DEPTH: u32 = 16;
/// Repeats of repeats would grow without bound.
const MAX_REPEATED_BYTES: usize = 1 << 20;

/// The value is absent for `undefined`, and when a dialog has kept the script from ending.
pub async fn evaluate(tab: &InputTab, expression: &str) -> Result<(Option<Value>, Followed)> {
    tab.require_no_dialog()?;
    // A script needs a tab that draws, and dialogs that are heard of, as much as input does.
    Devices::of(tab).await?;
    checkpoint::pass(tab, Intent::Script).await?;
    let options = SerializationOptions { max_object_depth: MAX_DEPTH };
    let target = Target { context: tab.context().clone(), sandbox: None };
    let evaluate = Evaluate { expression, target, await_promise: true, serialization_options: options };
    let aftermath = Aftermath::begin(tab);
    tab.effect().dispatching();
    let evaluated = match tab.call().within("the script to end", tab.act(&evaluate)).await {
        Err(error) if error.code == Code::DialogOpen => None,
        evaluated => Some(evaluated?),
    };
    tab.effect().committed();
    if let Some(thrown) = evaluated.as_ref().and_then(|evaluated| evaluated.exception_details.as_ref()) {
        return Err(Code::ScriptError.because(format!("the script threw {:?}", one_line(&thrown.text, 1000))));
    }
    let result = evaluated.and_then(|evaluated| evaluated.result).filter(|result| result.r#type != "undefined");
    let value = result.map(|result| Plain::default().of(&result.r#type, &result.value));
    Ok((value, aftermath.after_script().await))
}

/// Turns a remote value into plain JSON. What JSON has no form for is described in a string.
#[derive(Default)]
struct Plain {
    /// An object that occurs twice is spelled out only the first time.
    finished: HashMap<String, Value>,
    repeated_bytes: usize,
}

impl Plain {
    fn of(&mut self, kind: &str, value: &Value) -> Value {
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        match (kind, value) {
            ("undefined" | "null", _) => Value::Null,
            ("number", Value::String(zero)) if zero == "-0" => json!(0),
            ("string" | "number" | "boolean" | "bigint" | "date", _) => value.clone(),
            ("array" | "set" | "nodelist" | "htmlcollection", Value::Array(items)) => {
                items.iter().map(|item| self.of_part(item)).collect()
            }
            ("object" | "map", Value::Array(entries)) => Value::Object(
                entries.iter().map(|entry| (text(self.of_part(&entry[0])), self.of_part(&entry[1]))).collect(),
            ),
            ("regexp", _) => {
                json!(format!("/{}/{}", text(value["pattern"].clone()), value["flags"].as_str().unwrap_or_default()))
            }
            ("node", _) if value["localName"].is_string() => json!(format!("<{}>", text(value["localName"].clone()))),
            _ => json!(format!("[{kind}]")),
        }
    }

    fn of_part(&mut self, remote: &Value) -> Value {
        let (Some(kind), id) = (remote["type"].as_str(), remote["internalId"].as_str()) else { return remote.clone() };
        if let Some(earlier) =
            id.and_then(|id| self.finished.get(id)).filter(|_| self.repeated_bytes < MAX_REPEATED_BYTES)
        {
            self.repeated_bytes += earlier.to_string().len();
            return earlier.clone();
        }
        let plain = self.of(kind, &remote["value"]);
        if let Some(id) = id.filter(|_| !remote["value"].is_null()) {
            self.finished.insert(id.to_owned(), plain.clone());
        }
        plain
    }
}
