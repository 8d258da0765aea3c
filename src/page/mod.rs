//! Targets, input, waits and capture on a `Tab`. It knows nothing of the connection.

pub mod act;
pub mod flows;
pub mod meaning;
pub mod navigation;
pub mod people;
pub mod refs;
pub mod script;
pub mod see;
pub mod target;
pub mod video;
mod wakefulness;

pub use crate::session::state::{Handle, Node};

/// The page library: `library/`, bundled so that building needs no npm.
pub const BUNDLE: &str = include_str!("bundle.js");
