//! Targets, input, waits and capture on a `Tab`. It knows nothing of the connection.

pub mod act;
pub mod flows;
pub mod meaning;
pub mod navigation;
pub mod people;
pub mod refs;
pub mod script;
pub mod see;
pub mod target;
mod wakefulness;

use serde::{Deserialize, Serialize};

use crate::bidi::ContextId;

/// An element, as the page library names it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle {
    pub document: String,
    pub id: u32,
}

/// An element, and the frame that it is in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub frame: ContextId,
    pub handle: Handle,
}

/// What the parts of the page library share. Constants must come before their first use.
const SHARED_SCRIPTS: &[&str] = &[
    include_str!("js/core.js"),
    include_str!("js/edits.js"),
    include_str!("js/roles.js"),
    include_str!("js/tree.js"),
    include_str!("js/look.js"),
    include_str!("js/secrets.js"),
    include_str!("js/generated.js"),
    include_str!("js/names.js"),
    include_str!("js/sheets.js"),
    include_str!("js/survey.js"),
    include_str!("js/locators.js"),
    include_str!("js/geometry.js"),
];

/// The page library's files, as the body of one function.
pub fn library_source() -> String {
    [SHARED_SCRIPTS, meaning::SCRIPTS, see::SCRIPTS, act::SCRIPTS, people::SCRIPTS, flows::SCRIPTS].concat().join("\n")
}

#[cfg(test)]
mod tests {
    /// JavaScript lets a second function of the same name silently replace the first.
    #[test]
    fn no_two_files_of_the_library_define_the_same_function() {
        let source = super::library_source();
        let declared = source.lines().filter_map(|line| line.trim_start_matches("async ").strip_prefix("function"));
        let mut names =
            Vec::from_iter(declared.filter_map(|rest| Some(rest.split_once('(')?.0.trim_matches(['*', ' ']))));
        names.sort_unstable();
        assert!(names.len() > 100);
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
