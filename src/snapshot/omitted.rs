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
}

/// A list, a grid or an editor that keeps only the rows near the view in the page.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
struct PartlyDrawn {
    kind: String,
    drawn: u64,
    /// As it declares, or estimated from its height.
    total: u64,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Omitted {
    pub fn add(&mut self, other: &Omitted) {
        self.partial.extend_from_slice(&other.partial);
        self.concealed += other.concealed;
    }
}

/// A line for each thing, each ending in a line break.
impl fmt::Display for Omitted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.concealed > 0 {
            let texts = if self.concealed == 1 { "text" } else { "texts" };
            writeln!(f, "Left out: {} {texts} that no person can see.", self.concealed)?;
        }
        self.partial.iter().try_for_each(|PartlyDrawn { kind, drawn, total }| {
            let (one, rows) = if kind == "editor" { ("an", "lines") } else { ("a", "rows") };
            write!(f, "This is partial: {one} {kind} draws only {drawn} of about {total} {rows}. ")?;
            writeln!(f, "Scroll it with `wheel` and look again for the others.")
        })
    }
}
