//! Gaps in capture and emulation.
