//! <https://www.w3.org/TR/webdriver-bidi/#module-session>, and closing a browser.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ContextId, Empty, command};

#[derive(Serialize)]
pub struct New {
    pub capabilities: CapabilitiesRequest,
}
command!(New, "session.new" => Created);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CapabilitiesRequest {
    pub always_match: Value,
}

#[derive(Deserialize)]
pub struct Created {
    pub capabilities: Capabilities,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    #[serde(default)]
    pub browser_version: String,
    pub web_socket_url: Option<Value>,
    /// What vendors add.
    #[serde(flatten)]
    pub extensions: serde_json::Map<String, Value>,
}

#[derive(Serialize)]
pub struct Status {}
command!(Status, "session.status" => Readiness);

#[derive(Deserialize)]
pub struct Readiness {
    /// Whether a new session can be opened.
    pub ready: bool,
}

#[derive(Serialize)]
pub struct End {}
command!(End, "session.end" => Empty);

#[derive(Serialize)]
pub struct Subscribe {
    pub events: Vec<&'static str>,
    /// Absent for the whole browser.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contexts: Option<[ContextId; 1]>,
}
command!(Subscribe, "session.subscribe" => Subscribed);

#[derive(Deserialize)]
pub struct Subscribed {
    pub subscription: String,
}

#[derive(Serialize)]
pub struct Unsubscribe {
    pub subscriptions: Vec<String>,
}
command!(Unsubscribe, "session.unsubscribe" => Empty);

#[derive(Serialize)]
pub struct CloseBrowser {}
command!(CloseBrowser, "browser.close" => Empty);
