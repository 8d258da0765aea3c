//! A site's header, navigation and footer, which need not be shown again with each of its pages.

use std::collections::HashSet;

use super::{Line, Outline, end_of};

/// Fewer lines cost less than the note that stands for them.
const FEWEST_FOLDED: usize = 3;

/// The lines of such bars that the agent has been shown.
#[derive(Default)]
pub struct Bars(HashSet<String>);

impl Bars {
    /// The outline without the known lines of its bars. What is new in a bar stays, and so does every field.
    pub fn fold(&self, outline: &Outline) -> Outline {
        let (lines, mut kept) = (&outline.lines, Vec::new());
        let mut index = 0;
        while let Some(bar) = lines.get(index) {
            let end = if is_bar(bar) { end_of(lines, index) } else { index + 1 };
            let inner = &lines[index + 1..end];
            let is_new = |line: &&Line| !self.0.contains(&key(bar, line)) || is_field(line);
            let new = Vec::from_iter(inner.iter().filter(is_new));
            kept.push(bar.clone());
            match inner.len() - new.len() {
                ..FEWEST_FOLDED => kept.extend_from_slice(inner),
                folded => {
                    kept.last_mut().into_iter().for_each(|bar| bar.folded = folded);
                    kept.extend(new.into_iter().map(|line| Line { depth: bar.depth + 1, ..line.clone() }));
                }
            }
            index = end;
        }
        Outline { lines: kept }
    }

    /// The bars of this page, as far as they were known or are in the text that was shown of it.
    pub fn after_showing(&self, outline: &Outline, shown: &str) -> Bars {
        let lines = &outline.lines;
        let bars = lines.iter().enumerate().filter(|(_, line)| is_bar(line));
        let inner = bars.flat_map(|(at, bar)| lines[at + 1..end_of(lines, at)].iter().map(move |line| (bar, line)));
        let is_known = |(key, line): &(String, &Line)| self.0.contains(key) || shown.contains(&line.written(false));
        Bars(inner.map(|(bar, line)| (key(bar, line), line)).filter(is_known).map(|(key, _)| key).collect())
    }
}

fn is_bar(line: &Line) -> bool {
    matches!(line.role.as_str(), "banner" | "navigation" | "contentinfo") && !line.behind_modal
}

fn is_field(line: &Line) -> bool {
    matches!(line.role.as_str(), "textbox" | "searchbox" | "combobox")
}

/// Without the ref and what tells it from look-alikes, which differ from page to page.
fn key(bar: &Line, line: &Line) -> String {
    let plain = Line { reference: None, context: None, ordinal: None, ..line.clone() };
    format!("{} {} {}", bar.role, bar.name, plain.written(false))
}
