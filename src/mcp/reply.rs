//! A command's outcome as a tool's result.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use crate::verbs::Outcome;
use crate::verbs::see::Pictured;

/// Models refuse an image beyond these bounds, and some hosts then cannot go on with the conversation.
const MAX_PICTURE_SIDE: u32 = 8000;
const MAX_PICTURE_BYTES: usize = 3_750_000;
const TOO_LARGE: &str = "It is too large to show here. Take the viewport or one element instead.";

#[derive(Clone)]
pub struct ToolResult {
    pub outcome: Outcome,
    picture: Option<Picture>,
}

#[derive(Clone)]
enum Picture {
    Png(Vec<u8>),
    TooLarge,
}

impl From<Outcome> for ToolResult {
    fn from(outcome: Outcome) -> ToolResult {
        ToolResult { outcome, picture: None }
    }
}

impl ToolResult {
    /// Adds the picture that a screenshot wrote. A file that nobody asked for goes once it is in the reply.
    pub fn with_picture(mut outcome: Outcome, keep_file: bool) -> ToolResult {
        let mut png = None;
        outcome.amend(|pictured: &mut Pictured| {
            let is_small = pictured.width.max(pictured.height) <= MAX_PICTURE_SIDE;
            let read = pictured.path.as_ref().and_then(|path| std::fs::read(path).ok());
            png = read.filter(|png| is_small && png.len() <= MAX_PICTURE_BYTES);
            pictured.path.take_if(|path| png.is_some() && !keep_file && std::fs::remove_file(path).is_ok());
        });
        ToolResult { outcome, picture: Some(png.map_or(Picture::TooLarge, Picture::Png)) }
    }

    /// There is no structured content: some hosts would show the model that alone, and drop the picture.
    pub fn into_result(self, json: bool) -> CallToolResult {
        let is_ok = self.outcome.is_ok();
        let text = if json { Value::Object(self.outcome.to_json()).to_string() } else { self.outcome.to_text() };
        let (text, picture) = match self.picture {
            Some(Picture::Png(png)) => (text, Some(ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"))),
            Some(Picture::TooLarge) if !json => (format!("{text}\n{TOO_LARGE}"), None),
            _ => (text, None),
        };
        let content = [ContentBlock::text(text)].into_iter().chain(picture).collect();
        if is_ok { CallToolResult::success(content) } else { CallToolResult::error(content) }
    }
}
