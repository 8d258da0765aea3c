//! Going down into frames after a point or the focus, and up from a frame to the tab.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Point;
use crate::bidi::ContextId;
use crate::bidi::browsing_context::LocateFrameOwner;
use crate::bidi::script::{RemoteValue, SharedReference};
use crate::error::{Code, Error, Result};
use crate::page::script::{self, ActingFunction, LibraryCall, ReadingFunction, Returned, function};
use crate::page::{Handle, Node};
use crate::session::{InputTab, Tab};

/// A document on the way to a frame, and its element that holds the next frame.
pub(super) struct Hop {
    pub frame: ContextId,
    pub owner: SharedReference,
}

impl Hop {
    /// Calls a function of the page library in this document, on the frame's element.
    pub async fn call<F: ActingFunction>(&self, tab: &InputTab, function: &F) -> Result<F::Reply> {
        script::act_on(tab, &self.frame, function, Some(&self.owner)).await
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

/// An element of the document. Without a handle it is a frame, whose window comes with the reply.
#[derive(Deserialize, TS)]
#[ts(optional_fields = nullable)]
struct Hit {
    handle: Option<Handle>,
    offset: Option<Point>,
    point: Option<Point>,
}

#[derive(Serialize, TS)]
struct ElementInFocus;
function!(ElementInFocus, reads "elementInFocus" => Hit);

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct ElementAtPoint {
    /// The middle of the viewport, if there is none.
    point: Option<Point>,
    /// Whether the point is measured from the top of the document, and not of the viewport.
    of_document: bool,
}
function!(ElementAtPoint, reads "elementAtPoint" => Hit);

/// The element that has the focus, in whichever frame; a page's body if none has.
pub async fn focused(tab: &Tab) -> Result<Node> {
    Ok(descend(tab, ElementInFocus, |_| ElementInFocus).await?.node)
}

/// The element at a point of the tab, in whichever frame.
pub(super) async fn at_point(tab: &Tab, point: Option<Point>, of_document: bool) -> Result<Found> {
    descend(tab, ElementAtPoint { point, of_document }, |point| ElementAtPoint { point, of_document: false }).await
}

/// Asks the top document for an element. For as long as the answer is a frame, asks `in_frame` there.
async fn descend<F>(tab: &Tab, mut function: F, in_frame: fn(Option<Point>) -> F) -> Result<Found>
where
    F: ReadingFunction<Reply = Hit>,
{
    let mut frame = tab.context().clone();
    loop {
        let Returned { value: Hit { handle, offset, point }, remote } =
            tab.call_reading(&frame, LibraryCall::new(&function)).await?;
        if let Some(handle) = handle {
            return Ok(Found { node: Node { frame, handle }, offset, point });
        }
        frame = remote.first().and_then(RemoteValue::as_window).ok_or_else(frame_gone)?;
        function = in_frame(point);
    }
}

fn frame_gone() -> Error {
    Code::FrameGone.because("the frame is gone")
}
