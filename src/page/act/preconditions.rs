//! What must hold before an action's first input: the caller's expectations, the meaning of its ref, and the values
//! that the agent has entered.

use serde::Serialize;
use ts_rs::TS;

use super::Actor;
use super::expect::Probe;
use super::route::Route;
use crate::bidi::ContextId;
use crate::error::{Code, Result};
use crate::page::meaning::Shown;
use crate::page::script::{self, function};
use crate::util::Locked;

/// What a guard checks as the first event arrives.
#[derive(Serialize, TS)]
#[serde(tag = "field", rename_all = "lowercase")]
pub(super) enum Precondition {
    /// The ref still means what the agent was shown.
    Meaning(Shown),
    /// The page has kept every value that the agent entered.
    Entries,
    #[serde(untagged)]
    Expected(Probe),
}

#[derive(Serialize, TS)]
struct RequireEntriesKept;
function!(RequireEntriesKept, reads "requireEntriesKept" => ());

impl Actor {
    /// Checks those that lie in other frames, and returns the rest for the target's guard to check as input arrives.
    pub(super) async fn preconditions(&self, route: &Route, heeds_entries: bool) -> Result<Vec<Precondition>> {
        let frame = &route.node.frame;
        let probes = self.expectations.check_outside(&self.tab, Some(frame)).await?;
        let mut conditions = Vec::from_iter(probes.into_iter().map(Precondition::Expected));
        if let Some(shown) = &route.shown {
            conditions.push(Precondition::Meaning(shown.clone()));
            *self.shown.locked() = Some(shown.clone());
        }
        if heeds_entries {
            self.require_entries_outside(frame).await?;
            conditions.push(Precondition::Entries);
        }
        Ok(conditions)
    }

    /// A card's number is often entered in one frame, and sent by a button in another.
    async fn require_entries_outside(&self, frame: &ContextId) -> Result<()> {
        let others = {
            let mut frames = self.tab.state().input.acted_frames.locked();
            frames.retain(|other| self.tab.frame(other).is_some());
            frames.insert(frame.clone());
            Vec::from_iter(frames.iter().filter(|other| *other != frame).cloned())
        };
        for other in &others {
            let asked = script::read(&self.tab, other, &RequireEntriesKept);
            match tokio::time::timeout(super::delivery::BYSTANDER_TIMEOUT, asked).await {
                Ok(Err(lost)) if lost.code == Code::ValueLost => return Err(lost),
                _ => {}
            }
        }
        Ok(())
    }
}
