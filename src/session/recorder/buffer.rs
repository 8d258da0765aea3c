//! The latest entries of a log, and which of them are new to a reader.

use std::collections::VecDeque;

use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct Numbered<T> {
    pub id: u64,
    #[serde(flatten)]
    pub entry: T,
    /// The cursor just after the entry was added or last changed.
    #[serde(skip)]
    changed_at: u64,
}

/// What was added or changed after some cursor.
pub struct Since<T> {
    pub entries: Vec<Numbered<T>>,
    /// The cursor that leaves all of these out.
    pub cursor: u64,
    /// Whether entries that the reader has not seen were dropped for room.
    pub overflowed: bool,
}

pub(super) struct Buffer<T, const CAPACITY: usize> {
    entries: VecDeque<Numbered<T>>,
    cursor: u64,
    latest_dropped: u64,
}

impl<T, const CAPACITY: usize> Default for Buffer<T, CAPACITY> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), cursor: 0, latest_dropped: 0 }
    }
}

impl<T: Clone, const CAPACITY: usize> Buffer<T, CAPACITY> {
    /// Returns the entry that had to make room.
    pub fn push(&mut self, entry: T) -> Option<T> {
        self.cursor += 1;
        let id = self.entries.back().map_or(1, |last| last.id + 1);
        self.entries.push_back(Numbered { id, entry, changed_at: self.cursor });
        let dropped = if self.entries.len() > CAPACITY { self.entries.pop_front()? } else { return None };
        self.latest_dropped = self.latest_dropped.max(dropped.changed_at);
        Some(dropped.entry)
    }

    pub fn has(&self, test: impl Fn(&T) -> bool) -> bool {
        self.entries.iter().any(|numbered| test(&numbered.entry))
    }

    /// The latest entry that passes the test, which then counts as changed.
    pub fn change(&mut self, test: impl Fn(&T) -> bool) -> Option<&mut T> {
        let found = self.entries.iter_mut().rev().find(|numbered| test(&numbered.entry))?;
        self.cursor += 1;
        found.changed_at = self.cursor;
        Some(&mut found.entry)
    }

    pub fn since(&self, cursor: u64) -> Since<T> {
        let entries = self.entries.iter().filter(|numbered| numbered.changed_at > cursor).cloned().collect();
        Since { entries, cursor: self.cursor, overflowed: self.latest_dropped > cursor }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reader_gets_what_is_new_or_changed_and_hears_of_what_it_missed() {
        let mut buffer = Buffer::<char, 2>::default();
        let ids =
            |since: Since<char>| (since.entries.iter().map(|entry| entry.id).collect::<Vec<_>>(), since.overflowed);
        assert_eq!(['a', 'b', 'c'].map(|entry| buffer.push(entry)), [None, None, Some('a')]);
        assert_eq!(ids(buffer.since(0)), (vec![2, 3], true));
        let cursor = buffer.since(0).cursor;
        buffer.change(|&entry| entry == 'b');
        assert_eq!(ids(buffer.since(cursor)), (vec![2], false));
    }
}
