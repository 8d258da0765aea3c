//! The agent on one machine and the browser on another: two homes, two daemons, and TLS between them on loopback.

mod breaks;
mod distrust;
mod grids;
pub mod machines;
pub mod network;
mod pairing;
mod working;
