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
    row::<pointer::Click>().open_to_servers().default_tool(),
    row::<pointer::Hover>().open_to_servers(),
    row::<forms::Fill>().open_to_servers().default_tool(),
    row::<forms::Select>().open_to_servers().default_tool(),
    row::<forms::Check>().open_to_servers(),
    row::<forms::Uncheck>().open_to_servers(),
    row::<keys::Type>().open_to_servers(),
    row::<keys::Press>().open_to_servers().default_tool(),
    row::<keys::Focus>().open_to_servers(),
    row::<keys::Blur>().open_to_servers(),
    row::<pointer::ScrollTo>().open_to_servers(),
    row::<pointer::Wheel>().open_to_servers(),
    row::<pointer::Drag>().open_to_servers(),
    row::<files::Upload>().open_to_servers(),
    row::<files::Download>().open_to_servers().overwriting(),
    row::<dialog::Accept>().open_to_servers().default_tool(),
    row::<dialog::Dismiss>().open_to_servers().default_tool(),
    row::<evaluate::Evaluate>().open_to_servers(),
    row::<wait::Wait>().open_to_servers().default_tool(),
    row::<wait::WaitForNavigation>().open_to_servers(),
    row::<wait::WaitMs>().open_to_servers().tool().step(true),
];
