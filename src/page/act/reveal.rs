//! Hovering over a row, so that an action which shows only under the pointer can be used.

use serde::Serialize;
use ts_rs::TS;

use super::Actor;
use super::route::{Route, Use};
use crate::error::{Code, Error, Result};
use crate::page::Handle;
use crate::page::script::{self, function};

/// Returns what to hover over so that a hidden element shows, if anything suggests that hovering does that.
#[derive(Serialize, TS)]
struct HoverTrigger<'a> {
    handle: &'a Handle,
}
function!(HoverTrigger<'_>, reads "hoverTrigger" => Option<Handle>);

impl Actor {
    /// Passes the refusal on. If hovering may cure it, hovers first, so that the next attempt finds the element shown.
    pub(super) async fn hover_to_reveal<T>(&self, route: &Route, refusal: Error) -> Result<T> {
        // A transparent element that ignores the pointer is refused as disabled or covered.
        if matches!(refusal.code, Code::TargetHidden | Code::TargetDisabled | Code::TargetCovered) {
            // The caller is better served by what is wrong with their own target than with its row.
            let _ = self.hover_over_trigger(route).await;
        }
        Err(refusal)
    }

    async fn hover_over_trigger(&self, route: &Route) -> Result<()> {
        let trigger = script::read(&self.tab, &route.node.frame, &HoverTrigger { handle: &route.node.handle }).await?;
        let Some(trigger) = trigger else { return Ok(()) };
        let (_, aim) = self.aim_at(route, &trigger, Use::Point, None).await?;
        self.devices.hover(&aim.entry).await
    }
}
