//! What the agent, and whoever watches it, has last been shown of a tab.

use std::sync::{Arc, Mutex};

use futures_util::future::{BoxFuture, Shared};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Node, Point};
use crate::bidi::capture::Area;
use crate::session::{Moment, TabId};
use crate::snapshot::{Bars, Listing, Omitted, Outline};
use crate::util::Locked;

#[derive(Default)]
pub struct Views {
    /// Where the next diff of the whole page starts.
    pub page_baseline: Mutex<Option<PendingObservation>>,
    /// Where the next diff of one element starts.
    pub element_baseline: Mutex<Option<PendingObservation>>,
    /// The origin of the last new page that `--observe` showed, and its bars.
    pub bars: Mutex<Option<(url::Origin, Bars)>>,
    pub last_cut: Mutex<Option<Arc<CutListing>>>,
    /// The text of the PDF that the tab shows, with its document's id.
    pub pdf: Mutex<Option<(String, Arc<crate::pdf::Pages>)>>,
    pub last_screenshot: LastScreenshot,
    pub live: Mutex<LivePicture>,
    /// The operation id of the command that is reading the page for the agent, what it shows, and when it began.
    pub showing: Mutex<Option<(String, View, Moment)>>,
    /// What the last observation showed.
    pub last_view: Mutex<Option<View>>,
    /// Where the focus was at the last observation or action.
    pub focus: Mutex<Option<Shared<BoxFuture<'static, Option<Node>>>>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    Outline,
    Picture,
}

#[derive(Debug, Default, Serialize, Deserialize, TS)]
pub struct Identity {
    pub url: String,
    pub title: String,
}

pub struct Observation {
    pub page: Identity,
    pub outline: Outline,
    pub omitted: Omitted,
    pub document: String,
    pub scope: Option<Node>,
}

/// An observation that may still be under way. It gives `None` if its page was gone first.
pub type PendingObservation = Shared<BoxFuture<'static, Option<Arc<Observation>>>>;

/// A listing that was cut to a budget, kept so that `--cursor` can give the rest.
pub struct CutListing {
    pub id: String,
    pub verb: &'static str,
    pub page: Identity,
    /// The tab's address, unmasked.
    pub tab_url: String,
    pub listing: Listing,
    /// For a listing that passed over some of the page: all of the page, and whether links show where they lead.
    pub whole: Option<(PendingObservation, bool)>,
}

/// A PNG of the viewport, with secrets painted over.
pub struct Still {
    pub png: Vec<u8>,
    /// The same for two equal pictures.
    pub digest: String,
    /// The picture's pixels to a CSS pixel.
    pub scale: f64,
}

/// What the live view shows of a tab. All of its viewers share it.
#[derive(Default)]
pub struct LivePicture {
    pub latest: Option<(Arc<Still>, tokio::time::Instant)>,
    /// No other is taken before then.
    pub next_due: Option<tokio::time::Instant>,
}

/// A command's wish for a frame of the video now. Dropping it lets the command go on.
pub struct Cue {
    /// In the tab's viewport.
    pub click: Option<(TabId, Point)>,
    pub taken: tokio::sync::oneshot::Sender<()>,
}

/// The part of the top document that the tab's last picture shows, and its scale.
#[derive(Default)]
pub struct LastScreenshot(pub Mutex<Option<(Area, f64)>>);

impl LastScreenshot {
    /// A pixel of the picture in CSS pixels of the top document; `None` without a picture, or outside it.
    pub fn page_point(&self, x: f64, y: f64) -> Option<(f64, f64)> {
        let (area, scale) = (*self.0.locked())?;
        let (x, y) = (x / scale, y / scale);
        ((0.0..area.width).contains(&x) && (0.0..area.height).contains(&y)).then_some((area.x + x, area.y + y))
    }
}
