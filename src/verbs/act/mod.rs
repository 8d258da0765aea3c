//! The verbs that send input, answer dialogs and wait.

mod action;
mod dialog;
mod evaluate;
mod files;
mod forms;
mod keys;
mod observer;
mod pointer;
mod wait;

pub use action::{Acted, Checks};

use super::{Row, row};

pub static VERBS: &[Row] = &[
    row::<pointer::Click>(),
    row::<pointer::Hover>(),
    row::<forms::Fill>(),
    row::<forms::Select>(),
    row::<forms::Check>(),
    row::<forms::Uncheck>(),
    row::<keys::Type>(),
    row::<keys::Press>(),
    row::<keys::Focus>(),
    row::<keys::Blur>(),
    row::<pointer::ScrollTo>(),
    row::<pointer::Wheel>(),
    row::<pointer::Drag>(),
    row::<files::Upload>(),
    row::<files::Download>(),
    row::<dialog::Accept>(),
    row::<dialog::Dismiss>(),
    row::<evaluate::Evaluate>(),
    row::<wait::Wait>(),
    row::<wait::WaitForNavigation>(),
    row::<wait::WaitMs>(),
];
