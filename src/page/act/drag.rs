//! Dragging from one element or point to another: an HTML drag, or one that the page makes of pointer events.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::delivery::{Fence, FirstEvent, GuardId, GuardOptions, Guarded, Progress};
use super::frames::at_point;
use super::route::{Aim, Entry, Route, Use};
use super::{Actor, Point, Subject};
use crate::bidi::ContextId;
use crate::bidi::input::Action;
use crate::error::{Code, Error, Result};
use crate::page::Handle;
use crate::page::script::{self, function};

/// Moves that take a press past the distance at which browsers and libraries start a drag.
const PULLS: [f64; 3] = [4.0, 10.0, 16.0];
/// Sortable lists that tell a drag from a click by time wait up to 250 ms.
pub const DEFAULT_HOLD: Duration = Duration::from_millis(300);
/// In CSS pixels a second. The pointer is then seen on every row that it crosses.
pub const DEFAULT_SPEED: u32 = 1500;
/// How long the pointer rests before the release, so that a list has made room.
const REST: Duration = Duration::from_millis(100);
/// Libraries swallow clicks for a moment after a drop; dnd-kit for 50 ms. The next action must come after that.
const AFTER_DROP: Duration = Duration::from_millis(100);
const DOWN: Action = Action::PointerDown { button: 0 };
const UP: Action = Action::PointerUp { button: 0 };

/// A page that the drop keeps busy does not hold up the reply.
const RESULT_TIMEOUT: Duration = Duration::from_secs(2);

/// How the pointer gets from the source to the destination.
pub struct Gesture {
    /// Points to pass, in the source's own coordinates: those of its point, or else from its top left.
    pub via: Vec<Point>,
    /// How long the button is down before the pointer moves.
    pub hold: Duration,
    pub speed: u32,
}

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

/// Waits by the page's own clock, so that the timers which it has set run first however busy it is.
#[derive(Serialize, TS)]
struct Linger {
    ms: u32,
}
function!(Linger, reads "linger" => ());

/// A drag that has started.
struct Grip {
    route: Route,
    source: String,
    /// Where the press was sent.
    context: ContextId,
    /// The points to pass, in that context.
    via: Vec<Point>,
    /// Where the destination lay in that context before anything moved.
    end: Point,
    cargo: Option<Cargo>,
}

impl Actor {
    /// Returns what was dragged, onto what, and what came of it unless the page has gone on.
    pub async fn drag(
        &self,
        from: &Subject,
        to: &Subject,
        gesture: &Gesture,
    ) -> Result<(String, String, Option<Dragged>)> {
        self.confirm_drag(from, to).await?;
        // Nothing is picked up that has nowhere to go.
        let end = self.retry(to, || async {
            let route = self.route_to(to).await?;
            self.aim(&route, Use::Point).await.map(|(name, aim)| (name, (route, aim)))
        });
        let (at_first, end) = end.await?;
        let grip = self.retry(from, || self.pick_up(from, &end, gesture)).await?;
        let destination = match &grip.cargo {
            Some(cargo) if !self.devices.abilities.drops => self.play_drag(&grip, cargo, to).await,
            _ => self.carry(&grip, to, gesture.speed).await,
        };
        self.let_go_unseen(&grip.route.node.frame, &grip.context, &grip.source, 0).await;
        // By now, what lies at a point may be the dragged thing itself.
        let destination = destination.map(|now| if to.point().is_some() { at_first } else { now })?;
        let result = async {
            self.linger(&grip.route.node.frame, AFTER_DROP).await?;
            script::read(&self.tab, &grip.route.node.frame, &DragResult).await
        };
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
        Ok(end - start)
    }

    /// How far each of the points to pass lies from the press. All must be in view.
    async fn ways_to(&self, via: &[Point], from: &Subject, route: &Route, start: &Aim) -> Result<Vec<Point>> {
        if via.is_empty() {
            return Ok(Vec::new());
        }
        let top_left = DragEnd { handle: &route.node.handle, offset: Some(Point::default()) };
        let origin = match from.point() {
            Some(point) => point,
            None => start.in_frame - script::read(&self.tab, &route.node.frame, &top_left).await?,
        };
        let ways = Vec::from_iter(via.iter().map(|&point| point - origin));
        for extreme in [f64::min, f64::max] {
            let corner =
                ways.iter().fold(Point::default(), |a, b| Point { x: extreme(a.x, b.x), y: extreme(a.y, b.y) });
            at_point(&self.tab, Some(start.in_tab + corner), false).await?;
        }
        Ok(ways)
    }

    async fn linger(&self, frame: &ContextId, length: Duration) -> Result<()> {
        script::read(&self.tab, frame, &Linger { ms: length.as_millis() as u32 }).await
    }

    async fn pick_up(&self, from: &Subject, end: &(Route, Aim), gesture: &Gesture) -> Result<Grip> {
        let route = self.route_to(from).await?;
        let (source, aim) = self.approach(&route).await?;
        let way = self.way_to(end, &route, &aim).await?;
        let via = self.ways_to(&gesture.via, from, &route, &aim).await?;
        // Scrolling to the source may have given the destination's node to another row.
        if let Some(shown) = &end.0.shown {
            shown.require(&self.tab).await?;
        }
        let (point, replays) = (aim.in_frame, !self.devices.abilities.drops);
        let options = GuardOptions::new(&source).starting_with(FirstEvent::PointerDown);
        let guard = self.arm_guard(&route, options, |guarded| GuardPickUp { guarded, point, replays }).await?;
        let Entry { context, point: start } = aim.entry;
        let (via, end) = (Vec::from_iter(via.into_iter().map(|way| start + way)), start + way);
        let press_and_pull = async {
            self.devices.work_buttons(&context, vec![DOWN], &[]).await?;
            self.linger(&route.node.frame, gesture.hold).await?;
            let pulls = PULLS.map(|by| start.towards(*via.first().unwrap_or(&end), by));
            self.devices
                .move_through(&context, &pulls.map(|Point { x, y }| Point { x: x.max(0.0), y: y.max(0.0) }))
                .await
        };
        match guard.deliver(press_and_pull).await.outcome() {
            Ok(cargo) => Ok(Grip { route, source, context, via, end, cargo }),
            Err(refusal) => {
                self.let_go_unseen(&route.node.frame, &context, &source, 0).await;
                Err(refusal)
            }
        }
    }

    /// Takes the real pointer to the destination, and releases it there.
    async fn carry(&self, grip: &Grip, to: &Subject, speed: u32) -> Result<String> {
        self.devices.glide(&grip.context, &grip.via, speed).await?;
        let route = self.retry(to, || self.route_to(to)).await?;
        let (destination, aim) = self.aim(&route, Use::Release).await?;
        let Entry { context, point: aimed } = aim.entry;
        // An offset in the source itself means the place that it had before it began to follow the pointer.
        let end = if route.node == grip.route.node && to.point().is_none() { grip.end } else { aimed };
        let relayed = context != grip.context;
        if relayed {
            self.devices.move_through(&context, &[end]).await?;
        }
        self.devices.glide(&context, &[end], speed).await?;
        self.linger(&route.node.frame, REST).await?;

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
    pub(super) async fn let_go_unseen(&self, frame: &ContextId, context: &ContextId, target: &str, button: u8) {
        let fence = Fence { stops: FirstEvent::PointerUp, target, yields_focus: false };
        if script::act(&self.tab, frame, &fence).await.is_ok() {
            // If this fails, the tab's next action lets go.
            let _ = self.devices.abandon_press(context, button).await;
            self.lift_fences(std::slice::from_ref(frame)).await;
        }
    }
}

fn refused_drop(destination: &str) -> Error {
    Code::DropRefused.because(format!("{destination} did not accept the drop"))
}
