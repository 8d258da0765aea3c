//! <https://www.w3.org/TR/webdriver-bidi/#user-contexts>

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Empty, command};

/// A set of tabs that share their cookies and site data with no others.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct UserContext(pub String);

impl Default for UserContext {
    /// The person's.
    fn default() -> UserContext {
        UserContext("default".to_owned())
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CreateUserContext {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub accept_insecure_certs: bool,
}
command!(CreateUserContext, "browser.createUserContext" => CreatedUserContext);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CreatedUserContext {
    pub user_context: UserContext,
}

/// Also closes its tabs, and deletes what they stored.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RemoveUserContext<'a> {
    pub user_context: &'a UserContext,
}
command!(RemoveUserContext<'_>, "browser.removeUserContext" => Empty);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SetDownloadBehavior<'a> {
    pub download_behavior: DownloadBehavior<'a>,
    /// Never left out, which would redirect the person's own downloads.
    pub user_contexts: [&'a UserContext; 1],
}
command!(SetDownloadBehavior<'_>, "browser.setDownloadBehavior" => Empty);

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DownloadBehavior<'a> {
    Allowed { destination_folder: &'a Path },
}
