//! <https://www.w3.org/TR/webdriver-bidi/#module-network>

use serde::Deserialize;

use super::ContextId;

/// One step in the life of a request.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Exchange {
    pub context: Option<ContextId>,
    pub navigation: Option<String>,
    pub is_blocked: bool,
    #[serde(default)]
    pub intercepts: Vec<String>,
    pub request: Request,
    pub response: Option<Response>,
    pub error_text: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Request {
    pub request: String,
    pub url: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Response {
    pub status: u16,
}
