//! <https://www.w3.org/TR/webdriver-bidi/#module-network>

use serde::{Deserialize, Serialize};

use super::{ContextId, Empty, command};

/// One step in the life of a request.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exchange {
    pub context: Option<ContextId>,
    pub navigation: Option<String>,
    pub is_blocked: bool,
    #[serde(default)]
    pub intercepts: Vec<String>,
    /// A redirect keeps the request's id, and counts this up.
    #[serde(default)]
    pub redirect_count: u32,
    #[serde(default)]
    pub timestamp: f64,
    pub request: Request,
    pub response: Option<Response>,
    pub error_text: Option<String>,
}

impl Exchange {
    /// When a navigation's request is failed on purpose, Firefox announces nothing but this error.
    pub fn ends_navigation(&self, id: Option<&String>) -> bool {
        id.is_some() && self.navigation.as_ref() == id && self.error_text.as_deref() == Some("NS_ERROR_ABORT")
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub request: String,
    pub url: String,
    pub method: String,
    pub headers: Vec<Header>,
    pub destination: String,
    pub initiator_type: Option<String>,
    pub timings: Timings,
}

/// Milliseconds from an origin that the browser chooses; 0 for a step that did not happen.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Timings {
    pub request_start: f64,
    pub response_start: f64,
    pub response_end: f64,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Response {
    /// Chrome's mapper gives -1 for one that it does not know.
    pub status: i32,
    pub status_text: String,
    pub protocol: String,
    pub headers: Vec<Header>,
    pub mime_type: String,
    pub from_cache: bool,
    pub bytes_received: Option<i64>,
    pub auth_challenges: Vec<AuthChallenge>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct AuthChallenge {
    pub realm: String,
}

impl Exchange {
    pub fn is_redirect(&self) -> bool {
        self.response.as_ref().is_some_and(|response| matches!(response.status, 301..=303 | 307 | 308))
    }

    pub fn response_header(&self, name: &str) -> Option<&str> {
        let header = self.response.as_ref()?.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        let (Bytes::String(value) | Bytes::Base64(value)) = &header.value;
        Some(value)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: Bytes,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "lowercase")]
pub enum Bytes {
    String(String),
    Base64(String),
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DataType {
    Request,
    Response,
}

/// Has the browser keep the bodies of a tab's requests.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AddDataCollector {
    pub data_types: [DataType; 2],
    pub max_encoded_data_size: u64,
    pub contexts: [ContextId; 1],
}
command!(AddDataCollector, "network.addDataCollector" => Collector);

#[derive(Deserialize)]
pub struct Collector {
    pub collector: String,
}

#[derive(Serialize)]
pub struct RemoveDataCollector<'a> {
    pub collector: &'a str,
}
command!(RemoveDataCollector<'_>, "network.removeDataCollector" => Empty);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GetData<'a> {
    pub data_type: DataType,
    pub collector: &'a str,
    pub request: &'a str,
}
command!(GetData<'_>, "network.getData" => Data);

#[derive(Deserialize)]
pub struct Data {
    pub bytes: Bytes,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DisownData<'a> {
    pub data_type: DataType,
    pub collector: &'a str,
    pub request: &'a str,
}
command!(DisownData<'_>, "network.disownData" => Empty);
