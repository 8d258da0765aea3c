//! Looking at a page: its outline, its content and its picture. Only `probe_hover` sends input.

pub mod baseline;
pub mod content;
mod environment;
mod hover;
mod layout;
mod observation;
pub mod picture;
pub mod print;
pub mod screenshot;
pub(super) mod scrolling;
pub mod shown;
pub mod still;
pub mod survey;
mod virtual_lists;

pub use environment::Environment;
pub use hover::probe_hover;
pub use observation::{Wanted, observe};

pub use crate::session::state::Observation;
pub use crate::snapshot::Omitted;
