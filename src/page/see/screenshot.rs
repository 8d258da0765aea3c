//! Pictures of the viewport, of an element and of the whole page.

use super::layout::{self, Layout, overlap};
use super::picture::{Colour, Picture, Pixels, png_size};
use super::scrolling::{Screen, Scrolling};
use crate::bidi::capture::Area;
use crate::browser::workarounds::capture::Screenshot;
use crate::caller::Progress;
use crate::error::{Code, Result};
use crate::page::people::pointer_mark;
use crate::page::{Node, wakefulness};
use crate::session::Tab;
use crate::util::Locked;

/// In device pixels. Graphics drivers fail on a larger capture, so a tall picture is joined from several.
const LARGEST_CAPTURE: f64 = 8000.0;
/// Bounds the memory that one picture takes.
const MOST_PIXELS: f64 = 64e6;
pub const DEFAULT_MAX_HEIGHT: u32 = 20_000;
const SECRET_COLOUR: Colour = [64; 3];
pub(in crate::page) const TARGET_COLOUR: Colour = [230, 0, 70];
/// In CSS pixels: the least of the page that a close-up shows, so that its text can be read in the consent window.
const CLOSE_UP: (f64, f64) = (600.0, 300.0);
/// In device pixels. The extension takes no larger message.
const WIDEST_CLOSE_UP: f64 = 2400.0;
const REF_COLOURS: [Colour; 4] = [[200, 0, 60], [0, 90, 200], [0, 120, 60], [130, 40, 180]];

#[derive(Default)]
pub struct Shot {
    pub png: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// The picture's pixels to a CSS pixel.
    pub scale: f64,
    /// The refs that are drawn on it.
    pub refs: Vec<u64>,
    /// The CSS height at which it ends, if its subject goes on.
    pub cut_at: Option<u32>,
    /// Whether the browser skipped drawing during the scroll, so that the page may not have loaded everything.
    pub may_lack_lazy_content: bool,
}

pub struct Camera<'a> {
    pub tab: &'a Tab,
    /// Whether to draw the refs that snapshots have given out.
    pub annotate: bool,
    /// In CSS pixels.
    pub max_height: u32,
}

impl Camera<'_> {
    pub fn plain(tab: &Tab) -> Camera<'_> {
        Camera { tab, annotate: false, max_height: DEFAULT_MAX_HEIGHT }
    }

    pub async fn viewport(&self) -> Result<Shot> {
        let (layout, png) = self.screen(None).await?;
        if self.annotate || layout.secrets.iter().any(|&secret| overlap(secret, layout.viewport).is_some()) {
            return self.develop(Picture::decode(&png)?, layout.viewport, &layout);
        }
        let (width, height) = png_size(&png)?;
        self.remember(Some((layout.viewport, layout.scale)));
        Ok(Shot { png, width, height, scale: layout.scale, ..Shot::default() })
    }

    pub async fn element(&self, node: &Node) -> Result<Shot> {
        let scrolling = Scrolling::begin(self.tab, Some(node)).await?;
        scrolling.bring_into_picture(node).await?;
        let (layout, png) = self.screen(Some(node)).await?;
        let hidden = || Code::TargetHidden.because("the element takes up no room on the page");
        let area = layout.target.and_then(|area| overlap(area, layout.page)).ok_or_else(hidden)?;
        let on_screen = overlap(area, layout.viewport).unwrap_or_default();
        let shot = if on_screen.width + 1.0 > area.width && on_screen.height + 1.0 > area.height {
            let screen = Picture::decode(&png)?;
            self.develop(screen.cropped(pixels(area, layout.viewport, layout.scale)), area, &layout)
        } else {
            self.beyond_viewport(area, layout.scale).await
        };
        scrolling.undo().await;
        shot
    }

    /// A PNG for the person: the target, outlined, among what stands around it. No `--at` refers to it.
    pub async fn close_up(&self, target: Option<&Node>) -> Result<Vec<u8>> {
        let scrolling = Scrolling::begin(self.tab, target).await?;
        if let Some(node) = target {
            scrolling.bring_into_picture(node).await?;
        }
        let (layout, png) = self.screen(target).await?;
        scrolling.undo().await;
        let (viewport, scale) = (layout.viewport, layout.scale);
        let mut picture = Picture::decode(&png)?;
        mark(&mut picture, viewport, &layout);
        let shown = layout.target.and_then(|area| overlap(area, viewport));
        if let Some(area) = shown.and_then(|area| overlap(grown(area, 4.0), viewport)) {
            picture.outline(pixels(area, viewport, scale), (3.0 * scale) as i64, TARGET_COLOUR);
        }
        let around = around(shown.map_or(viewport, |area| grown(area, 16.0)), viewport, WIDEST_CLOSE_UP / scale);
        picture.cropped(pixels(around, viewport, scale)).encode()
    }

    pub async fn full_page(&self) -> Result<Shot> {
        let scrolling = Scrolling::begin(self.tab, None).await?;
        let (layout, _) = self.screen(None).await?;
        let bound = self.height_bound(layout.viewport.width, layout.scale);
        let mut pane = Picture::default();
        let (mut reached, mut pane_refs, mut all_drawn) = (0.0, Vec::new(), true);
        let last = loop {
            let screen = scrolling.load_screen_at(reached).await?;
            if let Some(area) = screen.pane {
                pane_refs.extend(self.extend_pane(&mut pane, area, &screen, bound).await?);
            }
            all_drawn &= screen.drawn;
            let stuck = screen.top + screen.height <= reached;
            reached = screen.top + screen.height;
            let total = screen.total_height.min(bound);
            let step = Progress::Step { what: "scrolling".to_owned(), done: reached as u64, total: total as u64 };
            self.tab.call().caller.tell(step);
            // The rest of the time is for capturing.
            if reached + 1.0 >= total || stuck || self.tab.call().remaining() < self.tab.call().timeout / 3 {
                break screen;
            }
        };
        let height = reached.min(bound);
        let mut shot = if last.pane.is_some() {
            self.remember(None);
            pane_refs.sort_unstable();
            pane_refs.dedup();
            Shot::of(&pane, layout.scale, pane_refs)?
        } else {
            // Fixed and sticky elements are pictured where they stand at the top.
            scrolling.load_screen_at(0.0).await?;
            self.beyond_viewport(Area { height, ..layout.page }, layout.scale).await?
        };
        scrolling.undo().await;
        shot.may_lack_lazy_content = !all_drawn;
        shot.cut_at = shot.cut_at.or((last.total_height > height + 1.0).then_some(height as u32));
        Ok(shot)
    }

    /// Adds the part of the pane's present screenful that the picture lacks.
    async fn extend_pane(&self, picture: &mut Picture, pane: Area, screen: &Screen, bound: f64) -> Result<Vec<u64>> {
        let (layout, png) = self.screen(None).await?;
        let mut whole = Picture::decode(&png)?;
        let refs = mark(&mut whole, layout.viewport, &layout);
        let pictured = f64::from(picture.height) / layout.scale;
        let new = Area { y: pane.y + pictured - screen.top, height: bound - pictured, ..pane };
        if let Some(new) = overlap(new, pane) {
            picture.append(whole.cropped(pixels(new, Area::default(), layout.scale)))?;
        }
        Ok(refs)
    }

    async fn beyond_viewport(&self, wanted: Area, scale: f64) -> Result<Shot> {
        let longest = (LARGEST_CAPTURE / scale).floor();
        let width = wanted.width.min(longest);
        let area = Area { width, height: wanted.height.min(self.height_bound(width, scale)), ..wanted };
        let mut picture = Picture::default();
        for top in (0..area.height as u32).step_by(longest as usize).map(f64::from) {
            let strip = Area { y: area.y + top, height: longest.min(area.height - top), ..area };
            picture.append(Picture::decode(&self.capture(Some(strip)).await?)?)?;
        }
        // Measured last, because Chrome takes the scroll bars away for such a capture, which moves things.
        let layout = Layout { scale, ..layout::measure(self.tab, None, self.annotate).await? };
        let shot = self.develop(picture, area, &layout)?;
        Ok(Shot { cut_at: (area.height < wanted.height).then_some(area.height as u32), ..shot })
    }

    fn height_bound(&self, width: f64, scale: f64) -> f64 {
        f64::from(self.max_height).min((MOST_PIXELS / (width * scale * scale)).floor())
    }

    fn develop(&self, mut picture: Picture, area: Area, layout: &Layout) -> Result<Shot> {
        let refs = mark(&mut picture, area, layout);
        self.remember(Some((area, layout.scale)));
        Shot::of(&picture, layout.scale, refs)
    }

    /// Scales the latest shot down, so that its points still name the same places. A tall one stays legible.
    pub fn fitted(&self, shot: Shot, side: u32) -> Result<Shot> {
        let [width, height, side] = [shot.width, shot.height, side].map(f64::from);
        let to_width = (side / width).min(1.0);
        let factor = if height * to_width > 2.0 * side { to_width } else { to_width.min(side / height) };
        if factor >= 1.0 {
            return Ok(shot);
        }
        let [width, height] = [width, height].map(|length| (length * factor).round().max(1.0) as u32);
        let png = Picture::decode(&shot.png)?.resized(width, height)?.encode()?;
        if let Some((_, scale)) = self.tab.state().views.last_screenshot.0.locked().as_mut() {
            *scale *= factor;
        }
        Ok(Shot { png, width, height, scale: shot.scale * factor, ..shot })
    }

    fn remember(&self, shown: Option<(Area, f64)>) {
        *self.tab.state().views.last_screenshot.0.locked() = shown;
    }

    /// A PNG of the viewport, and the layout at the scale of that picture.
    async fn screen(&self, target: Option<&Node>) -> Result<(Layout, Vec<u8>)> {
        let (mut layout, png) = tokio::try_join!(layout::measure(self.tab, target, self.annotate), self.capture(None))?;
        layout.fit_scale_to(png_size(&png)?.0);
        Ok((layout, png))
    }

    async fn capture(&self, area: Option<Area>) -> Result<Vec<u8>> {
        tokio::join!(wakefulness::keep_drawing(self.tab), pointer_mark::hide(self.tab)).0?;
        self.tab.read_by_workaround(self.tab.context(), Screenshot(area)).await
    }
}

impl Shot {
    fn of(picture: &Picture, scale: f64, refs: Vec<u64>) -> Result<Shot> {
        Ok(Shot {
            png: picture.encode()?,
            width: picture.width,
            height: picture.height,
            scale,
            refs,
            ..Shot::default()
        })
    }
}

/// Paints over secrets and draws refs on a picture of `shown`. Returns the refs drawn.
pub(super) fn mark(picture: &mut Picture, shown: Area, layout: &Layout) -> Vec<u64> {
    let in_picture = |area: Area| pixels(area, shown, layout.scale);
    layout.secrets.iter().for_each(|&secret| picture.fill(in_picture(secret), SECRET_COLOUR));
    let controls: Vec<_> = layout.controls.iter().filter(|(_, area)| overlap(*area, shown).is_some()).collect();
    let colour = |number: u64| REF_COLOURS[number as usize % REF_COLOURS.len()];
    let line = layout.scale.round().max(1.0) as i64;
    for &&(number, area) in &controls {
        picture.outline(in_picture(area), line, colour(number));
    }
    // Tags go on top of every outline.
    for &&(number, area) in &controls {
        picture.tag(in_picture(area), &format!("e{number}"), 2 * line, colour(number));
    }
    controls.iter().map(|(number, _)| *number).collect()
}

fn grown(area: Area, by: f64) -> Area {
    Area { x: area.x - by, y: area.y - by, width: area.width + 2.0 * by, height: area.height + 2.0 * by }
}

/// The part of the viewport in the shape of a close-up that holds the subject, as near its middle as can be.
fn around(subject: Area, viewport: Area, widest: f64) -> Area {
    let zoom = (subject.width / CLOSE_UP.0).max(subject.height / CLOSE_UP.1).max(1.0).min(widest / CLOSE_UP.0);
    let (width, height) = ((CLOSE_UP.0 * zoom).min(viewport.width), (CLOSE_UP.1 * zoom).min(viewport.height));
    let x = (subject.x + (subject.width - width) / 2.0).min(viewport.x + viewport.width - width).max(viewport.x);
    let y = (subject.y + (subject.height - height) / 2.0).min(viewport.y + viewport.height - height).max(viewport.y);
    Area { x, y, width, height }
}

fn pixels(area: Area, shown: Area, scale: f64) -> Pixels {
    let pixel = |css: f64| (css * scale).round() as i64;
    let (left, top) = (pixel(area.x - shown.x), pixel(area.y - shown.y));
    Pixels { left, top, right: left + pixel(area.width).max(1), bottom: top + pixel(area.height).max(1) }
}
