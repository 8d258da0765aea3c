//! Says a document's lines in fewer words, without losing a control or a piece of text.

use super::Line;

/// The most bytes of page text on one line, so that a budget can cut anywhere.
pub(super) const LONGEST_TEXT: usize = 800;

/// Lines that take their first text as their name.
const NAMED_BY_FIRST_TEXT: &[&str] = &[
    "alert",
    "blockquote",
    "clickable",
    "draggable",
    "editable",
    "focusable",
    "hoverable",
    "listitem",
    "row",
    "status",
    "tooltip",
];

pub(super) fn tidy(lines: impl Iterator<Item = Line>) -> Vec<Line> {
    let mut tidier = Tidier { lines: Vec::new(), open: Vec::new(), dropped_fork: usize::MAX };
    for line in lines {
        tidier.close_to(line.depth);
        tidier.push(line);
    }
    tidier.close_to(0);
    tidier.lines
}

struct Tidier {
    lines: Vec<Line>,
    /// The lines whose content is still coming.
    open: Vec<usize>,
    /// The fork of lines dropped from the end, which the next line inherits.
    dropped_fork: usize,
}

impl Tidier {
    fn push(&mut self, mut line: Line) {
        if self.lines.last().is_some_and(|last| only_labels(last, &line)) {
            self.remove(self.lines.len() - 1);
        }
        line.fork = line.fork.min(std::mem::replace(&mut self.dropped_fork, usize::MAX));
        if self.lines.last().is_some_and(|last| only_labels(&line, last)) {
            self.dropped_fork = line.fork;
            return;
        }
        if !line.is_text() {
            self.open.push(self.lines.len());
        }
        let overflow = take_overflow(&mut line);
        self.lines.push(line);
        self.lines.extend(overflow);
    }

    /// Finishes the open lines at this depth and deeper, innermost first.
    fn close_to(&mut self, depth: usize) {
        while let Some(index) = self.open.pop_if(|index| self.lines[*index].depth >= depth) {
            self.drop_repeated_name(index);
            if !self.dissolve(index) {
                self.absorb_text(index);
            }
        }
    }

    /// A caption or legend is already its container's name.
    fn drop_repeated_name(&mut self, index: usize) {
        if self.lines.get(index + 1).is_some_and(|first| first.is_text() && first.name == self.lines[index].name) {
            self.remove(index + 1);
        }
    }

    /// Removes a container that adds nothing to its content.
    fn dissolve(&mut self, index: usize) -> bool {
        let (line, content) = self.lines[index..].split_first_mut().expect("an open line exists");
        let bare = line.name.is_empty() && line.details.value.is_none() && line.details.states.is_empty();
        let children = content.iter().filter(|inner| inner.depth == line.depth + 1).count();
        let needless = match content.first_mut() {
            None => bare && line.reference.is_none() && line.role != "progressbar",
            Some(_) if children > 1 => false,
            Some(only) if line.is_heading() && line.reference.is_none() && only.name == line.name => {
                only.details.states.push(line.role.clone());
                true
            }
            Some(only) if line.role == "clickable" => (bare || only.name == line.name) && only.reference.is_some(),
            Some(_) => bare && line.role == "listitem",
        };
        if needless {
            content.iter_mut().for_each(|inner| inner.depth -= 1);
            self.remove(index);
        }
        needless
    }

    fn absorb_text(&mut self, index: usize) {
        let (line, content) = self.lines[index..].split_first_mut().expect("an open line exists");
        let alone = content.len() == 1;
        let is_plain = |first: &&mut Line| first.reference.is_none() && !first.has_state("unseen");
        let Some(first) = content.first_mut().filter(is_plain) else { return };
        let takes_name = line.name.is_empty() && NAMED_BY_FIRST_TEXT.contains(&line.role.as_str());
        if takes_name && (first.is_text() || (alone && line.reference.is_some() && !first.name.is_empty())) {
            line.name = std::mem::take(&mut first.name);
            line.details.hint = None;
        } else if line.role == "combobox" && line.details.value.is_none() && first.is_text() && alone {
            line.details.value = Some(std::mem::take(&mut first.name));
        } else {
            return;
        }
        // What follows now parts from the container, wherever it parted from the text.
        self.lines.remove(index + 1);
    }

    fn remove(&mut self, index: usize) {
        let fork = self.lines.remove(index).fork;
        let next_fork = self.lines.get_mut(index).map_or(&mut self.dropped_fork, |next| &mut next.fork);
        *next_fork = fork.min(*next_fork);
    }
}

/// Whether a text says only what the field beside it says by its name.
fn only_labels(text: &Line, field: &Line) -> bool {
    let is_field = matches!(field.role.as_str(), "checkbox" | "combobox" | "radio" | "slider" | "switch" | "textbox");
    is_field && text.is_text() && text.depth == field.depth && text.name == field.name
}

/// Moves what is too long for one line to lines that follow it.
fn take_overflow(line: &mut Line) -> Vec<Line> {
    let mut texts = Vec::new();
    if line.name.len() > LONGEST_TEXT {
        let name = std::mem::take(&mut line.name);
        texts.extend(pieces(&name).map(str::to_owned));
        line.name = texts.remove(0);
    }
    if let Some(value) = line.details.value.take_if(|value| value.len() > LONGEST_TEXT) {
        line.details.states.push("value-below".to_owned());
        texts.extend(lines_of(&value).map(str::to_owned));
    }
    let follower = |name| {
        let (depth, fork) = (line.depth + usize::from(!line.is_text()), usize::MAX / 2);
        let mut follower = Line { depth, fork, role: "text".to_owned(), name, ..Line::default() };
        follower.details.on_screen = line.details.on_screen;
        follower.details.states.extend(line.has_state("unseen").then(|| "unseen".to_owned()));
        follower
    };
    texts.into_iter().map(follower).collect()
}

/// A text's lines, blank ones too, each in pieces that fit.
pub(super) fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| pieces(line).chain(line.is_empty().then_some("")))
}

/// Splits a text into pieces that fit a line, between words where it can.
pub(super) fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let fits = (0..=LONGEST_TEXT.min(text.len())).rfind(|&end| text.is_char_boundary(end))?;
        let space = text[..fits].rfind(' ').filter(|&space| space > 0 && fits < text.len());
        let piece = &text[..space.unwrap_or(fits)];
        text = &text[space.map_or(fits, |space| space + 1)..];
        (!piece.is_empty()).then_some(piece)
    })
}
