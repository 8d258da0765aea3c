//! What a held tab's console and network have done.

use super::HeldTab;
use crate::bidi::{Client, Event};
use crate::error::Result;

#[derive(Default)]
pub struct Recorder {}

impl Recorder {
    /// Runs on the connection's task, so it must not block.
    pub(super) fn observe(&self, _event: &Event) {}
}

pub(super) async fn start(_client: &Client, _tab: &HeldTab) -> Result<()> {
    Ok(())
}

pub(super) async fn stop(_client: &Client, _tab: &HeldTab) {}
