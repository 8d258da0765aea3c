//! What a page shows to, and learns from, the person.

pub mod help;
pub mod sight;
