//! Finding the element that an action means, and the way to it through the frames around it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::checkpoint::{self, Intent};
use super::frames::{Found, Hop, at_point, focused, hops_to};
use super::{Actor, confirmation};
use crate::bidi::capture::Area;
use crate::error::{Code, Result};
use crate::page::meaning::Shown;
use crate::page::script::{self, ActingFunction, function};
use crate::page::target::{Target, resolve};
use crate::page::{Handle, Node};
use crate::session::EffectState;
pub use crate::session::state::{Entry, Point};
use crate::util::Locked;

/// What an action is for.
#[derive(Debug, Clone)]
pub enum Subject {
    Named(Target),
    /// At this offset from the element's top left.
    Within(Target, Point),
    Known(Node),
    /// Whatever lies at a point of the tab's viewport.
    InView(Point),
    /// Whatever lies at a point of the tab's document.
    OnPage(Point),
    /// Whatever lies in the middle of the viewport.
    Middle,
    /// Whatever the pointer was last moved onto.
    UnderPointer,
    /// Whatever has the focus.
    Focused,
}

impl Subject {
    fn ref_number(&self) -> Option<u64> {
        if let Subject::Named(target) | Subject::Within(target, _) = self { target.ref_number() } else { None }
    }

    pub(super) fn point(&self) -> Option<Point> {
        if let Subject::InView(point) | Subject::OnPage(point) = self { Some(*point) } else { None }
    }

    /// A ref means one element for good, and a point what the caller saw there; a selector means whatever matches now.
    pub(super) fn can_be_found_anew(&self) -> bool {
        match self {
            Subject::Named(target) | Subject::Within(target, _) => !target.is_ref(),
            Subject::Known(_) | Subject::InView(_) | Subject::OnPage(_) | Subject::UnderPointer => false,
            Subject::Middle | Subject::Focused => true,
        }
    }
}

/// An element, and the frames between it and the tab.
pub(super) struct Route {
    pub node: Node,
    /// The exact place in the element, if one was asked for.
    pub offset: Option<Point>,
    /// Innermost first.
    pub hops: Vec<Hop>,
    /// What the agent was shown of it, if it was named by a ref, or else what the person was.
    pub shown: Option<Shown>,
}

/// The points at which the page library found the element open to input.
#[derive(Deserialize, TS)]
pub(super) struct Sighting<T> {
    pub target: String,
    /// Whether it is a field whose value must not be shown.
    pub secret: bool,
    points: Vec<Option<Point>>,
    #[serde(flatten)]
    pub more: T,
}

/// A point at which input reaches the element.
pub(super) struct Aim {
    pub in_frame: Point,
    pub in_tab: Point,
    pub entry: Entry,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(super) enum Use {
    Press,
    Point,
    /// The end of a drag, over which the dragged thing may lie.
    Release,
}

#[derive(Deserialize, TS)]
#[ts(type = "unknown")]
pub(super) struct Nothing {}

#[derive(Serialize, TS)]
struct AimAt<'a> {
    handle: &'a Handle,
    r#use: Use,
    offset: Option<Point>,
}
function!(AimAt<'_>, acts "aim" => Sighting<Nothing>);

/// Maps points of a frame to the document around it.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct AimThrough<'a> {
    target: &'a str,
    points: Vec<Option<Point>>,
    ignore_covers: bool,
    may_scroll: bool,
}
function!(AimThrough<'_>, acts "aimThrough" => Through);

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct Through {
    points: Vec<Option<Point>>,
    same_origin: bool,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct ShownBounds<'a> {
    handle: &'a Handle,
    may_scroll: bool,
}
function!(ShownBounds<'_>, acts "shownBounds" => InView);

#[derive(Deserialize, TS)]
struct InView {
    target: String,
    bounds: Area,
}

/// Maps an area of a frame to the document around it.
#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct BoundsThrough {
    bounds: Area,
    may_scroll: bool,
}
function!(BoundsThrough, acts "boundsThrough" => Area);

impl Actor {
    /// Finds the subject, and has the action let through, by the person too where they are to be asked.
    pub(super) async fn route_to(&self, subject: &Subject) -> Result<Route> {
        let mut route = self.locate(subject).await?;
        // Anything may have happened while they thought about it.
        while confirmation::on_element(&self.tab, &route.node, None).await? {
            route = self.locate(subject).await?;
        }
        // An element that is known already is a part of the one that they were shown.
        let is_first_step = self.tab.effect().state() == EffectState::None && !matches!(subject, Subject::Known(_));
        if is_first_step && self.tab.was_allowed() {
            let allowed = confirmation::require_as_allowed(&self.tab, &route.node).await?;
            route.shown.get_or_insert(allowed);
        }
        Ok(route)
    }

    /// Puts both ends of a drag to the person in one question, where they are to be asked.
    pub(super) async fn confirm_drag(&self, from: &Subject, to: &Subject) -> Result<()> {
        if self.tab.frames().iter().any(|(frame, _)| self.tab.needs_allow(frame)) {
            let from = self.retry(from, || self.locate(from)).await?;
            let to = self.retry(to, || self.locate(to)).await?;
            confirmation::on_element(&self.tab, &from.node, Some(&to.node)).await?;
        }
        Ok(())
    }

    async fn locate(&self, subject: &Subject) -> Result<Route> {
        let tab = &self.tab;
        let found = match subject {
            Subject::Named(target) => Found::from(resolve(tab, target).await?),
            Subject::Within(target, offset) => {
                Found { offset: Some(*offset), ..Found::from(resolve(tab, target).await?) }
            }
            Subject::Known(node) => Found::from(node.clone()),
            Subject::InView(point) => at_point(tab, Some(*point), false).await?,
            Subject::OnPage(point) => at_point(tab, Some(*point), true).await?,
            Subject::Middle => at_point(tab, None, false).await?,
            Subject::UnderPointer => self.locate_pointer().await?,
            Subject::Focused => Found::from(focused(tab).await?),
        };
        let Found { node, offset, point } = found;
        // While a button is down, the page is expected to differ from its last picture.
        let is_dragging = tab.state().input.held.locked().button.is_some();
        let intent = match (subject, point) {
            (Subject::InView(_) | Subject::OnPage(_), Some(point)) if !is_dragging => Intent::Point(&node, point),
            (Subject::Focused, _) => Intent::Keys(&node),
            _ => Intent::Targeted(&node),
        };
        checkpoint::pass(tab, intent).await?;
        let shown = subject.ref_number().map(|number| Shown::of(tab, number)).transpose()?;
        // Before anything is scrolled or hovered. The later steps of an action may rightly change their own target.
        if let Some(shown) = shown.as_ref().filter(|_| self.trail().deliveries == 0) {
            shown.require(tab).await?;
        }
        Ok(Route { hops: hops_to(tab, &node.frame).await?, node, offset, shown })
    }

    /// Scrolls the element into reach of the pointer. Returns what it is, and where.
    pub(super) async fn aim(&self, route: &Route, purpose: Use) -> Result<(String, Aim)> {
        match self.aim_at(route, &route.node.handle, purpose, route.offset).await {
            Err(refusal) if purpose != Use::Release => self.hover_to_reveal(route, refusal).await,
            aimed => aimed,
        }
    }

    /// The same for any element of the route's frame.
    pub(super) async fn aim_at(
        &self,
        route: &Route,
        handle: &Handle,
        purpose: Use,
        offset: Option<Point>,
    ) -> Result<(String, Aim)> {
        let sighting = script::act(&self.tab, &route.node.frame, &AimAt { handle, r#use: purpose, offset }).await?;
        let aim = self.aim_through(route, &sighting.target, &sighting.points, purpose, true).await?;
        Ok((sighting.target, aim))
    }

    /// The same for input that needs no point, by a function of the page library that also checks the element's kind.
    pub(super) async fn sight<F, T>(&self, route: &Route, function: &F) -> Result<Sighting<T>>
    where
        F: ActingFunction<Reply = Sighting<T>>,
    {
        let sighting = match script::act(&self.tab, &route.node.frame, function).await {
            Ok(sighting) => sighting,
            Err(refusal) => return self.hover_to_reveal(route, refusal).await,
        };
        let (target, points) = (&sighting.target, &sighting.points);
        self.aim_through(route, target, points, Use::Point, true).await?;
        Ok(sighting)
    }

    /// Refuses if a frame on the way has moved or been covered since the aim was taken.
    pub(super) async fn confirm_frames(&self, route: &Route, target: &str, aim: &Aim) -> Result<()> {
        let now = self.aim_through(route, target, &[Some(aim.in_frame)], Use::Point, false).await?;
        if now.in_tab.distance_to(aim.in_tab) > 0.5 {
            return Err(Code::TargetMoving.because(format!("the frame around {target} is moving")));
        }
        Ok(())
    }

    async fn aim_through(
        &self,
        route: &Route,
        target: &str,
        in_frame: &[Option<Point>],
        purpose: Use,
        may_scroll: bool,
    ) -> Result<Aim> {
        let mut points = in_frame.to_vec();
        let (mut context, mut at_entry, mut routed) = (&route.node.frame, points.clone(), true);
        for hop in &route.hops {
            let ignore_covers = purpose == Use::Release;
            let through = hop.call(&self.tab, &AimThrough { target, points, ignore_covers, may_scroll }).await?;
            points = through.points;
            routed &= through.same_origin || self.devices.abilities.routes_pointer;
            if routed {
                (context, at_entry) = (&hop.frame, points.clone());
            }
        }
        let aim = in_frame.iter().zip(points).zip(at_entry).find_map(|((in_frame, in_tab), point)| {
            Some(Aim {
                in_frame: (*in_frame)?,
                in_tab: in_tab?,
                entry: Entry { context: context.clone(), point: point? },
            })
        });
        aim.ok_or_else(|| Code::TargetHidden.because(format!("{target} is not in view")))
    }

    /// Scrolls the element to the middle. Returns what it is, and the part of it that shows in the tab's viewport.
    pub async fn scroll_to(&self, subject: &Subject) -> Result<(String, Area)> {
        self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            self.expectations.check(&self.tab).await?;
            self.tab.effect().dispatching();
            let scrolled = self.shown_bounds(&route, true).await;
            match &scrolled {
                Ok(_) => self.tab.effect().committed(),
                Err(error) if matches!(error.code, Code::TargetHidden | Code::StaleRef) => {
                    self.tab.effect().came_to_nothing()
                }
                Err(_) => {}
            }
            let (target, mut bounds) = scrolled?;
            if !route.hops.is_empty() {
                // A frame's scrolling reaches a parent in another process a moment later.
                (_, bounds) = self.shown_bounds(&route, false).await?;
            }
            if bounds.width * bounds.height == 0.0 {
                return Err(Code::TargetHidden.because(format!("no scrolling brings {target} into view")));
            }
            Ok((target, bounds))
        })
        .await
    }

    async fn shown_bounds(&self, route: &Route, may_scroll: bool) -> Result<(String, Area)> {
        let shown_bounds = ShownBounds { handle: &route.node.handle, may_scroll };
        let InView { target, mut bounds } = script::act(&self.tab, &route.node.frame, &shown_bounds).await?;
        for hop in &route.hops {
            bounds = hop.call(&self.tab, &BoundsThrough { bounds, may_scroll }).await?;
        }
        Ok((target, bounds))
    }
}
