//! Snapshots, reading and capture.
