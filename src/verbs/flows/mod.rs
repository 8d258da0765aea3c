//! The verbs that run and record several steps, and the format that they share.

mod assert;
mod batch;
mod form;
pub mod format;
mod record;
mod steps;
mod transcript;

pub(super) use batch::Batch;

use super::{Row, row};

pub static VERBS: &[Row] = &[
    row::<assert::Assert>().open_to_servers(),
    row::<Batch>().open_to_servers().default_tool().overwriting().step(false),
    row::<form::FillForm>().open_to_servers(),
    row::<record::StartRecording>().step(false),
    row::<record::StopRecording>().taking_session(),
];
