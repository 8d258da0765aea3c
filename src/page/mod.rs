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
mod wakefulness;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::bidi::ContextId;

/// An element, as the page library names it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct Handle {
    pub document: String,
    pub id: u32,
}

/// An element, and the frame that it is in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub frame: ContextId,
    pub handle: Handle,
}

/// The page library: `library/`, bundled so that building needs no npm.
pub const BUNDLE: &str = include_str!("bundle.js");
