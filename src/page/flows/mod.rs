//! What flows need of a page: checking claims about it, and hearing what the person does in it.

pub mod assertion;
pub mod recording;

pub const SCRIPTS: &[&str] =
    &[include_str!("js/assertion.js"), include_str!("js/naming.js"), include_str!("js/recording.js")];
