//! What a reading of a page could not give, which its reply must say.

use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
pub struct Omitted {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    partial: Vec<PartlyDrawn>,
    /// How many texts were left out because no person can see them.
    #[serde(skip_serializing_if = "is_zero")]
    concealed: usize,
    /// How many terminals or editors paint their text on a canvas.
    #[serde(skip_serializing_if = "is_zero")]
    canvas_texts: usize,
    /// How many tools the page offers through WebMCP.
    #[serde(skip_serializing_if = "is_zero")]
    site_tools: usize,
}

/// A list, a grid or an editor that keeps only the rows near the view in the page.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
struct PartlyDrawn {
    kind: String,
    drawn: u64,
    /// As it declares, or estimated from its height.
    total: u64,
    /// Whether it was scrolled through. `drawn` is then how many rows that reached.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    scrolled: bool,
    /// Whether it also draws only some of its columns.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    lacks_columns: bool,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Omitted {
    pub fn add(&mut self, other: &Omitted) {
        self.partial.extend_from_slice(&other.partial);
        self.concealed += other.concealed;
        self.canvas_texts += other.canvas_texts;
        self.site_tools += other.site_tools;
    }

    pub fn has_virtual_lists(&self) -> bool {
        !self.partial.is_empty()
    }
}

/// A line for each thing, each ending in a line break.
impl fmt::Display for Omitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.concealed > 0 {
            let texts = if self.concealed == 1 { "text" } else { "texts" };
            writeln!(f, "Left out: {} {texts} that no person can see.", self.concealed)?;
        }
        if self.canvas_texts > 0 {
            writeln!(f, "A terminal or an editor paints its text on a canvas. Take a `screenshot` to read it.")?;
        }
        if self.site_tools > 0 {
            let tools = if self.site_tools == 1 { "tool" } else { "tools" };
            writeln!(f, "The page offers {} {tools} for agents: see `tools list`.", self.site_tools)?;
        }
        self.partial.iter().try_for_each(|part| writeln!(f, "This is partial: {part}"))
    }
}

impl fmt::Display for PartlyDrawn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let PartlyDrawn { kind, drawn, total, scrolled, lacks_columns } = self;
        let (one, rows) = if kind == "editor" { ("an", "lines") } else { ("a", "rows") };
        let columns = if *lacks_columns { ", and not all columns" } else { "" };
        if *scrolled {
            write!(f, "scrolling through {one} {kind} reached {drawn} of about {total} {rows}{columns}. ")?;
            write!(f, "For the others, give a longer `--timeout`, or scroll it with `wheel` and look again.")
        } else {
            write!(f, "{one} {kind} draws only {drawn} of about {total} {rows}{columns}. ")?;
            write!(f, "If it scrolls, `find`, `read` and `extract` go through all of it, and `wheel` moves it.")
        }
    }
}
