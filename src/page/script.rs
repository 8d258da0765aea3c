//! Shorthands for calling the page library, whose functions are declared beside the code that calls them.

use serde::Serialize;
use ts_rs::TS;

use super::meaning::add_replacement_ref;
use crate::bidi::ContextId;
use crate::bidi::script::{LocalValue, SharedReference};
use crate::error::Result;
pub(crate) use crate::session::library::function;
pub use crate::session::library::{ActingFunction, LibraryCall, ReadingFunction, Refusal, Returned};
pub use crate::session::state::Identity;
use crate::session::{InputTab, Tab};

/// Calls a function that sends no input, in one frame of the tab.
pub async fn read<F: ReadingFunction>(tab: &Tab, frame: &ContextId, function: &F) -> Result<F::Reply> {
    let returned = tab.call_reading(frame, LibraryCall::new(function)).await;
    Ok(returned.map_err(|refusal| add_replacement_ref(tab, frame, refusal))?.value)
}

/// For a caller that goes on to read the tab's events: it has all that came before the reply.
pub async fn read_after_events<F: ReadingFunction>(tab: &Tab, frame: &ContextId, function: &F) -> Result<F::Reply> {
    Ok(tab.call_reading(frame, LibraryCall::new(function).after_events()).await?.value)
}

/// Calls a function that sends or prepares input.
pub async fn act<F: ActingFunction>(tab: &InputTab, frame: &ContextId, function: &F) -> Result<F::Reply> {
    act_on(tab, frame, function, None).await
}

/// The same, for a function that takes a node after its arguments.
pub async fn act_on<F: ActingFunction>(
    tab: &InputTab,
    frame: &ContextId,
    function: &F,
    node: Option<&SharedReference>,
) -> Result<F::Reply> {
    let call = LibraryCall::new(function).with_nodes(node.cloned().map(LocalValue::Node));
    Ok(tab.call_acting(frame, call).await.map_err(|refusal| add_replacement_ref(tab, frame, refusal))?.value)
}

#[derive(Serialize, TS)]
struct Identify;
function!(Identify, reads "identify" => Identity);

pub async fn identify(tab: &Tab) -> Result<Identity> {
    read(tab, tab.context(), &Identify).await
}
