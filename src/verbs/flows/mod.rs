//! The verbs that run and record several steps, and the format that they share.

mod assert;
mod batch;
pub mod format;
mod record;
mod transcript;

pub(super) use batch::Batch;
use record::StartRecording;

use super::{Row, row};

pub static VERBS: &[Row] =
    &[row::<assert::Assert>(), row::<Batch>(), row::<StartRecording>(), row::<record::StopRecording>()];
