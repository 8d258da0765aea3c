//! One line of a snapshot, and how it is written.

use std::fmt::{self, Write};

use serde::Deserialize;
use ts_rs::TS;

use crate::util::push_printable;

/// A line as the page library reports it: depth, fork, role, name, element id (0 for none) and details.
#[derive(Debug, Deserialize, TS)]
pub struct Item(
    usize,
    usize,
    String,
    String,
    u64,
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    Details,
);

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
#[ts(optional_fields, rename = "ItemDetails")]
pub struct Details {
    pub value: Option<String>,
    #[ts(as = "Option<_>", optional)]
    pub states: Vec<String>,
    pub url: Option<String>,
    /// The same for a document's links that lead to the same place.
    pub to: Option<u64>,
    /// A hint at the purpose of a control without a name.
    pub hint: Option<String>,
    /// The entries that hovering shows.
    pub menu: Option<String>,
    #[ts(as = "Option<_>", optional)]
    pub may_hover: bool,
    #[ts(as = "Option<_>", optional)]
    pub on_screen: bool,
    /// Whether this is a dialog, menu or the like that nothing covers.
    #[ts(as = "Option<_>", optional)]
    pub on_top: bool,
    pub frame: Option<usize>,
    /// Which of the page library's readings of the element this line shows.
    #[ts(as = "Option<_>", optional)]
    pub version: u32,
    /// About how many lines it stands in for, in an outline that passed over them.
    #[ts(as = "Option<_>", optional)]
    pub unread: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Line {
    pub depth: usize,
    /// The DOM level of the nearest ancestor shared with the line before. It shows the boxes that have no line.
    pub fork: usize,
    pub role: String,
    pub name: String,
    pub reference: Option<u64>,
    pub details: Details,
    /// The nearby text that tells this control from its look-alikes.
    pub context: Option<String>,
    /// Whether it is one of very many look-alikes, each in a row that shows its context anyway.
    pub context_is_in_row: bool,
    /// Its place among look-alikes that no text tells apart.
    pub ordinal: Option<(usize, usize)>,
    /// Why this frame's content is missing.
    pub unreadable: Option<String>,
    pub behind_modal: bool,
    /// How many lines inside it are left out, because the last page had them too.
    pub folded: usize,
}

impl From<Item> for Line {
    fn from(Item(depth, fork, role, name, id, details): Item) -> Self {
        Self { depth, fork, role, name, reference: (id != 0).then_some(id), details, ..Self::default() }
    }
}

impl Line {
    pub fn is_text(&self) -> bool {
        self.role == "text"
    }

    pub fn is_heading(&self) -> bool {
        self.role.strip_prefix('h').is_some_and(|level| level.parse::<u32>().is_ok())
    }

    /// Its ref, with the version of the meaning that the ref has for whoever reads this line.
    pub fn shown_ref(&self) -> Option<(u64, u32)> {
        self.reference.map(|number| (number, self.details.version))
    }

    pub fn has_state(&self, state: &str) -> bool {
        self.details.states.iter().any(|own| own == state)
    }

    pub fn drop_state(&mut self, state: &str) {
        self.details.states.retain(|own| own != state);
    }

    /// The line without its indentation. The page's words are always in quotes, so they cannot pose as a ref or state.
    pub fn written(&self, with_url: bool) -> String {
        let mut text = String::with_capacity(self.name.len() + 32);
        self.write(&mut text, with_url).expect("writing to a string cannot fail");
        text
    }

    fn write(&self, out: &mut String, with_url: bool) -> fmt::Result {
        if self.is_text() {
            out.push('"');
            push_printable(out, &self.name, |c| breaks_line(c).then_some(""));
            return out.write_str(if self.has_state("unseen") { "\" unseen" } else { "\"" });
        }
        if let Some(number) = self.reference {
            write!(out, "@e{number} ")?;
        }
        out.push_str(&self.role);
        quote(out, " ", Some(&self.name).filter(|name| !name.is_empty()));
        quote(out, " = ", self.details.value.as_ref());
        for state in &self.details.states {
            write!(out, " {state}")?;
        }
        quote(out, " hint=", self.details.hint.as_ref().filter(|hint| !hint.is_empty()));
        quote(out, " in ", self.context.as_ref());
        if let Some((place, count)) = self.ordinal {
            write!(out, " ({place} of {count})")?;
        }
        quote(out, " hover-menu=", self.details.menu.as_ref());
        if self.details.may_hover && self.details.menu.is_none() {
            out.push_str(" hover-menu?");
        }
        let url = self.details.url.as_ref().filter(|url| !url.is_empty());
        quote(out, " url=", url.filter(|_| with_url || self.unreadable.is_some()));
        quote(out, " unreadable=", self.unreadable.as_ref());
        if self.folded > 0 {
            write!(out, " … {} lines as on the last page", self.folded)?;
        }
        Ok(())
    }
}

fn breaks_line(c: char) -> bool {
    matches!(c, '\n' | '\u{2028}' | '\u{2029}')
}

fn quote(out: &mut String, lead: &str, text: Option<&String>) {
    let Some(text) = text else { return };
    out.push_str(lead);
    out.push('"');
    push_printable(out, text, |c| match c {
        '"' => Some("\\\""),
        '\\' => Some("\\\\"),
        _ => breaks_line(c).then_some("\\n"),
    });
    out.push('"');
}
