//! The verbs that act on a page.

use super::Row;

pub const VERBS: &[Row] = &[];
