//! Holding requests before they are sent: <https://www.w3.org/TR/webdriver-bidi/#command-network-addIntercept>

use serde::{Deserialize, Serialize};

use super::network::{Bytes, Header};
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

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ProvideResponse {
    pub request: String,
    pub status_code: u32,
    pub headers: Vec<Header>,
    pub body: Bytes,
}
command!(ProvideResponse, "network.provideResponse" => Empty);

#[derive(Serialize)]
pub struct ContinueWithAuth {
    pub request: String,
    #[serde(flatten)]
    pub answer: AuthAnswer,
}
command!(ContinueWithAuth, "network.continueWithAuth" => Empty);

#[derive(Serialize)]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum AuthAnswer {
    /// The browser asks the person.
    Default,
    Cancel,
    ProvideCredentials {
        credentials: Password,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "password")]
pub struct Password {
    pub username: String,
    pub password: String,
}
