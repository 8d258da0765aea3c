//! Gaps in telling tabs apart.
