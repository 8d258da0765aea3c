//! Working a widget that needs several gestures. The page library's routine looks at the widget and names the next
//! gesture; each is performed here, under the same checks and guards as any other input.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use super::delivery::{FirstEvent, GuardId, GuardOptions, Guarded};
use super::route::Route;
use super::{Actor, Chord, Click, Filled, Point, Selected, Subject};
use crate::bidi::trace;
use crate::error::{Code, Error, Result};
use crate::page::meaning::Shown;
use crate::page::script::{self, function};
use crate::page::{Handle, Node};

#[derive(Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Gesture {
    Click {
        count: u8,
        offset: Option<Point>,
    },
    /// `harmless` keys only select text or move the caret, and so leave the effect state alone.
    Keys {
        keys: Vec<String>,
        harmless: bool,
    },
    /// Replaces the selection.
    Text {
        text: String,
    },
    Script,
}

#[derive(Deserialize, TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum RoutineStep {
    /// With `finishing`, the command has done its work even if the page goes on after this gesture.
    Gesture {
        gesture: Gesture,
        handle: Handle,
        finishing: bool,
    },
    Done {
        outcome: RoutineOutcome,
    },
}

/// It is empty if a dialog, a new page or a redrawing came before the result could be read.
#[derive(Default, Deserialize, TS)]
pub(super) struct RoutineOutcome {
    #[ts(optional = nullable)]
    pub filled: Option<Filled>,
    #[ts(optional = nullable)]
    pub selected: Option<Selected>,
}

#[derive(Serialize, TS)]
struct GestureFailure<'a> {
    code: &'a str,
    message: &'a str,
    #[ts(type = "Record<string, unknown>")]
    details: &'a Map<String, Value>,
    /// Whether some of the input reached the page.
    delivered: bool,
}

/// Runs the routine until it needs the next gesture.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct ResumeRoutine<'a> {
    remaining_ms: u32,
    /// Why the last gesture failed, if it did.
    failure: Option<GestureFailure<'a>>,
}
function!(ResumeRoutine<'_>, acts "resumeRoutine" => RoutineStep);

/// What a gesture's guard reads back is of no use: the routine looks for itself.
#[derive(Deserialize, TS)]
#[ts(type = "unknown")]
struct Unread(serde::de::IgnoredAny);

#[derive(Serialize, TS)]
struct GuardGesture {
    #[serde(flatten)]
    guarded: Guarded,
    /// The names of the keys, in the order in which they go down.
    keys: Vec<String>,
}
function!(GuardGesture, acts "guardGesture" => GuardId<Unread>);

impl Actor {
    /// Runs the routine that aiming at `start` has prepared.
    pub(super) async fn run_routine(&self, start: &Route, target: &str) -> Result<RoutineOutcome> {
        let (frame, earlier) = (&start.node.frame, self.trail().deliveries);
        let (mut failed, mut finished): (Option<(Error, bool)>, _) = (None, false);
        let mut shown = start.shown.clone();
        loop {
            let failure = failed.as_ref().map(|(error, delivered)| GestureFailure {
                code: error.code.name(),
                message: &error.message,
                details: &error.details,
                delivered: *delivered,
            });
            let remaining_ms = self.tab.call().remaining().as_millis() as u32;
            let (gesture, handle, finishing) =
                match script::act(&self.tab, frame, &ResumeRoutine { remaining_ms, failure }).await {
                    Ok(RoutineStep::Gesture { gesture, handle, finishing }) => (gesture, handle, finishing),
                    Ok(RoutineStep::Done { outcome }) => {
                        // No guard has checked them, if the widget was as wanted already.
                        if self.trail().deliveries == earlier {
                            self.expectations.check(&self.tab).await?;
                        }
                        return Ok(outcome);
                    }
                    Err(error) if finished && page_went_on(error.code) => return Ok(RoutineOutcome::default()),
                    Err(error) => return Err(error),
                };
            let before = self.trail().deliveries;
            let performed = self.perform(gesture, Node { handle, frame: frame.clone() }, shown.clone(), target).await;
            // From its first gesture on, the routine itself changes the widget's name and text.
            shown = shown.filter(|_| performed.is_err());
            let delivered = self.trail().deliveries > before;
            finished = finishing && (finished || (delivered && performed.is_ok()));
            failed = match performed {
                Err(error) if is_widgets_doing(error.code) => Some((error, delivered)),
                Err(error) if finished && page_went_on(error.code) => return Ok(RoutineOutcome::default()),
                performed => performed.map(|()| None)?,
            };
        }
    }

    async fn perform(&self, gesture: Gesture, node: Node, shown: Option<Shown>, target: &str) -> Result<()> {
        self.tab.control().permit_acting()?;
        let route = Route { shown, ..self.route_to(&Subject::Known(node)).await? };
        let arm = |first_event, keys| {
            let options = GuardOptions::new(target).starting_with(first_event);
            self.arm_guard(&route, options, |guarded| GuardGesture { guarded, keys })
        };
        let verdict = match gesture {
            Gesture::Click { count, offset } => {
                return self.click_once(&Route { offset, ..route }, &Click { count, ..Click::PLAIN }).await.map(drop);
            }
            Gesture::Keys { keys, harmless } => {
                keys.iter().filter(|key| key.chars().count() == 1).for_each(|character| trace::conceal(character));
                let chords = keys.iter().map(|key| key.parse()).collect::<Result<Vec<Chord>>>()?;
                let guard = arm(FirstEvent::KeyDown, chords.iter().flat_map(Chord::names).collect()).await?;
                let input = self.devices.strike(&route.node.frame, &chords);
                if harmless { guard.watch(input).await } else { guard.deliver(input).await }
            }
            Gesture::Text { text } => {
                trace::conceal(&text);
                let guard = arm(FirstEvent::BeforeInput, Vec::new()).await?;
                self.insert_text(guard, &text).await
            }
            Gesture::Script => arm(FirstEvent::BeforeInput, Vec::new()).await?.stand_in().await,
        };
        verdict.outcome().map(drop)
    }
}

/// Whether the routine may try another way, or should tidy up. Any other error ends the command at once.
fn is_widgets_doing(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        FocusLost
            | InputInterrupted
            | StaleRef
            | TargetCovered
            | TargetDisabled
            | TargetHidden
            | TargetMoving
            | TargetReadonly
            | WrongTarget
    )
}

/// Input that arrived stands, though one of these keeps its result from being read.
pub(super) fn page_went_on(code: Code) -> bool {
    matches!(code, Code::DialogOpen | Code::StaleRef | Code::FrameGone | Code::TabClosed)
}
