//! Where things are on a page, through its frames, in the coordinates of the top document.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::survey::{self, Pass, Survey};
use crate::bidi::capture::Area;
use crate::error::{Code, Result};
use crate::page::script::function;
use crate::page::{Handle, Node, refs};
use crate::session::{Tab, policy};

#[derive(Default)]
pub struct Layout {
    pub viewport: Area,
    pub page: Area,
    /// A picture's pixels to a CSS pixel.
    pub scale: f64,
    /// The fields that show a secret, and the frames that may not be read.
    pub secrets: Vec<Area>,
    /// By ref.
    pub controls: Vec<(u64, Area)>,
    pub target: Option<Area>,
}

/// One document's part, in the coordinates of its own viewport.
#[derive(Deserialize, TS)]
struct Measured {
    viewport: Area,
    page: Area,
    pixel_ratio: f64,
    frames: Vec<Placement>,
    secrets: Vec<Area>,
    controls: Vec<(u32, Area)>,
    target: Option<Area>,
}

/// Where a viewport lies.
#[derive(Clone, Copy, Deserialize, TS)]
struct Placement {
    area: Area,
    scale: f64,
}

#[derive(Serialize, TS)]
struct MeasureLayout<'a> {
    target: Option<&'a Handle>,
    controls: bool,
}
function!(MeasureLayout<'_>, reads "layout" => Pass<Measured>);

pub async fn measure(tab: &Tab, target: Option<&Node>, controls: bool) -> Result<Layout> {
    let surveyed =
        survey::whole_page(tab, &MeasureLayout { target: target.map(|node| &node.handle), controls }).await?;
    let Measured { viewport, page, pixel_ratio, .. } = surveyed.found;
    let mut layout = Layout { viewport, page, scale: pixel_ratio, ..Layout::default() };
    layout.add(tab, &surveyed, Placement { area: viewport, scale: 1.0 }, None);
    Ok(layout)
}

impl Layout {
    /// Not every browser counts the page's zoom into its pictures.
    pub fn fit_scale_to(&mut self, picture_width: u32) {
        let pictured = f64::from(picture_width) / self.viewport.width;
        if (pictured / self.scale - 1.0).abs() > 0.01 {
            self.scale = (pictured * 100.0).round() / 100.0;
        }
    }

    fn add(&mut self, tab: &Tab, surveyed: &Survey<Measured>, placement: Placement, clip: Option<Area>) {
        let clipped = |area: Area| overlap(area, clip.unwrap_or(area));
        let placed = |area: &Area| clipped(placement.place(area));
        let measured = &surveyed.found;
        self.secrets.extend(measured.secrets.iter().filter_map(placed));
        self.target = self.target.or(measured.target.as_ref().and_then(placed));
        self.controls.extend(measured.controls.iter().filter_map(|(id, area)| {
            Some((refs::known_number(tab, &surveyed.frame, &surveyed.document, *id)?, placed(area)?))
        }));
        for (frame, inner) in surveyed.frames.iter().zip(&measured.frames) {
            let inner = Placement { area: placement.place(&inner.area), scale: placement.scale * inner.scale };
            match (frame, clipped(inner.area)) {
                (Ok(frame), Some(shown)) => self.add(tab, frame, inner, Some(shown)),
                // The browser's own frames, such as its PDF viewer, are part of how the page looks.
                (Err(error), _) if error.code == Code::UrlNotAllowed => {}
                (Err(error), Some(shown)) if policy::is_refusal(error) => self.secrets.push(shown),
                _ => {}
            }
        }
    }
}

impl Placement {
    fn place(&self, inner: &Area) -> Area {
        let (x, y) = (self.area.x + inner.x * self.scale, self.area.y + inner.y * self.scale);
        Area { x, y, width: inner.width * self.scale, height: inner.height * self.scale }
    }
}

pub fn overlap(a: Area, b: Area) -> Option<Area> {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    let (right, bottom) = ((a.x + a.width).min(b.x + b.width), (a.y + a.height).min(b.y + b.height));
    (right > x && bottom > y).then_some(Area { x, y, width: right - x, height: bottom - y })
}
