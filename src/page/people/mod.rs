//! What a page shows to, and learns from, the person.

pub mod help;
pub mod sight;

pub const SCRIPTS: &[&str] = &[
    include_str!("js/presence.js"),
    include_str!("js/sight.js"),
    include_str!("js/help.js"),
    include_str!("js/title.js"),
];
