//! The verbs that run and record several steps, and the format that they share.

mod assert;
mod batch;
pub mod format;
mod record;
mod transcript;

pub(super) use batch::Batch;

use super::{Row, row};

pub static VERBS: &[Row] = &[
    row::<assert::Assert>().open_to_servers(),
    row::<Batch>().open_to_servers().default_tool().overwriting().step(false),
    row::<record::StartRecording>().step(false),
    row::<record::StopRecording>().taking_session(),
];
