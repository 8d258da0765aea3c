//! Takes a page's outline.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::survey::{self, Pass, Survey};
use super::virtual_lists::{Reading, survey_all_rows};
use crate::bidi::ContextId;
use crate::error::Result;
use crate::page::people::sight::observing;
use crate::page::script::{Identity, function};
use crate::page::{Handle, Node, refs};
use crate::session::Tab;
use crate::session::state::{Observation, View};
use crate::snapshot::{Document, Item, Outline};

/// How an outline should differ from the usual.
#[derive(Debug, Clone, Copy, Default, Serialize, TS)]
pub struct Wanted {
    /// Where each link leads.
    pub urls: bool,
    /// Marks on what opens a menu on hover.
    pub hover: bool,
    /// A large page may be skipped from this many characters past the screen.
    pub enough: Option<usize>,
    /// Does not measure what is on screen, which only a reply that will be cut needs.
    pub skip_positions: bool,
    /// The rows that virtual lists do not draw, which takes scrolling through them.
    pub undrawn: bool,
}

#[derive(Deserialize, TS)]
struct Outlined {
    title: String,
    url: String,
    items: Vec<Item>,
}

#[derive(Serialize, TS)]
struct TakeOutline {
    scope: Option<Handle>,
    #[serde(flatten)]
    wanted: Wanted,
}
function!(TakeOutline, reads "outline" => Pass<Outlined>);

pub async fn observe(tab: &Tab, scope: Option<Node>, wanted: Wanted) -> Result<Observation> {
    observing(tab, View::Outline);
    take_outline(tab, scope, wanted).await
}

pub(super) async fn take_outline(tab: &Tab, scope: Option<Node>, wanted: Wanted) -> Result<Observation> {
    let surveyed = if wanted.undrawn {
        let function = |scope, undrawn| TakeOutline { scope, wanted: Wanted { undrawn, ..wanted } };
        survey_all_rows(tab, scope.as_ref(), Reading::Text, function).await?
    } else {
        survey::scoped(tab, scope.as_ref(), |scope| TakeOutline { scope, wanted }).await?
    };
    let page = Identity { url: surveyed.found.url.clone(), title: surveyed.found.title.clone() };
    let (document, omitted) = (surveyed.document.clone(), surveyed.omitted.clone());
    let outline = refs::numbering(tab, |number_of| {
        Outline::new(documents(surveyed), &mut |(frame, document), id| number_of(frame, document, id as u32))
    });
    Ok(Observation { page, outline, omitted, document, scope })
}

fn documents(surveyed: Survey<Outlined>) -> Document<(ContextId, String)> {
    let frames = surveyed.frames.into_iter().map(|frame| frame.map(documents).map_err(|error| error.message));
    Document { key: (surveyed.frame, surveyed.document), items: surveyed.found.items, frames: frames.collect() }
}
