//! From the items that a page's documents report to the text that an agent reads.
//!
//! An [`Outline`] is one complete observation. A [`Listing`] is a view of it (all, a filter, a diff) that is handed out
//! in parts that fit a budget. Nothing here does IO.

mod bars;
mod diff;
mod fence;
mod line;
mod listing;
mod lookalikes;
mod omitted;
#[cfg(test)]
mod tests;
mod tidy;
mod views;

pub use bars::Bars;
pub use fence::fence;
pub use line::{Item, Line};
pub use listing::{Listing, Part, characters_to_fill, cut_to_tokens};
pub use omitted::Omitted;

/// The budget of a reply whose caller names none.
pub const DEFAULT_TOKENS: usize = 8000;

/// What one document reported, with the documents of its frames, or why each could not be read.
pub struct Document<Key> {
    pub key: Key,
    pub items: Vec<Item>,
    pub frames: Vec<Result<Document<Key>, String>>,
}

/// Everything that a page showed at one moment, in reading order.
#[derive(Debug, Clone, Default)]
pub struct Outline {
    pub lines: Vec<Line>,
}

impl Outline {
    /// `ref_of` gives the session's ref for an element's id in a document. It is asked in reading order.
    pub fn new<Key>(document: Document<Key>, ref_of: &mut impl FnMut(&Key, u64) -> u64) -> Self {
        let mut lines = join_frames(document, ref_of);
        lookalikes::tell_apart(&mut lines);
        Self { lines }
    }

    pub fn is_whole(&self) -> bool {
        self.lines.iter().all(|line| line.details.unread == 0)
    }
}

fn join_frames<Key>(document: Document<Key>, ref_of: &mut impl FnMut(&Key, u64) -> u64) -> Vec<Line> {
    let mut frames: Vec<_> = document.frames.into_iter().map(Some).collect();
    let mut own = tidy::tidy(document.items.into_iter().map(Line::from));
    mark_behind_modal(&mut own);
    let mut lines = Vec::with_capacity(own.len());
    for mut line in own {
        line.reference = line.reference.map(|id| ref_of(&document.key, id));
        let mut inner = match line.details.frame.and_then(|index| frames.get_mut(index)?.take()) {
            Some(Ok(frame)) => join_frames(frame, ref_of),
            Some(Err(reason)) => {
                line.unreadable = Some(reason);
                Vec::new()
            }
            None => Vec::new(),
        };
        inner.iter_mut().for_each(|inner| place_in_frame(inner, &line));
        if !inner.is_empty() {
            line.details.hint = None;
            line.drop_state("focused");
        }
        lines.push(line);
        lines.append(&mut inner);
    }
    lines
}

fn place_in_frame(line: &mut Line, frame: &Line) {
    line.depth += frame.depth + 1;
    line.fork += frame.fork + 1;
    // Each document numbers its destinations for itself.
    line.details.to = line.details.to.map(|to| to.wrapping_add(frame.reference.unwrap_or(0) << 32));
    line.behind_modal |= frame.behind_modal;
    line.details.on_screen &= frame.details.on_screen;
    if !frame.has_state("focused") {
        line.drop_state("focused");
    }
}

/// Marks all of a document's lines but those of its topmost modal dialog and of whatever else lies on top.
fn mark_behind_modal(lines: &mut [Line]) {
    if !lines.iter().any(|line| line.has_state("modal")) {
        return;
    }
    let mut index = 0;
    while index < lines.len() {
        if lines[index].details.on_top {
            index = end_of(lines, index);
        } else {
            lines[index].behind_modal = true;
            index += 1;
        }
    }
}

/// The index just past a line's last descendant.
fn end_of(lines: &[Line], index: usize) -> usize {
    index + 1 + lines[index + 1..].iter().take_while(|line| line.depth > lines[index].depth).count()
}

/// Each entry's parent, given the depths of a tree in reading order.
fn parents(depths: impl Iterator<Item = usize>) -> Vec<Option<usize>> {
    let mut open: Vec<(usize, usize)> = Vec::new();
    let parent_of = |(index, depth)| {
        while open.last().is_some_and(|&(_, outer)| outer >= depth) {
            open.pop();
        }
        let parent = open.last().map(|&(parent, _)| parent);
        open.push((index, depth));
        parent
    };
    depths.enumerate().map(parent_of).collect()
}
