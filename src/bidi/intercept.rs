//! Holding requests before they are sent: <https://www.w3.org/TR/webdriver-bidi/#command-network-addIntercept>

use serde::{Deserialize, Serialize};

use super::{ContextId, Empty, command};

#[derive(Serialize)]
pub struct AddIntercept {
    pub phases: [&'static str; 1],
    /// Absent for the whole browser.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contexts: Option<[ContextId; 1]>,
}
command!(AddIntercept, "network.addIntercept" => Intercept);

#[derive(Deserialize)]
pub struct Intercept {
    pub intercept: String,
}

#[derive(Serialize)]
pub struct RemoveIntercept {
    pub intercept: String,
}
command!(RemoveIntercept, "network.removeIntercept" => Empty);

#[derive(Serialize)]
pub struct ContinueRequest {
    pub request: String,
}
command!(ContinueRequest, "network.continueRequest" => Empty);

#[derive(Serialize)]
pub struct FailRequest {
    pub request: String,
}
command!(FailRequest, "network.failRequest" => Empty);
