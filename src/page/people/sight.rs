//! What the agent last knew of a page, so that an action which relies on it can be refused once it no longer holds.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::{Code, Result};
use crate::page::act::{Point, focused};
use crate::page::script::{self, function};
use crate::page::{Handle, Node};
pub use crate::session::state::View;
use crate::session::{EffectState, Moment, Tab};
use crate::util::Locked;

/// A snapshot of a larger page does not pay for remembering its layout. A screenshot always does.
const CHEAP_LAYOUT_ELEMENTS: usize = 2000;
const LAYOUT_TIMEOUT: Duration = Duration::from_secs(3);

/// Call just before reading a page for the agent: the command's reply then counts as an observation.
pub fn observing(tab: &Tab, view: View) {
    *tab.state().views.showing.locked() = Some((tab.call().op_id.clone(), view, Moment::now()));
}

/// What a reply adds to the agent's picture of the page.
#[derive(Default)]
pub struct News {
    pub observation_id: Option<String>,
    /// The address of a page that no reply has told of yet.
    pub new_page: Option<String>,
}

/// Call when a command that began at `began` has ended.
pub fn conclude(tab: &Tab, began: Moment, succeeded: bool) -> News {
    let (control, op_id) = (tab.control(), &tab.call().op_id);
    let acted = tab.call().effect.state() != EffectState::None;
    let shown = tab.state().views.showing.locked().take_if(|(command, ..)| command == op_id).filter(|_| succeeded);
    let new_page = succeeded && control.tell_of_page(tab.context());
    if acted {
        control.acted(began, op_id);
    }
    if let Some((_, view, began_to_look)) = shown {
        *tab.state().views.last_view.locked() = Some(view);
        control.observed(began_to_look, op_id);
    }
    if acted || shown.is_some() {
        remember(tab, shown.as_ref().map(|(_, view, _)| *view));
    }
    News { observation_id: shown.map(|(id, ..)| id), new_page: new_page.then(|| tab.url()) }
}

#[derive(Serialize, TS)]
struct RememberLayout {
    /// A page with more elements is left out.
    most: Option<usize>,
}
function!(RememberLayout, reads "rememberLayout" => ());

/// In the background, so that the reply does not wait for it; only an action that relies on it does.
fn remember(tab: &Tab, view: Option<View>) {
    let page = tab.clone();
    let noting = tokio::spawn(async move {
        let remember = RememberLayout { most: (view == Some(View::Outline)).then_some(CHEAP_LAYOUT_ELEMENTS) };
        let frames = if view.is_some() { page.frames() } else { Vec::new() };
        let layouts = frames.iter().map(|(frame, _)| script::read(&page, frame, &remember));
        // A frame that hangs holds up neither the focus nor the other frames for long.
        let layouts = tokio::time::timeout(LAYOUT_TIMEOUT, join_all(layouts));
        tokio::join!(focused(&page), layouts).0.ok()
    });
    *tab.state().views.focus.locked() = Some(noting.map(|focus| focus.ok().flatten()).boxed().shared());
}

async fn remembered_focus(tab: &Tab) -> Option<Node> {
    let focus = tab.state().views.focus.locked().clone();
    focus?.await
}

pub async fn require_same_focus(tab: &Tab, now: &Node) -> Result<()> {
    match remembered_focus(tab).await {
        Some(before) if before == *now => Ok(()),
        _ => Err(Code::StaleObservation
            .because("the focus is not where the last snapshot or action left it")
            .with_hint("Name the target, or look again with `tabvalet snapshot`.")),
    }
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "lowercase")]
enum Comparison {
    Same,
    Changed,
    Unseen,
}

#[derive(Serialize, TS)]
struct ComparePoint<'a> {
    /// What lies under the point now.
    element: &'a Handle,
    x: f64,
    y: f64,
}
function!(ComparePoint<'_>, reads "comparePoint" => Comparison);

pub async fn require_same_view(tab: &Tab, hit: &Node, Point { x, y }: Point) -> Result<()> {
    // The layouts are noted together with the focus.
    remembered_focus(tab).await;
    let why = match script::read(tab, &hit.frame, &ComparePoint { element: &hit.handle, x, y }).await? {
        Comparison::Same => return Ok(()),
        Comparison::Changed => "what lies under that point has changed since the last observation",
        Comparison::Unseen => "the last observation did not show what lies under that point",
    };
    Err(Code::StaleObservation
        .because(why)
        .with_hint("Take a new `tabvalet screenshot`, and choose the point in that."))
}
