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
        let [old, new] = comparable([earlier, self], &[]);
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
                    reference: line.shown_ref().filter(|_| mark != '-'),
                    ..Row::default()
                });
            }
        }
        Listing::new(rows)
    }

    pub fn differs_only_in_focus(&self, earlier: &Outline) -> bool {
        let [old, new] = comparable([earlier, self], &["focused"]);
        old == new
    }
}

/// The lines without what changes merely because of their neighbours, or of how they were asked for.
fn comparable(outlines: [&Outline; 2], ignored_states: &[&str]) -> [Vec<String>; 2] {
    // A dialog disables what lies behind it, and its own controls are no look-alikes of those.
    let lines = outlines.iter().flat_map(|outline| &outline.lines);
    let behind_modal: HashSet<_> = lines.filter(|line| line.behind_modal).filter_map(|line| line.reference).collect();
    let plain = |line: &Line| {
        let mut line = Line { ordinal: None, ..line.clone() };
        (line.details.menu, line.details.may_hover) = (None, false);
        ignored_states.iter().for_each(|state| line.drop_state(state));
        if line.reference.is_some_and(|number| behind_modal.contains(&number)) {
            line.drop_state("disabled");
            line.context = None;
        }
        line.written(false)
    };
    outlines.map(|outline| outline.lines.iter().map(plain).collect())
}

fn refs(outline: &Outline) -> HashSet<u64> {
    outline.lines.iter().filter_map(|line| line.reference).collect()
}
