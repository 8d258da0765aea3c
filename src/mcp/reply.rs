//! A command's outcome as a tool's result.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use crate::page::see::picture::{Picture, Pixels};
use crate::verbs::Outcome;
use crate::verbs::see::{MODEL_PICTURE_SIDE, Pictured};

/// Models refuse a larger image, and some hosts then cannot go on with the conversation.
const MAX_PICTURE_BYTES: usize = 3_750_000;
const MOST_TILES: u32 = 8;
const TOO_LARGE: &str = "It is too large to show here. Take the viewport or one element instead.";

#[derive(Clone)]
pub struct ToolResult {
    pub outcome: Outcome,
    /// A screenshot as PNGs from top to bottom; none of them if it is too large.
    tiles: Option<Vec<Vec<u8>>>,
}

impl From<Outcome> for ToolResult {
    fn from(outcome: Outcome) -> ToolResult {
        ToolResult { outcome, tiles: None }
    }
}

impl ToolResult {
    /// Adds the picture that a screenshot wrote. A file that nobody asked for goes once it is in the reply.
    pub fn with_picture(mut outcome: Outcome, keep_file: bool) -> ToolResult {
        let mut tiles = Vec::new();
        outcome.amend(|pictured: &mut Pictured| {
            tiles = tiles_of(pictured).unwrap_or_default();
            pictured.path.take_if(|path| !tiles.is_empty() && !keep_file && std::fs::remove_file(path).is_ok());
        });
        ToolResult { outcome, tiles: Some(tiles) }
    }

    /// There is no structured content: some hosts would show the model that alone, and drop the picture.
    pub fn into_result(self, json: bool) -> CallToolResult {
        let text = match self.tiles.as_ref().map(Vec::len) {
            _ if json => Value::Object(self.outcome.to_json()).to_string(),
            Some(0) => format!("{}\n{TOO_LARGE}", self.outcome.to_text()),
            Some(count @ 2..) => format!(
                "{}\nIt comes in {count} parts, top to bottom. For `at`, add {MODEL_PICTURE_SIDE} to y for each part above.",
                self.outcome.to_text()
            ),
            _ => self.outcome.to_text(),
        };
        let pictures = self.tiles.into_iter().flatten();
        let pictures = pictures.map(|png| ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"));
        let content = [ContentBlock::text(text)].into_iter().chain(pictures).collect();
        if self.outcome.is_ok() { CallToolResult::success(content) } else { CallToolResult::error(content) }
    }
}

fn tiles_of(Pictured { path, width, height, .. }: &Pictured) -> Option<Vec<Vec<u8>>> {
    let count = height.div_ceil(MODEL_PICTURE_SIDE);
    let png = std::fs::read(path.as_ref().filter(|_| *width <= MODEL_PICTURE_SIDE && count <= MOST_TILES)?).ok()?;
    let tiles = if count == 1 {
        vec![png]
    } else {
        let (whole, side) = (Picture::decode(&png).ok()?, i64::from(MODEL_PICTURE_SIDE));
        let tile = |index| Pixels { left: 0, top: index * side, right: side, bottom: (index + 1) * side };
        (0..count.into()).map(|index| whole.cropped(tile(index)).encode().ok()).collect::<Option<_>>()?
    };
    tiles.iter().all(|png| png.len() <= MAX_PICTURE_BYTES).then_some(tiles)
}
