//! Listing and running the tools that a page offers through WebMCP.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::checkpoint::{self, Intent};
use super::devices::Devices;
use super::{Aftermath, Followed};
use crate::bidi::ContextId;
use crate::error::{Code, Result};
use crate::page::script::{self, function};
use crate::session::{InputTab, Tab};
use crate::util::one_line;

/// All of it is the page's text.
#[derive(Deserialize, TS)]
pub struct SiteTool {
    pub name: String,
    pub title: String,
    pub description: String,
    /// A JSON Schema; empty if the tool takes no input.
    pub schema: String,
    pub read_only: bool,
}

#[derive(Deserialize, TS)]
struct ToolResult {
    failed: bool,
    text: String,
}

#[derive(Serialize, TS)]
struct ListTools;
function!(ListTools, reads "listTools" => Vec<SiteTool>);

#[derive(Serialize, TS)]
struct StartTool<'a> {
    op: &'a str,
    name: &'a str,
    /// A JSON object.
    input: &'a str,
}
function!(StartTool<'_>, acts "startTool" => ());

#[derive(Serialize, TS)]
struct AwaitToolResult;
function!(AwaitToolResult, reads "toolResult" => ToolResult);

/// The top document's first, and then those of its frames that have its origin.
pub async fn list(tab: &Tab) -> Result<Vec<(ContextId, SiteTool)>> {
    let origin_of = |url: &str| url::Url::parse(url).ok().map(|url| url.origin());
    let mut frames = tab.frames();
    frames.retain(|(_, frame)| frame.parent.is_none() || origin_of(&frame.url) == origin_of(&tab.url()));
    frames.sort_by_key(|(context, frame)| (frame.parent.is_some(), context.clone()));
    let lists =
        join_all(Vec::from_iter(frames.iter().map(|(context, _)| script::read(tab, context, &ListTools)))).await;
    let mut tools = Vec::new();
    for ((context, frame), list) in frames.into_iter().zip(lists) {
        // A frame may go at any moment.
        let list = if frame.parent.is_some() { list.unwrap_or_default() } else { list? };
        tools.extend(list.into_iter().map(|tool| (context.clone(), tool)));
    }
    Ok(tools)
}

/// The frame that offers the tool.
pub async fn find(tab: &Tab, name: &str) -> Result<ContextId> {
    let found = list(tab).await?.into_iter().find(|(_, tool)| tool.name == name);
    found.map(|(frame, _)| frame).ok_or_else(|| Code::NoSuchTool.because(format!("the page has no tool {name:?}")))
}

/// The result is absent if a dialog or another page came before it.
pub async fn call(tab: &InputTab, frame: &ContextId, name: &str, input: &str) -> Result<(Option<String>, Followed)> {
    tab.require_no_dialog()?;
    Devices::of(tab).await?;
    checkpoint::pass(tab, Intent::Tool(frame)).await?;
    let aftermath = Aftermath::begin(tab);
    tab.effect().dispatching();
    let start = StartTool { op: &tab.call().op_id, name, input };
    match tab.call().within("the tool to start", script::act(tab, frame, &start)).await {
        Err(withdrawn) if withdrawn.code == Code::NoSuchTool => {
            tab.effect().came_to_nothing();
            return Err(withdrawn);
        }
        Err(error) if error.code != Code::DialogOpen => return Err(error),
        _ => tab.effect().committed(),
    }
    let text = match tab.call().within("the tool to end", script::read(tab, frame, &AwaitToolResult)).await {
        Ok(ToolResult { failed: true, text }) => {
            return Err(Code::ToolFailed.because(format!("the tool threw {:?}", one_line(&text, 1000))));
        }
        Ok(ToolResult { text, .. }) => Some(text),
        Err(error) if matches!(error.code, Code::DialogOpen | Code::FrameGone | Code::BrowserError) => None,
        Err(error) => return Err(error),
    };
    Ok((text, aftermath.after_script().await))
}
