//! One frame of a video: the page, the mark of a click, and a caption below.

use unifont_bitmap::Unifont;

use crate::error::Result;
use crate::page::see::picture::{Colour, Picture, Pixels};
use crate::page::see::screenshot::TARGET_COLOUR;
use crate::session::state::{Point, Still};
use crate::util::{one_line, printable};

const DARK: Colour = [24, 26, 32];
const WHITE: Colour = [255; 3];
/// In dots of the font.
const GLYPH_HEIGHT: i64 = 16;
const PADDING: i64 = 6;
/// About how many dots wide a caption is, whatever the picture's width.
const DOTS_ACROSS: u32 = 1000;

/// Draws frames, each as large as the last picture of the page.
pub struct Painter {
    /// It has every script's letters, and needs no font of the system's.
    font: Box<Unifont>,
    page: Picture,
    scale: f64,
}

impl Painter {
    pub fn new() -> Painter {
        Painter { font: Box::new(Unifont::open()), page: Picture::blank(1280, 720, DARK), scale: 1.0 }
    }

    /// Without a picture the page is dark.
    pub fn show(&mut self, still: Option<&Still>) -> Result<()> {
        (self.page, self.scale) = match still {
            Some(still) => (Picture::decode(&still.png)?, still.scale),
            None => (Picture::blank(self.page.width, self.page.height, DARK), self.scale),
        };
        Ok(())
    }

    pub fn paint(&mut self, caption: &str, click: Option<Point>) -> Result<Picture> {
        let mut frame = self.page.clone();
        if let Some(Point { x, y }) = click {
            let pixels = |css: f64| (css * self.scale).round() as i64;
            frame.disc((pixels(x), pixels(y)), pixels(14.0), WHITE);
            frame.disc((pixels(x), pixels(y)), pixels(11.0), TARGET_COLOUR);
        }
        frame.append(self.caption(caption)).map(|()| frame)
    }

    fn caption(&mut self, text: &str) -> Picture {
        let dot = i64::from(self.page.width / DOTS_ACROSS).max(1);
        let mut bar = Picture::blank(self.page.width, ((GLYPH_HEIGHT + 2 * PADDING) * dot) as u32, DARK);
        let mut pen = 2 * PADDING;
        for letter in one_line(&printable(text), 200).chars() {
            let glyph = self.font.load_bitmap(letter.into());
            let width = if glyph.is_wide() { 16 } else { 8 };
            for bit in (0..width * GLYPH_HEIGHT).filter(|bit| glyph.get_bytes()[*bit as usize / 8] << (bit % 8) >= 0x80)
            {
                let (left, top) = ((pen + bit % width) * dot, (PADDING + bit / width) * dot);
                bar.fill(Pixels { left, top, right: left + dot, bottom: top + dot }, WHITE);
            }
            pen += width;
        }
        bar
    }
}
