//! Going down into frames after a point or the focus, and up from a frame to the tab.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Point;
use crate::bidi::ContextId;
use crate::bidi::browsing_context::LocateFrameOwner;
use crate::bidi::script::{LocalValue, RemoteValue, SharedReference};
use crate::error::{Code, Error, Result};
use crate::page::{Handle, Node, script};
use crate::session::{Act, InputTab, Read, Tab};

/// A document on the way to a frame, and its element that holds the next frame.
pub(super) struct Hop {
    pub frame: ContextId,
    pub owner: SharedReference,
}

impl Hop {
    /// Calls a function of the page library in this document, on the frame's element.
    pub async fn call<T: DeserializeOwned>(&self, tab: &InputTab, function: Act, args: &Value) -> Result<T> {
        call_on(tab, &self.frame, function, args, Some(&self.owner)).await
    }
}

/// Innermost first.
pub(super) async fn hops_to(tab: &Tab, frame: &ContextId) -> Result<Vec<Hop>> {
    let mut hops = Vec::new();
    let mut inner = frame.clone();
    while let Some(parent) = tab.frame(&inner).ok_or_else(frame_gone)?.parent {
        let located = tab.send(&LocateFrameOwner::new(parent.clone(), inner)).await?;
        let owner = located.nodes.first().and_then(RemoteValue::as_node).ok_or_else(frame_gone)?;
        hops.push(Hop { frame: parent.clone(), owner });
        inner = parent;
    }
    Ok(hops)
}

pub(super) struct Found {
    pub node: Node,
    /// From the element's top left.
    pub offset: Option<Point>,
    /// In the viewport of the element's frame.
    pub point: Option<Point>,
}

impl From<Node> for Found {
    fn from(node: Node) -> Found {
        Found { node, offset: None, point: None }
    }
}

/// The element that has the focus, in whichever frame; a page's body if none has.
pub async fn focused(tab: &Tab) -> Result<Node> {
    Ok(descend(tab, Read::ElementInFocus, Value::Null).await?.node)
}

/// Asks the page library for an element, and asks again inside for as long as it answers with a frame.
pub(super) async fn descend(tab: &Tab, function: Read, mut args: Value) -> Result<Found> {
    #[derive(Deserialize)]
    struct Answer {
        handle: Option<Handle>,
        offset: Option<Point>,
        point: Option<Point>,
    }
    let mut frame = tab.context().clone();
    loop {
        let (Answer { handle, offset, point }, remote) =
            script::call(tab.reading(function), &frame, &args, Vec::new()).await?;
        if let Some(handle) = handle {
            return Ok(Found { node: Node { frame, handle }, offset, point });
        }
        frame = remote.first().and_then(RemoteValue::as_window).ok_or_else(frame_gone)?;
        args = json!({"point": point});
    }
}

/// Calls a function of the page library that takes a node beside its arguments.
pub(super) async fn call_on<T: DeserializeOwned>(
    tab: &InputTab,
    frame: &ContextId,
    function: Act,
    args: &Value,
    node: Option<&SharedReference>,
) -> Result<T> {
    let remote = node.cloned().map(LocalValue::Node).into_iter().collect();
    Ok(script::call(tab.acting(function), frame, args, remote).await?.0)
}

fn frame_gone() -> Error {
    Code::FrameGone.because("the frame is gone")
}
