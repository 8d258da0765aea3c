//! <https://www.w3.org/TR/webdriver-bidi/#module-script>

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ContextId, Empty, Targeted, command};

/// A realm that shares the page's DOM, but none of its JavaScript.
pub const SANDBOX: &str = "tabvalet";

#[derive(Serialize)]
pub struct Target {
    pub context: ContextId,
    /// Absent for the page's own realm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallFunction<'a> {
    pub function_declaration: &'a str,
    pub target: Target,
    pub arguments: &'a [LocalValue],
    pub await_promise: bool,
}
command!(CallFunction<'_>, "script.callFunction" => Evaluated);

impl Targeted for CallFunction<'_> {
    fn context(&self) -> &ContextId {
        &self.target.context
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluate<'a> {
    pub expression: &'a str,
    pub target: Target,
    pub await_promise: bool,
    pub serialization_options: SerializationOptions,
}
command!(Evaluate<'_>, "script.evaluate" => Evaluated);

impl Targeted for Evaluate<'_> {
    fn context(&self) -> &ContextId {
        &self.target.context
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SerializationOptions {
    pub max_object_depth: u32,
}

/// It has either a result or an exception.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluated {
    pub realm: String,
    pub result: Option<RemoteValue>,
    pub exception_details: Option<Exception>,
}

#[derive(Debug, Deserialize)]
pub struct Exception {
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "type", content = "value", rename_all = "lowercase")]
pub enum LocalValue {
    String(String),
    Array(Vec<LocalValue>),
    Channel {
        channel: String,
    },
    #[serde(untagged)]
    Node(SharedReference),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedReference {
    pub shared_id: String,
}

/// A value from the page. What `value` holds depends on `type`.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RemoteValue {
    pub r#type: String,
    #[serde(default)]
    pub value: Value,
    pub shared_id: Option<String>,
}

impl RemoteValue {
    pub fn as_node(&self) -> Option<SharedReference> {
        Some(SharedReference { shared_id: self.shared_id.clone()? })
    }

    /// The context of a `Window`.
    pub fn as_window(&self) -> Option<ContextId> {
        Some(ContextId(self.value.get("context").filter(|_| self.r#type == "window")?.as_str()?.to_owned()))
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AddPreloadScript<'a> {
    pub function_declaration: &'a str,
    pub arguments: &'a [LocalValue],
    pub contexts: [ContextId; 1],
    /// Absent for the page's own realm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<&'a str>,
}
command!(AddPreloadScript<'_>, "script.addPreloadScript" => PreloadScript);

#[derive(Serialize, Deserialize)]
pub struct PreloadScript {
    pub script: String,
}

#[derive(Serialize)]
pub struct RemovePreloadScript {
    pub script: String,
}
command!(RemovePreloadScript, "script.removePreloadScript" => Empty);

#[derive(Debug, Deserialize)]
pub struct Message {
    pub channel: String,
    pub data: RemoteValue,
    pub source: Source,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Source {
    pub context: Option<ContextId>,
}
