//! Which of an outline's lines each kind of view shows.

use super::listing::Row;
use super::{Line, Listing, Outline, end_of, parents};

/// A match inside a row or list item of at most this many lines brings all of it.
const MOST_LINES_OF_ENTRY: usize = 16;

impl Outline {
    /// Every line, with nothing folded.
    pub fn complete(&self, with_urls: bool) -> Listing {
        Listing::new(self.rows(|_| true, |line| line.written(with_urls)))
    }

    /// The page as a person can use it: what lies behind a modal dialog is folded to one line.
    pub fn usable(&self, only_controls: bool, with_urls: bool) -> Listing {
        let wanted = |line: &Line| {
            !only_controls || line.reference.is_some() || line.role == "options" || line.role.ends_with("dialog")
        };
        let write = |line: &Line| match line.context_is_in_row && !only_controls {
            true => Line { context: None, ..line.clone() }.written(with_urls),
            false => line.written(with_urls),
        };
        let mut rows = self.rows(|index| !self.lines[index].behind_modal && wanted(&self.lines[index]), write);
        let folded =
            self.lines.iter().filter(|line| line.behind_modal).map(|line| line.details.unread.max(1)).sum::<usize>();
        if folded > 0 {
            let text = format!("… behind the dialog: {}{folded} lines", if self.is_whole() { "" } else { "about " });
            rows.push(Row { text, on_screen: true, ..Row::default() });
        }
        Listing::new(rows)
    }

    /// The index and ref of what is worth hovering over: what is marked so, then the navigation's controls.
    pub fn hover_candidates(&self) -> Vec<(usize, u64)> {
        let parents = parents(self.lines.iter().map(|line| line.depth));
        let is_marked = |index: usize| self.lines[index].details.may_hover;
        let in_navigation = |index: usize| {
            let mut lineage = std::iter::successors(Some(index), |&index| parents[index]);
            lineage.any(|index| matches!(self.lines[index].role.as_str(), "banner" | "menubar" | "navigation"))
        };
        let open = |line: &Line| line.details.on_screen && !line.behind_modal && line.details.menu.is_none();
        let lines = self
            .lines
            .iter()
            .enumerate()
            .filter(|(index, line)| open(line) && (is_marked(*index) || in_navigation(*index)));
        let mut candidates: Vec<_> = lines.filter_map(|(index, line)| Some((index, line.reference?))).collect();
        candidates.sort_by_key(|&(index, _)| !is_marked(index));
        candidates
    }

    /// The lines that hold the text, whatever its case, with the rows they are in; and the number of matches.
    pub fn find(&self, text: &str, with_urls: bool) -> (Listing, usize) {
        let parents = parents(self.lines.iter().map(|line| line.depth));
        let is_entry = |&index: &usize| matches!(self.lines[index].role.as_str(), "row" | "listitem" | "clickable");
        let mut shown = vec![false; self.lines.len()];
        let matches = self.matches(text);
        for &(first, last) in &matches {
            shown[first..=last].fill(true);
            let lineage = || std::iter::successors(Some(first), |&index| parents[index]);
            if let Some(entry) = lineage().take(2).find(is_entry) {
                let end = end_of(&self.lines, entry);
                shown[entry..if end - entry <= MOST_LINES_OF_ENTRY { end } else { entry + 1 }].fill(true);
            }
            // Text inside a control is of little use without that control's ref.
            if let Some(control) = lineage().find(|&index| self.lines[index].reference.is_some()) {
                shown[control] = true;
            }
        }
        let mut rows = self.rows(|index| shown[index], |line| line.written(with_urls));
        let lines = self.lines.iter().zip(&shown).filter(|(_, shown)| **shown);
        for (row, (line, _)) in rows.iter_mut().zip(lines) {
            row.on_screen = false;
            row.text.push_str(if line.behind_modal { " (behind the dialog)" } else { "" });
        }
        (Listing::new(rows), matches.len())
    }

    /// The first and last line of each match. A phrase may run through a link, and so over several lines.
    fn matches(&self, text: &str) -> Vec<(usize, usize)> {
        let mut page = String::new();
        let mut starts = Vec::with_capacity(self.lines.len());
        for line in &self.lines {
            starts.push(page.len());
            let said = [Some(&line.name), line.details.value.as_ref(), line.details.hint.as_ref()];
            said.into_iter().flatten().for_each(|text| push_folded(&mut page, text));
        }
        let mut sought = String::new();
        push_folded(&mut sought, text);
        let line_at = |offset: usize| starts.partition_point(|&start| start <= offset) - 1;
        let found = page.match_indices(sought.trim_end()).filter(|(_, found)| !found.is_empty());
        let mut matches: Vec<_> = found.map(|(at, found)| (line_at(at), line_at(at + found.len() - 1))).collect();
        matches.dedup();
        matches
    }

    /// The chosen lines, each indented under those of its ancestors that are chosen too.
    fn rows(&self, chosen: impl Fn(usize) -> bool, write: impl Fn(&Line) -> String) -> Vec<Row> {
        let mut open: Vec<usize> = Vec::new();
        let mut rows = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            while open.pop_if(|depth| *depth >= line.depth).is_some() {}
            if chosen(index) {
                let (on_screen, unread, reference) = (line.details.on_screen, line.details.unread, line.shown_ref());
                rows.push(Row { depth: open.len(), text: write(line), on_screen, unread, reference });
                open.push(line.depth);
            }
        }
        rows
    }
}

fn push_folded(out: &mut String, text: &str) {
    for word in text.split_whitespace() {
        out.push_str(&word.to_lowercase());
        out.push(' ');
    }
}
