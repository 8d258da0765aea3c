//! The verbs that read a page.

use super::Row;

pub const VERBS: &[Row] = &[];
