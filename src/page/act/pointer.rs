//! Clicking, hovering and the wheel.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::delivery::{FirstEvent, GuardId, GuardOptions, Guarded, Progress, Verdict};
use super::route::{Aim, Route, Use};
use super::{Actor, Modifier, Point, Subject};
use crate::bidi::input::Action;
use crate::error::{Code, Result};
use crate::page::script::{self, function};
use crate::page::video;
use crate::util::Locked;

/// How often a click is taken up again on an element that the press has moved. The first tries may find it in motion.
const RESUMPTIONS: usize = 3;

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, clap::ValueEnum, serde::Deserialize, schemars::JsonSchema, TS,
)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left = 0,
    Middle = 1,
    Right = 2,
}

#[derive(Debug, Clone)]
pub struct Click {
    pub button: Button,
    pub count: u8,
    pub modifiers: Vec<Modifier>,
}

impl Click {
    pub const PLAIN: Click = Click { button: Button::Left, count: 1, modifiers: Vec::new() };
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct Pressed {
    /// The press arrived, the release was stopped elsewhere, and the element is still there.
    resumable: bool,
    /// The page acted on the press or the release, and no click followed.
    on_press: bool,
}

#[derive(Deserialize, TS)]
struct Turned {
    /// Absent where the page drew other content, so that there is no distance to measure.
    scrolled: Option<Point>,
}

#[derive(Serialize, TS)]
struct GuardClick {
    #[serde(flatten)]
    guarded: Guarded,
    point: Point,
    button: Button,
    count: u8,
    /// The page has had the press already, and then moved the element from under the pointer.
    resumed: bool,
}
function!(GuardClick, acts "guardClick" => GuardId<Pressed>);

#[derive(Serialize, TS)]
struct GuardHover {
    #[serde(flatten)]
    guarded: Guarded,
    point: Point,
}
function!(GuardHover, acts "guardHover" => GuardId<()>);

#[derive(Serialize, TS)]
struct GuardWheel {
    #[serde(flatten)]
    guarded: Guarded,
    point: Point,
}
function!(GuardWheel, acts "guardWheel" => GuardId<Turned>);

/// Returns the shorter side of what the wheel would scroll at this point.
#[derive(Serialize, TS)]
struct ScrollerSize {
    point: Point,
}
function!(ScrollerSize, reads "scrollerSize" => u32);

impl Actor {
    /// Returns what was clicked.
    pub async fn click(&self, subject: &Subject, click: &Click) -> Result<String> {
        self.retry(subject, || async { self.click_once(&self.route_to(subject).await?, click).await }).await
    }

    /// Whether the page acted on the last click's press, and took the target away before a click event could follow.
    pub fn was_only_pressed(&self) -> bool {
        self.trail().pressed_only
    }

    pub(super) async fn click_once(&self, route: &Route, click: &Click) -> Result<String> {
        let (target, verdict) = self.press(route, click, false).await?;
        // A press blurs a field, whose warning pushes the button away. The page has had the press, so it gets only
        // the rest of the click.
        let pushed_away =
            verdict.progress == Progress::Begun && verdict.outcome.as_ref().is_some_and(|seen| seen.resumable);
        if pushed_away && click.count == 1 {
            for _ in 0..RESUMPTIONS {
                match self.press(route, click, true).await {
                    Ok((_, rest)) if rest.arrived() => return rest.outcome().map(|_| target),
                    Err(refusal) if refusal.code == Code::TargetMoving => {}
                    _ => break,
                }
            }
            self.tab.effect().dispatching();
        }
        verdict.outcome().map(|_| target)
    }

    async fn press(&self, route: &Route, click: &Click, resumed: bool) -> Result<(String, Verdict<Pressed>)> {
        let (target, aim) = self.approach(route).await?;
        video::cue(self.tab.session(), Some((self.tab.id(), aim.in_tab))).await;
        let options = GuardOptions::new(&target).starting_with(FirstEvent::PointerDown);
        let guard =
            |guarded| GuardClick { guarded, point: aim.in_frame, button: click.button, count: click.count, resumed };
        let guard = self.arm_guard(route, options, guard).await?;
        let button = click.button as u8;
        let strokes = (0..click.count).flat_map(|_| [Action::PointerDown { button }, Action::PointerUp { button }]);
        let input = self.devices.work_buttons(&aim.entry.context, strokes.collect(), &click.modifiers);
        let verdict = guard.deliver(input).await;
        self.trail.locked().pressed_only = verdict.outcome.as_ref().is_some_and(|seen| seen.on_press);
        Ok((target, verdict))
    }

    /// Brings the pointer onto the element, ready for a press. Whatever hovering brings up is then there to be seen.
    pub(super) async fn approach(&self, route: &Route) -> Result<(String, Aim)> {
        let (target, aim) = tokio::join!(self.aim(route, Use::Press), self.tab.protect_focus()).0?;
        self.devices.move_through(&aim.entry.context, &[aim.entry.point]).await?;
        self.confirm_frames(route, &target, &aim).await?;
        Ok((target, aim))
    }

    /// Returns what the pointer is on.
    pub async fn hover(&self, subject: &Subject) -> Result<String> {
        // Or the press that follows would change tabs, and so undo this.
        self.tab.protect_focus().await;
        self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            let (target, aim) = self.aim(&route, Use::Point).await?;
            let options = GuardOptions::new(&target).only_looking();
            let guard = self.arm_guard(&route, options, |guarded| GuardHover { guarded, point: aim.in_frame }).await?;
            guard.deliver(self.devices.hover(&aim.entry)).await.outcome()?;
            self.note_pointer_at(&aim).await;
            Ok(target)
        })
        .await
    }

    /// Returns what the wheel was turned over, and how far that scrolled if it can be told.
    pub async fn wheel(&self, subject: &Subject, delta: (i32, i32)) -> Result<(String, Option<Point>)> {
        self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            self.await_wheel_allowed(&route.node).await?;
            let (target, aim) = self.aim(&route, Use::Point).await?;
            let size = script::read(&self.tab, &route.node.frame, &ScrollerSize { point: aim.in_frame }).await?;
            let options = GuardOptions::new(&target).starting_with(FirstEvent::Wheel).only_looking();
            let guard = self.arm_guard(&route, options, |guarded| GuardWheel { guarded, point: aim.in_frame }).await?;
            let turned = guard.deliver(self.devices.turn_wheel(&aim.entry, delta, size)).await.outcome()?;
            Ok((target, turned.and_then(|turned| turned.scrolled)))
        })
        .await
    }
}
