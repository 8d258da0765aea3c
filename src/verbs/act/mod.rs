//! The verbs that send input, answer dialogs and wait.

mod action;
mod dialog;
mod drag;
mod evaluate;
mod files;
mod forms;
mod keys;
mod manual;
mod observer;
mod pointer;
mod selection;
mod site_tools;
mod wait;

pub use action::{Acted, Checks};
pub(super) use forms::Fill;

use super::{Row, row};

pub static VERBS: &[Row] = &[
    row::<pointer::Click>().open_to_servers().default_tool(),
    row::<pointer::Hover>().open_to_servers(),
    row::<forms::Fill>().open_to_servers().default_tool(),
    row::<forms::Select>().open_to_servers().default_tool(),
    row::<forms::Check>().open_to_servers().default_tool(),
    row::<forms::Uncheck>().open_to_servers().default_tool(),
    row::<keys::Type>().open_to_servers().default_tool(),
    row::<keys::Press>().open_to_servers().default_tool(),
    row::<keys::Focus>().open_to_servers(),
    row::<keys::Blur>().open_to_servers(),
    row::<pointer::ScrollTo>().open_to_servers(),
    row::<pointer::Wheel>().open_to_servers(),
    row::<drag::Drag>().open_to_servers(),
    row::<selection::SelectText>().open_to_servers(),
    row::<manual::MouseMove>().open_to_servers(),
    row::<manual::MouseDown>().open_to_servers(),
    row::<manual::MouseUp>().open_to_servers(),
    row::<manual::KeyDown>().open_to_servers(),
    row::<manual::KeyUp>().open_to_servers(),
    row::<files::Upload>().open_to_servers().default_tool(),
    row::<files::Download>().open_to_servers().default_tool().overwriting(),
    row::<dialog::Accept>().open_to_servers().default_tool(),
    row::<dialog::Dismiss>().open_to_servers().default_tool(),
    row::<evaluate::Evaluate>().open_to_servers().overwriting(),
    row::<site_tools::ListTools>().open_to_servers(),
    row::<site_tools::CallTool>().open_to_servers(),
    row::<wait::Wait>().open_to_servers().default_tool(),
    row::<wait::WaitForNavigation>().open_to_servers(),
    row::<wait::WaitMs>().open_to_servers().tool().step(true),
];
