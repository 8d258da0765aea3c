//! What flows need of a page: checking claims about it, and recording what the person does in it.

pub mod assertion;
pub mod recording;
