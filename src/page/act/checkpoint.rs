//! The one place that every action passes after it has found its target and before it sends input.

use super::Point;
use crate::error::Result;
use crate::page::Node;
use crate::session::InputTab;

/// How an action chose where its input goes.
#[derive(Debug, Clone, Copy)]
pub enum Intent<'a> {
    /// The caller named the element.
    Targeted(&'a Node),
    /// The caller named a point; this element lies there, and the point is in the viewport of the element's frame.
    Point(&'a Node, Point),
    /// Keys go to the element that has the focus.
    Keys(&'a Node),
    /// The caller's script runs.
    Script,
}

/// Passed again by each attempt, and by each step of an action that has several.
pub async fn pass(tab: &InputTab, intent: Intent<'_>) -> Result<()> {
    tracing::debug!(tab = %tab.id(), ?intent, "about to act");
    Ok(())
}
