//! Which element each of the session's `@eN` refs stands for.

use std::collections::HashMap;

use crate::bidi::ContextId;
use crate::session::TabId;

#[derive(Default)]
pub struct Refs {
    /// Each frame's latest document that has refs.
    pub documents: HashMap<ContextId, DocumentRefs>,
    pub last: u64,
    /// Which version of its element's meaning each ref was last shown with, unless that was the first.
    pub shown: HashMap<u64, u32>,
}

pub struct DocumentRefs {
    pub tab: TabId,
    pub document: String,
    pub numbers_by_id: HashMap<u32, u64>,
    /// Earlier numbers of elements that have been given a new one. Each keeps the meaning that it had.
    pub retired: Vec<(u32, u64)>,
}
