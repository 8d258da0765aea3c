//! Takes a page's outline, and remembers the last one for diffs.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::survey::{self, Survey};
use crate::bidi::ContextId;
use crate::error::Result;
use crate::page::people::sight::{View, observing};
use crate::page::script::Identity;
use crate::page::{Node, refs};
use crate::session::Tab;
use crate::snapshot::{DEFAULT_TOKENS, Document, Item, Line, Outline, fence};
use crate::util::Locked;

/// What an outline should hold beyond the usual.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Wanted {
    /// Where each link leads.
    pub urls: bool,
    /// Marks on what opens a menu on hover.
    pub hover: bool,
}

pub struct Observation {
    pub page: Identity,
    pub outline: Outline,
    document: String,
    pub scope: Option<Node>,
}

#[derive(Deserialize)]
struct Outlined {
    title: String,
    url: String,
    items: Vec<Item>,
}

/// The last view of the whole page, and the last of one element.
#[derive(Default)]
struct Baselines([Mutex<Option<Arc<Observation>>>; 2]);

pub async fn observe(tab: &Tab, scope: Option<Node>, wanted: Wanted) -> Result<Observation> {
    observing(tab, View::Outline);
    let surveyed: Survey<Outlined> = survey::scoped(tab, scope.as_ref(), "outline", &wanted).await?;
    let page = Identity { url: surveyed.found.url.clone(), title: surveyed.found.title.clone() };
    let document = surveyed.document.clone();
    let outline = refs::numbering(tab, |number_of| {
        Outline::new(documents(surveyed), &mut |(frame, document), id| number_of(frame, document, id as u32))
    });
    Ok(Observation { page, outline, document, scope })
}

fn documents(surveyed: Survey<Outlined>) -> Document<(ContextId, String)> {
    let frames = surveyed.frames.into_iter().map(|frame| frame.map(documents).map_err(|error| error.message));
    Document { key: (surveyed.frame, surveyed.document), items: surveyed.found.items, frames: frames.collect() }
}

/// Makes this what the next diff starts from. Returns what that was until now, if it is a view of the same thing.
pub fn replace_baseline(tab: &Tab, observation: &Arc<Observation>) -> Option<Arc<Observation>> {
    let baselines = tab.memory::<Baselines>();
    let earlier = baselines.0[usize::from(observation.scope.is_some())].locked().replace(observation.clone());
    earlier.filter(|earlier| earlier.document == observation.document && earlier.scope == observation.scope)
}

/// Whether the last view had lines only because they open a hover menu. The next diff needs them too, or they would seem to have gone.
pub fn baseline_marks_hover(tab: &Tab) -> bool {
    let is_hoverable = |line: &Line| line.role == "hoverable" || line.has_state("hoverable");
    tab.memory::<Baselines>().0[0]
        .locked()
        .as_ref()
        .is_some_and(|earlier| earlier.outline.lines.iter().any(is_hoverable))
}

/// What has changed since the last view, or all of a page that has had none, to add to an action's reply.
pub async fn changes(tab: &Tab) -> Result<String> {
    let now = Arc::new(observe(tab, None, Wanted { urls: false, hover: baseline_marks_hover(tab) }).await?);
    let listing = match replace_baseline(tab, &now) {
        Some(earlier) => now.outline.changes_since(&earlier.outline, false),
        None => now.outline.usable(false, false),
    };
    if listing.is_empty() {
        return Ok("Nothing has changed on the page.".to_owned());
    }
    let part = listing.part(0, DEFAULT_TOKENS);
    Ok(match part.lines_left {
        0 => fence(&part.text),
        left => format!("{}\n{left} more lines were cut; `tabvalet snapshot` pages through them.", fence(&part.text)),
    })
}
