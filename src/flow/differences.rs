//! Where two browsers' snapshots of the same step differ.

use similar::TextDiff;

use super::Run;

/// One browser's snapshot against the first browser's.
pub(super) struct Difference<'r> {
    pub labels: [&'r str; 2],
    /// Unified: `-` is only in the first, `+` only in the other.
    pub lines: String,
}

/// A snapshot without its fence and its refs, which no two sessions share.
pub(super) fn comparable(snapshot: &str) -> String {
    let is_fence = |line: &str| line.starts_with("<untrusted-page-") || line.starts_with("</untrusted-page-");
    snapshot.lines().filter(|line| !is_fence(line)).map(|line| without_ref(line) + "\n").collect()
}

fn without_ref(line: &str) -> String {
    let content = line.trim_start();
    let after = content.strip_prefix("@e").and_then(|rest| rest.trim_start_matches(char::is_numeric).strip_prefix(' '));
    format!("{}{}", &line[..line.len() - content.len()], after.unwrap_or(content))
}

impl Run {
    pub(super) fn differences_at(&self, step: usize) -> Vec<Difference<'_>> {
        let mut seen =
            self.lanes.iter().filter_map(|lane| Some((&lane.label, lane.steps.get(step)?.outline.as_ref()?)));
        let Some((first_label, first)) = seen.next() else { return Vec::new() };
        let differing = seen.filter(|(_, other)| *other != first).map(|(label, other)| {
            let lines = TextDiff::from_lines(first, other).unified_diff().context_radius(2).to_string();
            Difference { labels: [first_label, label], lines }
        });
        differing.collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn refs_and_fences_are_no_difference() {
        let snapshot = "<untrusted-page-x1>\nmain\n  @e12 link \"@e3 \"\n  \"@each one\"\n</untrusted-page-x1>";
        assert_eq!(super::comparable(snapshot), "main\n  link \"@e3 \"\n  \"@each one\"\n");
    }
}
