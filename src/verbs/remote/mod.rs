//! The verbs that pair a server with a browser, and what a paired server may ask for.

mod admission;

pub(super) use admission::admit;

use super::Row;

pub const VERBS: &[Row] = &[];

/// Whatever carries these verbs out.
pub trait Control: Send + Sync {}
