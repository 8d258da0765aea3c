//! Looking at a page: its outline, its content and its picture. Only `probe_hover` sends input.

pub mod baseline;
pub mod content;
mod hover;
mod layout;
mod observation;
mod omitted;
mod picture;
pub mod print;
pub mod screenshot;
mod scrolling;
pub mod survey;

pub use hover::probe_hover;
pub use observation::{Observation, Wanted, observe};
pub use omitted::Omitted;
pub use screenshot::LastScreenshot;

pub const SCRIPTS: &[&str] = &[
    include_str!("js/walk.js"),
    include_str!("js/spacing.js"),
    include_str!("js/unseen.js"),
    include_str!("js/partial.js"),
    include_str!("js/announcements.js"),
    include_str!("js/controls.js"),
    include_str!("js/layers.js"),
    include_str!("js/hover.js"),
    include_str!("js/items.js"),
    include_str!("js/horizon.js"),
    include_str!("js/outline.js"),
    include_str!("js/tables.js"),
    include_str!("js/extract.js"),
    include_str!("js/markdown.js"),
    include_str!("js/html.js"),
    include_str!("js/layout.js"),
    include_str!("js/print.js"),
    include_str!("js/scrolling.js"),
    include_str!("js/environment.js"),
];
