//! The one place that every action passes after it has found its target and before it sends input.

use super::{Point, clipboard};
use crate::bidi::ContextId;
use crate::error::Result;
use crate::page::Node;
use crate::page::people::sight::{self, View};
use crate::session::{EffectState, InputTab, Sharing};
use crate::util::Locked;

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
    /// A tool that this frame offers runs.
    Tool(&'a ContextId),
}

/// Refuses an action if the site's loan does not cover it, if the person has the say, or if the agent has not seen what it relies on.
///
/// Passed again by each attempt, and by each step of an action that has several.
pub async fn pass(tab: &InputTab, intent: Intent<'_>) -> Result<()> {
    let frame = match intent {
        Intent::Targeted(node) | Intent::Point(node, _) | Intent::Keys(node) => &node.frame,
        Intent::Script => tab.context(),
        Intent::Tool(frame) => frame,
    };
    tab.permit_input(frame).await?;
    let control = tab.control();
    control.permit_acting()?;
    // The later steps of an action follow from its earlier ones.
    if tab.effect().state() == EffectState::None {
        require_fresh_sight(tab, frame, intent).await?;
    }
    if let Intent::Script = intent {
        control.script_ran_at(&tab.url());
    }
    clipboard::offer(tab, frame, matches!(intent, Intent::Script | Intent::Tool(_))).await
}

async fn require_fresh_sight(tab: &InputTab, frame: &ContextId, intent: Intent<'_>) -> Result<()> {
    // A screenshot serves for several points, each of which is compared with it.
    let has_picture = *tab.state().views.last_view.locked() == Some(View::Picture);
    let needs_observation =
        (matches!(intent, Intent::Point(..)) && !has_picture) || tab.session().sharing == Sharing::Strict;
    tab.control().permit_in([tab.context(), frame], needs_observation)?;
    match intent {
        Intent::Targeted(_) | Intent::Script | Intent::Tool(_) => Ok(()),
        Intent::Keys(node) => sight::require_same_focus(tab, node).await,
        Intent::Point(node, point) => sight::require_same_view(tab, node, point).await,
    }
}
