//! What changed between two outlines of one page.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::listing::Row;
use super::{Line, Listing, Outline};

/// Past this the diff is still right, only longer than it need be.
const SEARCH_TIME: Duration = Duration::from_millis(500);

impl Outline {
    /// The lines that came (`+`), went (`-`), or kept their ref and changed (`~`).
    pub fn changes_since(&self, earlier: &Outline, only_controls: bool) -> Listing {
        let (old, new) = (comparable(earlier), comparable(self));
        let deadline = Some(Instant::now() + SEARCH_TIME);
        let steps = similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);
        let (old_refs, new_refs) = (refs(earlier), refs(self));
        let has = |refs: &HashSet<u64>, line: &Line| line.reference.is_some_and(|number| refs.contains(&number));

        let mut rows = Vec::new();
        for (tag, olds, news) in steps.iter().map(|step| step.as_tag_tuple()) {
            if tag == DiffTag::Equal {
                continue;
            }
            let gone = earlier.lines[olds].iter().filter(|line| !has(&new_refs, line)).map(|line| ('-', line));
            let come = self.lines[news].iter().map(|line| (if has(&old_refs, line) { '~' } else { '+' }, line));
            for (mark, line) in gone.chain(come).filter(|(_, line)| !only_controls || line.reference.is_some()) {
                // Under a budget, what has come matters more than what has gone.
                let on_screen = line.details.on_screen && mark != '-';
                rows.push(Row {
                    depth: 0,
                    text: format!("{mark} {}", line.written(false)),
                    on_screen,
                    ..Row::default()
                });
            }
        }
        Listing::new(rows)
    }
}

/// The lines without what changes merely because of their neighbours, or of how they were asked for.
fn comparable(outline: &Outline) -> Vec<String> {
    let plain = |line: &Line| {
        let mut line = Line { ordinal: None, ..line.clone() };
        (line.details.menu, line.details.may_hover) = (None, false);
        if line.behind_modal {
            line.drop_state("disabled");
        }
        line.written(false)
    };
    outline.lines.iter().map(plain).collect()
}

fn refs(outline: &Outline) -> HashSet<u64> {
    outline.lines.iter().filter_map(|line| line.reference).collect()
}
