//! Selecting a passage of text.

use serde::Serialize;
use ts_rs::TS;

use super::delivery::{FirstEvent, GuardId, GuardOptions, Guarded};
use super::{Actor, Subject};
use crate::bidi::trace;
use crate::error::Result;
use crate::page::script::function;

#[derive(Serialize, TS)]
struct GuardSelection<'a> {
    #[serde(flatten)]
    guarded: Guarded,
    passage: &'a str,
    /// Which occurrence, from 1. Without it there must be just one.
    nth: Option<u32>,
}
function!(GuardSelection<'_>, acts "guardSelection" => GuardId<()>);

impl Actor {
    /// Returns what the passage is in.
    pub async fn select_text(&self, within: &Subject, passage: &str, nth: Option<u32>) -> Result<String> {
        trace::conceal(passage);
        self.retry(within, || async {
            let route = self.route_to(within).await?;
            let target = self.describe(&route).await?.target;
            // As for a key, the focus moves into the target's frame.
            let options = GuardOptions::new(&target).starting_with(FirstEvent::KeyDown);
            let guard = self.arm_guard(&route, options, |guarded| GuardSelection { guarded, passage, nth }).await?;
            guard.stand_in().await.outcome().map(|_| target)
        })
        .await
    }
}
