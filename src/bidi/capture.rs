//! The commands that make a picture or a PDF of a page.
//! <https://www.w3.org/TR/webdriver-bidi/#command-browsingContext-captureScreenshot>

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{ContextId, Reads, command};

/// A rectangle in CSS pixels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Serialize)]
pub struct CaptureScreenshot {
    pub context: ContextId,
    pub origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clip: Option<Clip>,
}
command!(CaptureScreenshot, "browsingContext.captureScreenshot" => Captured, on context);

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Viewport,
    Document,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Clip {
    Box(Area),
}

#[derive(Deserialize)]
pub struct Captured {
    /// The file, in base64.
    pub data: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Print {
    pub context: ContextId,
    pub background: bool,
    /// `portrait` or `landscape`.
    pub orientation: &'static str,
    pub page: Paper,
    pub page_ranges: Vec<String>,
    pub scale: f64,
}
command!(Print, "browsingContext.print" => Captured, on context);
impl Reads for Print {}

/// In centimetres.
#[derive(Serialize)]
pub struct Paper {
    pub width: f64,
    pub height: f64,
}
