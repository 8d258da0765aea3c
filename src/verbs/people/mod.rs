//! The verbs that involve the person.

use super::Row;

pub const VERBS: &[Row] = &[];
