//! What a page shows to, and learns from, the person.

pub mod capture;
pub mod help;
pub mod pick;
pub(super) mod pointer_mark;
pub mod sight;
