//! Input to a page, and waits.

pub const SCRIPTS: &[&str] = &[];
