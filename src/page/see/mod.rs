//! Looking at a page: its outline, its content and its picture. Only `probe_hover` sends input.

pub mod baseline;
pub mod content;
mod environment;
mod hover;
mod layout;
mod observation;
mod omitted;
mod picture;
pub mod print;
pub mod screenshot;
mod scrolling;
pub mod survey;

pub use environment::Environment;
pub use hover::probe_hover;
pub use observation::{Observation, Wanted, observe};
pub use omitted::Omitted;
pub use screenshot::LastScreenshot;
