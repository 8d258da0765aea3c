//! What a page shows to, and learns from, the person.

pub const SCRIPTS: &[&str] = &[];
