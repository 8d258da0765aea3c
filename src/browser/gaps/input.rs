//! Gaps in input.
