//! The verbs that run and record several steps.

use super::Row;

pub const VERBS: &[Row] = &[];
