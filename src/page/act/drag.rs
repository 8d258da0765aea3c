//! Dragging one element onto another: an HTML drag, or one that the page makes of pointer events.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::delivery::{Fence, FirstEvent, GuardId, GuardOptions, Guarded, Progress};
use super::route::{Aim, Entry, Route, Use};
use super::{Actor, Point, Subject};
use crate::bidi::input::Action;
use crate::error::{Code, Error, Result};
use crate::page::Handle;
use crate::page::script::{self, function};

/// Moves that take a press past the distance at which browsers and libraries start a drag.
const PULLS: [f64; 3] = [4.0, 10.0, 16.0];
const STEPS_ON_THE_WAY: u8 = 5;
const DOWN: Action = Action::PointerDown { button: 0 };
const UP: Action = Action::PointerUp { button: 0 };

/// A page that the drop keeps busy does not hold up the reply.
const RESULT_TIMEOUT: Duration = Duration::from_secs(2);

/// What a drag did to the page.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, TS)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Dragged {
    Moved {
        by: Point,
    },
    /// The source is gone, or shows something else.
    Redrawn,
    /// The source is where it was, and something else has changed.
    PageChanged,
    /// The source is a canvas, whose drawing cannot be compared.
    Canvas,
    Nothing,
}

/// What an HTML drag carries.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(super) struct Cargo {
    /// Each media type with its text.
    data: Vec<(String, String)>,
    effect_allowed: String,
}

#[derive(Serialize, TS)]
struct DragEnd<'a> {
    handle: &'a Handle,
    offset: Option<Point>,
}
function!(DragEnd<'_>, reads "dragEnd" => Point);

#[derive(Serialize, TS)]
struct GuardPickUp {
    #[serde(flatten)]
    guarded: Guarded,
    point: Point,
    /// Whether an HTML drag is to be cancelled, and played by script instead.
    replays: bool,
}
function!(GuardPickUp, acts "guardPickUp" => GuardId<Cargo>);

#[derive(Serialize, TS)]
struct PointerHasArrived;
function!(PointerHasArrived, reads "pointerHasArrived" => bool);

#[derive(Serialize, TS)]
struct GuardRelease {
    #[serde(flatten)]
    guarded: Guarded,
    html: bool,
    /// The button has to be pressed again in this frame, which the page must not see.
    relayed: bool,
}
function!(GuardRelease, acts "guardRelease" => GuardId<()>);

/// Reads back whether the element took the drop.
#[derive(Serialize, TS)]
struct GuardPlayedDrop<'a> {
    #[serde(flatten)]
    guarded: Guarded,
    point: Point,
    cargo: Option<&'a Cargo>,
}
function!(GuardPlayedDrop<'_>, acts "guardPlayedDrop" => GuardId<bool>);

#[derive(Serialize, TS)]
struct EndPlayedDrag<'a> {
    cargo: &'a Cargo,
    dropped: bool,
}
function!(EndPlayedDrag<'_>, acts "endPlayedDrag" => ());

#[derive(Serialize, TS)]
struct DragResult;
function!(DragResult, reads "dragResult" => Option<Dragged>);

/// A drag that has started.
struct Grip {
    route: Route,
    source: String,
    pointer: Entry,
    cargo: Option<Cargo>,
}

impl Actor {
    /// Returns what was dragged, onto what, and what came of it unless the page has gone on.
    pub async fn drag(&self, from: &Subject, to: &Subject) -> Result<(String, String, Option<Dragged>)> {
        self.confirm_drag(from, to).await?;
        // Nothing is picked up that has nowhere to go.
        let end = self.retry(to, || async {
            let route = self.route_to(to).await?;
            self.aim(&route, Use::Point).await.map(|(_, aim)| (route, aim))
        });
        let end = end.await?;
        let grip = self.retry(from, || self.pick_up(from, &end)).await?;
        let destination = match &grip.cargo {
            Some(cargo) if !self.devices.abilities.drops => self.play_drag(&grip, cargo, to).await,
            _ => self.carry(&grip, to).await,
        };
        self.let_go_unseen(&grip).await;
        let destination = destination?;
        let result = script::read(&self.tab, &grip.route.node.frame, &DragResult);
        let result = tokio::time::timeout(RESULT_TIMEOUT, result).await.ok().and_then(Result::ok).flatten();
        Ok((grip.source, destination, result))
    }

    /// How far the destination lies from the source, now that the source has been scrolled into view.
    async fn way_to(&self, (to, aimed): &(Route, Aim), from: &Route, start: &Aim) -> Result<Point> {
        let (start, end) = if to.node.frame == from.node.frame {
            let drag_end = DragEnd { handle: &to.node.handle, offset: to.offset };
            (start.in_frame, script::read(&self.tab, &to.node.frame, &drag_end).await?)
        } else {
            (start.in_tab, aimed.in_tab)
        };
        Ok(Point { x: end.x - start.x, y: end.y - start.y })
    }

    async fn pick_up(&self, from: &Subject, end: &(Route, Aim)) -> Result<Grip> {
        let route = self.route_to(from).await?;
        let (source, aim) = self.approach(&route).await?;
        let way = self.way_to(end, &route, &aim).await?;
        // Scrolling to the source may have given the destination's node to another row.
        if let Some(shown) = &end.0.shown {
            shown.require(&self.tab).await?;
        }
        let (point, replays) = (aim.in_frame, !self.devices.abilities.drops);
        let options = GuardOptions::new(&source).starting_with(FirstEvent::PointerDown);
        let guard = self.arm_guard(&route, options, |guarded| GuardPickUp { guarded, point, replays }).await?;
        let Entry { context, point: start } = aim.entry;
        let length = way.distance_to(Point::default());
        let pulls = PULLS.map(|by| {
            let part = if length > by { by / length } else { 1.0 };
            Point { x: (start.x + way.x * part).max(0.0), y: (start.y + way.y * part).max(0.0) }
        });
        let actions = [DOWN].into_iter().chain(pulls.map(|point| self.devices.move_to(point))).collect();
        let picked = guard.deliver(self.devices.work_buttons(&context, actions, &[])).await.outcome();
        let grip = Grip {
            route,
            source,
            pointer: Entry { context, point: pulls[2] },
            cargo: picked.as_ref().ok().cloned().flatten(),
        };
        if picked.is_err() {
            self.let_go_unseen(&grip).await;
        }
        picked.map(|_| grip)
    }

    /// Takes the real pointer to the destination, and releases it there.
    async fn carry(&self, grip: &Grip, to: &Subject) -> Result<String> {
        let route = self.retry(to, || self.route_to(to)).await?;
        let (destination, aim) = self.aim(&route, Use::Release).await?;
        let Entry { context, point: end } = aim.entry;
        let relayed = context != grip.pointer.context;
        let start = if relayed { end } else { grip.pointer.point };
        let way = (1..=STEPS_ON_THE_WAY).map(|step| f64::from(step) / f64::from(STEPS_ON_THE_WAY));
        let way: Vec<_> = way
            .map(|part| Point { x: start.x + (end.x - start.x) * part, y: start.y + (end.y - start.y) * part })
            .collect();
        self.devices.move_through(&context, &way).await?;

        let html = grip.cargo.is_some();
        // A page that has captured the pointer gets the release in the frame of the press.
        let arrived = html || script::read(&self.tab, &route.node.frame, &PointerHasArrived).await?;
        let options = GuardOptions::new(&destination).starting_with(FirstEvent::Drop);
        let route = if arrived { &route } else { &grip.route };
        let guard = self.arm_guard(route, options, |guarded| GuardRelease { guarded, html, relayed }).await?;
        let actions = relayed.then_some(DOWN).into_iter().chain([self.devices.move_to(end), UP]).collect();
        let verdict = guard.deliver(self.devices.work_buttons(&context, actions, &[])).await;
        if html && verdict.progress == Progress::None && verdict.stopped.is_none() && verdict.cut_off.is_none() {
            self.tab.effect().came_to_nothing();
            return Err(refused_drop(&destination));
        }
        verdict.outcome().map(|_| destination)
    }

    async fn play_drag(&self, grip: &Grip, cargo: &Cargo, to: &Subject) -> Result<String> {
        let dropped = self.retry(to, || async {
            let route = self.route_to(to).await?;
            let (destination, aim) = self.aim(&route, Use::Release).await?;
            self.play_drop(&route, &destination, aim, Some(cargo)).await.map(|()| destination)
        });
        let dropped = dropped.await;
        let end = EndPlayedDrag { cargo, dropped: dropped.is_ok() };
        // The drop stands even if it has taken the source's page away.
        let _ = script::act(&self.tab, &grip.route.node.frame, &end).await;
        dropped
    }

    /// Drops by script. Without a cargo, the files that are staged in the frame are dropped.
    pub(super) async fn play_drop(
        &self,
        route: &Route,
        destination: &str,
        aim: Aim,
        cargo: Option<&Cargo>,
    ) -> Result<()> {
        let guard = |guarded| GuardPlayedDrop { guarded, point: aim.in_frame, cargo };
        match self.arm_guard(route, GuardOptions::new(destination), guard).await?.stand_in().await.outcome()? {
            Some(false) => Err(refused_drop(destination)),
            _ => Ok(()),
        }
    }

    /// Releases the button if it is still down in the source's frame, where the page must not take that for a click.
    async fn let_go_unseen(&self, grip: &Grip) {
        let frame = &grip.route.node.frame;
        let fence = Fence { stops: FirstEvent::PointerUp, target: &grip.source, yields_focus: false };
        if script::act(&self.tab, frame, &fence).await.is_ok() {
            // If this fails, the tab's next action lets go.
            let _ = self.devices.abandon_drag(&grip.pointer.context).await;
            self.lift_fences(std::slice::from_ref(frame)).await;
        }
    }
}

fn refused_drop(destination: &str) -> Error {
    Code::DropRefused.because(format!("{destination} did not accept the drop"))
}
