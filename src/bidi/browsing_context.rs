//! <https://www.w3.org/TR/webdriver-bidi/#module-browsingContext>

use serde::{Deserialize, Serialize};

use super::{ContextId, Empty, UserContext, command};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Create {
    pub r#type: CreateType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_context: Option<ContextId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_context: Option<UserContext>,
    pub background: bool,
}
command!(Create, "browsingContext.create" => Created);

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CreateType {
    Tab,
    Window,
}

#[derive(Deserialize)]
pub struct Created {
    pub context: ContextId,
}

#[derive(Serialize)]
pub struct Close {
    pub context: ContextId,
}
command!(Close, "browsingContext.close" => Empty);

/// Brings the tab and its window to the front, taking the focus.
#[derive(Serialize)]
pub struct Activate {
    pub context: ContextId,
}
command!(Activate, "browsingContext.activate" => Empty, on context, passes_dialog: true);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GetTree {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub root: Option<ContextId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_depth: Option<u32>,
}
command!(GetTree, "browsingContext.getTree" => Tree);

impl GetTree {
    /// One tab, or all of them, without their frames.
    pub fn tabs(root: Option<ContextId>) -> GetTree {
        GetTree { root, max_depth: Some(0) }
    }
}

#[derive(Deserialize)]
pub struct Tree {
    pub contexts: Vec<Info>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Info {
    pub context: ContextId,
    pub url: String,
    pub parent: Option<ContextId>,
    pub children: Option<Vec<Info>>,
    pub original_opener: Option<ContextId>,
    pub client_window: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Readiness {
    None,
    Interactive,
    Complete,
}

#[derive(Serialize)]
pub struct Navigate {
    pub context: ContextId,
    pub url: String,
    pub wait: Readiness,
}
command!(Navigate, "browsingContext.navigate" => Empty, on context);

#[derive(Serialize)]
pub struct Reload {
    pub context: ContextId,
    pub wait: Readiness,
}
command!(Reload, "browsingContext.reload" => Empty, on context);

#[derive(Serialize)]
pub struct TraverseHistory {
    pub context: ContextId,
    pub delta: i32,
}
command!(TraverseHistory, "browsingContext.traverseHistory" => Empty, on context);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HandleUserPrompt {
    pub context: ContextId,
    pub accept: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_text: Option<String>,
}
command!(HandleUserPrompt, "browsingContext.handleUserPrompt" => Empty, on context, passes_dialog: true);

#[derive(Debug, Clone, Deserialize)]
pub struct NavigationInfo {
    pub context: ContextId,
    pub navigation: Option<String>,
    pub url: String,
}

/// Browsers differ in which of these they give.
#[derive(Debug, Clone, Deserialize)]
pub struct WhichDownload {
    download: Option<String>,
    navigation: Option<String>,
    pub url: String,
}

impl WhichDownload {
    pub fn is(&self, other: &WhichDownload) -> bool {
        let ids = self.download.as_ref().zip(other.download.as_ref());
        let ids = ids.or(self.navigation.as_ref().zip(other.navigation.as_ref()));
        ids.map_or(self.url == other.url, |(own, others)| own == others)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DownloadWillBegin {
    pub context: ContextId,
    #[serde(flatten)]
    pub which: WhichDownload,
    pub suggested_filename: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct DownloadEnd {
    pub context: ContextId,
    #[serde(flatten)]
    pub which: WhichDownload,
    /// `complete` or `canceled`.
    pub status: String,
    pub filepath: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UserPrompt {
    pub context: ContextId,
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub r#type: String,
    pub message: String,
    pub default_value: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UserPromptClosed {
    pub context: ContextId,
    pub accepted: bool,
    pub user_text: Option<String>,
}

/// Finds the element that holds a frame, also inside a closed shadow root.
#[derive(Serialize)]
pub struct LocateFrameOwner {
    context: ContextId,
    locator: serde_json::Value,
}
command!(LocateFrameOwner, "browsingContext.locateNodes" => Located, on context);
impl super::Reads for LocateFrameOwner {}

impl LocateFrameOwner {
    pub fn new(parent: ContextId, frame: ContextId) -> LocateFrameOwner {
        LocateFrameOwner {
            context: parent,
            locator: serde_json::json!({"type": "context", "value": {"context": frame}}),
        }
    }
}

#[derive(Deserialize)]
pub struct Located {
    pub nodes: Vec<super::script::RemoteValue>,
}
