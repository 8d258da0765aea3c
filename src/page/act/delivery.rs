//! Sending input under guard, and moving the effect state by what the guard saw.

use std::marker::PhantomData;
use std::time::Duration;

use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::{sleep, timeout};
use ts_rs::TS;

use super::Actor;
use super::preconditions::Precondition;
use super::route::Route;
use crate::bidi::script::SharedReference;
use crate::bidi::{ContextId, Event};
use crate::error::{Code, Context, Error, Result};
use crate::page::Handle;
use crate::page::meaning::add_replacement_ref;
use crate::page::people::pointer_mark;
use crate::page::script::{self, ActingFunction, Refusal, function};
use crate::session::{TabEvent, TabEvents};
use crate::util::Locked;

/// A frame that is not the target's, such as a busy advert, may hold an action up no longer than this.
pub(super) const BYSTANDER_TIMEOUT: Duration = Duration::from_millis(250);
/// How long after a dialog or a new page the guard's last word may still be on its way.
const LAST_WORD_TIMEOUT: Duration = Duration::from_secs(1);

/// How much of the input was seen to reach its target.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub(super) enum Progress {
    #[default]
    None,
    Begun,
    Done,
}

/// The event with which a piece of input starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(super) enum FirstEvent {
    PointerDown,
    PointerUp,
    KeyDown,
    BeforeInput,
    Wheel,
    Drop,
}

impl FirstEvent {
    /// A browser drops such input until the page has been drawn.
    fn needs_first_paint(self) -> bool {
        matches!(self, FirstEvent::PointerDown | FirstEvent::KeyDown | FirstEvent::Wheel)
    }

    fn involves_focus(self) -> bool {
        !matches!(self, FirstEvent::Wheel | FirstEvent::Drop)
    }
}

/// The arguments that every function which arms a guard takes.
#[derive(Serialize, TS)]
pub(super) struct Guarded {
    handle: Handle,
    conditions: Vec<Precondition>,
}

/// Names a guard that is armed in the page, and that will read back a `T`.
#[derive(Deserialize, TS)]
#[serde(transparent)]
#[ts(type = "string & { outcome?: T | null | void }", bound = "T: TS")]
pub(super) struct GuardId<T>(String, PhantomData<T>);

/// Stops input that is meant for another frame, should it come to this one.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(super) struct Fence<'a> {
    pub stops: FirstEvent,
    pub target: &'a str,
    pub yields_focus: bool,
}
function!(Fence<'_>, acts "fence" => ());

/// Returns why the fence stopped input, if it did.
#[derive(Serialize, TS)]
struct LiftFence;
function!(LiftFence, acts "liftFence" => Option<Refusal>);

/// Does by script what the guard was armed for.
#[derive(Serialize, TS)]
struct StandIn<'a> {
    guard: &'a str,
}
function!(StandIn<'_>, acts "standIn" => Progress);

#[derive(Serialize, TS)]
struct EndGuard<'a> {
    guard: &'a str,
}
function!(EndGuard<'_>, reads "verdict" => Report);

/// How to guard one piece of input.
pub(super) struct GuardOptions<'a> {
    /// A node for the function that arms the guard.
    pub node: Option<&'a SharedReference>,
    pub target: &'a str,
    /// It is stopped in every other frame.
    pub first_event: Option<FirstEvent>,
    /// Whether the loss of an entered value stops it. Input that only looks around sends nothing.
    pub heeds_entries: bool,
}

/// A guard on duty in the target's frame, and fences in the others.
pub(super) struct Guard<'a, T> {
    actor: &'a Actor,
    frame: ContextId,
    id: String,
    target: String,
    fenced: Vec<ContextId>,
    events: TabEvents,
    heard: Progress,
    /// The guard's page, or the tab, has begun to navigate.
    navigating: bool,
    outcome: PhantomData<fn() -> T>,
}

pub(super) struct Verdict<T> {
    pub progress: Progress,
    /// What the guard read back; absent if a dialog or a new page came first.
    pub outcome: Option<T>,
    /// Why the guard or a fence stopped the input.
    pub stopped: Option<Error>,
    /// Why the guard could not be asked.
    pub cut_off: Option<Error>,
    /// The input set off a dialog or a navigation, behind which the rest of it waits.
    set_off: bool,
    fault: Option<Error>,
    target: String,
}

#[derive(Deserialize, TS)]
struct Report {
    progress: Progress,
    #[ts(type = "unknown")]
    outcome: Option<Value>,
    stopped: Option<Refusal>,
    fault: Option<Refusal>,
    leaving: bool,
    picker: bool,
}

impl Actor {
    /// Checks the caller's expectations and arms a guard. `function` makes the call that does so.
    pub(super) async fn arm_guard<F: ActingFunction<Reply = GuardId<T>>, T>(
        &self,
        route: &Route,
        options: GuardOptions<'_>,
        function: impl FnOnce(Guarded) -> F,
    ) -> Result<Guard<'_, T>> {
        let GuardOptions { node, target, first_event, heeds_entries } = options;
        let frame = route.node.frame.clone();
        if first_event.is_some_and(FirstEvent::needs_first_paint) {
            self.await_first_paint(&route.node).await?;
        }
        // They describe the page before the action, and not between its steps.
        let conditions = match self.trail().deliveries {
            0 => self.preconditions(route, heeds_entries).await?,
            _ => Vec::new(),
        };
        let function = function(Guarded { handle: route.node.handle.clone(), conditions });
        let fenced = match first_event {
            Some(event) => self.fence(route, event, target).await,
            None => Vec::new(),
        };
        pointer_mark::expect_in(&self.tab, &frame);
        let events = self.tab.events();
        match script::act_on(&self.tab, &frame, &function, node).await {
            Ok(GuardId(id, _)) => Ok(Guard {
                actor: self,
                frame,
                id,
                target: target.to_owned(),
                fenced,
                events,
                heard: Progress::None,
                navigating: false,
                outcome: PhantomData,
            }),
            Err(refusal) => {
                self.lift_fences(&fenced).await;
                Err(refusal)
            }
        }
    }

    async fn fence(&self, route: &Route, first_event: FirstEvent, target: &str) -> Vec<ContextId> {
        let mut others: Vec<_> = self.tab.frames().into_iter().map(|(frame, _)| frame).collect();
        others.retain(|frame| *frame != route.node.frame);
        others.sort();
        let yields_focus = !self.devices.abilities.moves_focus && first_event.involves_focus();
        let fence = Fence { stops: first_event, target, yields_focus };
        let all_frames = self.tab.for_fences();
        let fences = others.iter().map(|frame| {
            let owner = route.hops.iter().find(|hop| hop.frame == *frame).map(|hop| &hop.owner);
            timeout(BYSTANDER_TIMEOUT, script::act_on(&all_frames, frame, &fence, owner))
        });
        join_all(fences).await;
        others
    }

    /// Returns what one of them stopped.
    pub(super) async fn lift_fences(&self, frames: &[ContextId]) -> Option<Error> {
        let all_frames = self.tab.for_fences();
        let lifts = frames.iter().map(|frame| timeout(BYSTANDER_TIMEOUT, script::act(&all_frames, frame, &LiftFence)));
        join_all(lifts).await.into_iter().find_map(|stopped| stopped.ok()?.ok()?).map(Error::from)
    }
}

impl<T: DeserializeOwned> Guard<'_, T> {
    /// Sends the input. The effect is in doubt until the guard has seen it arrive whole, or stopped all of it.
    pub async fn deliver(self, input: impl Future<Output = Result<()>>) -> Verdict<T> {
        let actor = self.actor;
        actor.tab.effect().dispatching();
        let verdict = self.watch(input).await;
        verdict.record(actor);
        verdict
    }

    /// Has the page library do what the guard was armed for, where the browser has no input for it.
    pub async fn stand_in(mut self) -> Verdict<T> {
        let actor = self.actor;
        actor.tab.effect().dispatching();
        let acted = script::act(&actor.tab, &self.frame, &StandIn { guard: &self.id }).await;
        self.heard = *acted.as_ref().unwrap_or(&Progress::None);
        let verdict = self.watch(async { acted.map(drop) }).await;
        verdict.record(actor);
        verdict
    }

    /// Sends input that changes nothing by itself, and so leaves the effect state alone.
    pub async fn watch(mut self, input: impl Future<Output = Result<()>>) -> Verdict<T> {
        let sent = tokio::select! {
            biased;
            sent = input => sent,
            Some(()) = async { self.await_leaving().await?; sleep(LAST_WORD_TIMEOUT).await; Some(()) } => Ok(()),
        };
        let (actor, fenced) = (self.actor, std::mem::take(&mut self.fenced));
        let (report, stopped_elsewhere) = tokio::join!(self.report(), actor.lift_fences(&fenced));
        let target = self.target.clone();
        match report {
            Ok((Report { progress, stopped, fault, leaving, picker, .. }, outcome)) => {
                let mut trail = actor.trail.locked();
                trail.leaving |= leaving;
                trail.file_picker |= picker;
                let stopped = stopped
                    .map(|refusal| add_replacement_ref(&actor.tab, &self.frame, refusal.into()))
                    .or(stopped_elsewhere);
                Verdict {
                    progress,
                    outcome,
                    stopped,
                    cut_off: sent.err(),
                    set_off: false,
                    fault: fault.map(Error::from),
                    target,
                }
            }
            Err(error) => {
                let enough = if error.code == Code::DialogOpen { Progress::Begun } else { Progress::Done };
                let _ = timeout(LAST_WORD_TIMEOUT, self.await_progress(|heard, _| heard >= enough)).await;
                let set_off = self.navigating || error.code == Code::DialogOpen;
                Verdict {
                    progress: self.heard,
                    outcome: None,
                    stopped: None,
                    cut_off: Some(error),
                    set_off,
                    fault: None,
                    target,
                }
            }
        }
    }

    /// Ends the guard. Returns its report, and what it read back.
    async fn report(&mut self) -> Result<(Report, Option<T>)> {
        let (tab, frame, id) = (&self.actor.tab, self.frame.clone(), self.id.clone());
        let end = EndGuard { guard: &id };
        let mut report = tokio::select! {
            biased;
            report = script::read_after_events(tab, &frame, &end) => report?,
            Some(()) = self.await_leaving() => return Err(Code::FrameGone.because("the page is being left")),
        };
        let outcome = report.outcome.take().map(serde_json::from_value).transpose();
        Ok((report, outcome.or_code(Code::Internal, "what a guard read back")?))
    }

    /// Chrome holds back all exchange with a page for as long as a slow server keeps its navigation waiting.
    async fn await_leaving(&mut self) -> Option<()> {
        self.await_progress(|heard, navigating| heard >= Progress::Begun && navigating).await
    }

    /// Follows the guard's messages until they are enough, or the tab is gone.
    async fn await_progress(&mut self, enough: impl Fn(Progress, bool) -> bool) -> Option<()> {
        while !enough(self.heard, self.navigating) {
            match self.events.recv().await? {
                TabEvent::Message { message, .. } if message.kind == "input" && message.data["guard"] == *self.id => {
                    self.heard = self.heard.max(Progress::deserialize(&message.data["progress"]).unwrap_or_default());
                }
                TabEvent::Bidi(event) => {
                    let ours = |context: &ContextId| *context == self.frame || context == self.actor.tab.context();
                    let started = matches!(&*event, Event::NavigationStarted(started) if ours(&started.context));
                    self.navigating |= started;
                }
                _ => {}
            }
        }
        Some(())
    }
}

impl<T> Verdict<T> {
    fn record(&self, actor: &Actor) {
        let effect = actor.tab.effect();
        if self.progress == Progress::None && self.stopped.is_some() {
            return effect.came_to_nothing();
        }
        actor.trail.locked().deliveries += 1;
        if self.arrived() {
            effect.committed();
        }
    }

    pub fn arrived(&self) -> bool {
        self.progress == Progress::Done || (self.progress == Progress::Begun && self.set_off)
    }

    /// What was read back, provided that all of the input arrived and did what it should.
    pub fn outcome(self) -> Result<Option<T>> {
        let arrived = self.arrived();
        let Verdict { progress, outcome, stopped, cut_off, fault, target, .. } = self;
        let lost_browser = cut_off.clone().filter(|error| error.code == Code::BrowserGone);
        match (arrived, fault, stopped) {
            (true, Some(fault), stopped) => Err(stopped.unwrap_or(fault)),
            (true, None, _) => lost_browser.map_or(Ok(outcome), Err),
            (false, _, Some(stopped)) if progress == Progress::None => Err(stopped),
            (false, _, stopped) => Err(lost_browser.unwrap_or_else(|| {
                let cause = stopped.or(cut_off).map(|error| format!(": {}", error.message)).unwrap_or_default();
                match progress {
                    Progress::None => {
                        Code::EffectUnknown.because(format!("the input was not seen to reach {target}{cause}"))
                    }
                    _ => Code::InputInterrupted.because(format!("only the start of the input reached {target}{cause}")),
                }
            })),
        }
    }
}

impl<'a> GuardOptions<'a> {
    pub fn new(target: &'a str) -> GuardOptions<'a> {
        GuardOptions { node: None, target, first_event: None, heeds_entries: true }
    }

    pub fn only_looking(self) -> GuardOptions<'a> {
        GuardOptions { heeds_entries: false, ..self }
    }

    pub fn starting_with(self, event: FirstEvent) -> GuardOptions<'a> {
        GuardOptions { first_event: Some(event), ..self }
    }
}
