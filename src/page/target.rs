//! What a caller writes to mean an element.

use super::{Node, refs, script};
use crate::error::Result;
use crate::session::Tab;

/// A ref, a CSS selector or a locator, as the caller wrote it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target(String);

impl From<&str> for Target {
    fn from(text: &str) -> Target {
        Target(text.trim().to_owned())
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

/// The one element that the target means now. It does not wait.
pub async fn resolve(tab: &Tab, target: &Target) -> Result<Node> {
    if let Some(number) = target.0.strip_prefix("@e").and_then(|number| number.parse().ok()) {
        return refs::node_of(tab, number);
    }
    let handle = script::call(tab, tab.context(), "selectOne", &target.0).await?;
    Ok(Node { frame: tab.context().clone(), handle })
}
