//! A command's outcome as a tool's result.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use crate::verbs::Outcome;

/// Models refuse an image beyond these bounds, and some hosts then cannot go on with the conversation.
const MAX_PICTURE_SIDE: u64 = 8000;
const MAX_PICTURE_BYTES: usize = 3_750_000;

#[derive(Clone)]
pub struct ToolResult {
    pub outcome: Outcome,
    png: Option<Vec<u8>>,
}

impl From<Outcome> for ToolResult {
    fn from(outcome: Outcome) -> ToolResult {
        ToolResult { outcome, png: None }
    }
}

impl ToolResult {
    /// Adds the picture that a screenshot wrote. A file that nobody asked for goes once it is in the reply.
    pub fn with_picture(mut outcome: Outcome, keep_file: bool) -> ToolResult {
        let path = outcome.field("path").unwrap_or_default().to_owned();
        let is_too_long = |side| outcome.json.get(side).and_then(Value::as_u64) > Some(MAX_PICTURE_SIDE);
        let fits = |png: &Vec<u8>| png.len() <= MAX_PICTURE_BYTES && !["width", "height"].into_iter().any(is_too_long);
        let png = std::fs::read(&path).ok().filter(fits);
        if png.is_none() {
            outcome.text.push_str("\nIt is too large to show here. Take the viewport or one element instead.");
        } else if !keep_file && std::fs::remove_file(&path).is_ok() {
            outcome.json.shift_remove("path");
            outcome.text = outcome.text.replacen(&format!("wrote {path}: "), "", 1);
        }
        ToolResult { outcome, png }
    }

    /// There is no structured content: some hosts would show the model that alone, and drop the picture.
    pub fn into_result(self, json: bool) -> CallToolResult {
        let is_ok = self.outcome.is_ok();
        let text = if json { Value::Object(self.outcome.json).to_string() } else { self.outcome.text };
        let picture = self.png.map(|png| ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"));
        let content = [ContentBlock::text(text)].into_iter().chain(picture).collect();
        if is_ok { CallToolResult::success(content) } else { CallToolResult::error(content) }
    }
}
