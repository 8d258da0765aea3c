//! Pixels: cutting, joining and drawing on screenshots. Drawing here, and not in the page, leaves the page as it was.

use std::io::Cursor;

use rgb::FromSlice;

use crate::error::{Code, Context, Result};

pub type Colour = [u8; 3];

/// A rectangle of pixels, which may reach outside the picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pixels {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

/// Three bytes a pixel, row by row.
#[derive(Clone, Default)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    rgb: Vec<u8>,
}

/// The characters of a ref, 3 dots wide and 5 high: an octal digit a row.
const GLYPHS: [(char, u16); 11] = [
    ('0', 0o75557),
    ('1', 0o26227),
    ('2', 0o71747),
    ('3', 0o71317),
    ('4', 0o55711),
    ('5', 0o74717),
    ('6', 0o74757),
    ('7', 0o71122),
    ('8', 0o75757),
    ('9', 0o75717),
    ('e', 0o25743),
];

/// A PNG's width and height, without decoding it.
pub fn png_size(png: &[u8]) -> Result<(u32, u32)> {
    let mut decoder = png::Decoder::new(Cursor::new(png));
    Ok(decoder.read_header_info().or_code(Code::CaptureFailed, "the browser's picture")?.size())
}

impl Picture {
    pub fn blank(width: u32, height: u32, colour: Colour) -> Picture {
        Picture { width, height, rgb: colour.repeat(width as usize * height as usize) }
    }

    pub fn decode(png: &[u8]) -> Result<Picture> {
        let unreadable =
            |cause: png::DecodingError| Code::CaptureFailed.because(format!("the browser's picture: {cause}"));
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().map_err(unreadable)?;
        let mut samples = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut samples).map_err(unreadable)?;
        let rgb = match frame.color_type.samples() {
            3 => samples,
            4 => samples.chunks_exact(4).flat_map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect(),
            grey => samples.chunks_exact(grey).flat_map(|pixel| [pixel[0]; 3]).collect(),
        };
        Ok(Picture { width: frame.width, height: frame.height, rgb })
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.rgb));
        written.or_code(Code::CaptureFailed, "writing the picture")?;
        Ok(png)
    }

    /// Joins a picture of the same width to the bottom of this one.
    pub fn append(&mut self, below: Picture) -> Result<()> {
        if self.height > 0 && self.width != below.width {
            return Err(Code::CaptureFailed.because("the page changed its width while it was being captured"));
        }
        (self.width, self.height) = (below.width, self.height + below.height);
        self.rgb.extend(below.rgb);
        Ok(())
    }

    /// The pictures one below the other, with a gap between them.
    pub fn column(pictures: &[Picture], gap: u32, ground: Colour) -> Picture {
        let width = pictures.iter().map(|picture| picture.width).max().unwrap_or(1);
        let height = pictures.iter().map(|picture| picture.height + gap).sum::<u32>().saturating_sub(gap).max(1);
        let (mut column, mut top) = (Picture::blank(width, height, ground), 0);
        for picture in pictures {
            let place = Pixels { left: 0, top, right: picture.width.into(), bottom: top + i64::from(picture.height) };
            for (row, pixels) in column.rows(place).zip(picture.rgb.chunks(picture.width.max(1) as usize * 3)) {
                column.rgb[row].copy_from_slice(pixels);
            }
            top = place.bottom + i64::from(gap);
        }
        column
    }

    pub fn resized(&self, width: u32, height: u32) -> Result<Picture> {
        let mut resized = Picture::blank(width, height, [0; 3]);
        let [from_width, from_height, width, height] =
            [self.width, self.height, width, height].map(|side| side as usize);
        resize::new(from_width, from_height, width, height, resize::Pixel::RGB8, resize::Type::Catrom)
            .and_then(|mut resizer| resizer.resize(self.rgb.as_rgb(), resized.rgb.as_rgb_mut()))
            .or_code(Code::CaptureFailed, "scaling the picture")?;
        Ok(resized)
    }

    /// As a binary PPM, which needs no compression.
    pub fn to_ppm(&self) -> Vec<u8> {
        [format!("P6\n{} {}\n255\n", self.width, self.height).as_bytes(), &self.rgb].concat()
    }

    pub fn disc(&mut self, (x, y): (i64, i64), radius: i64, colour: Colour) {
        for down in -radius..=radius {
            let half = (radius * radius - down * down).isqrt();
            self.fill(Pixels { left: x - half, top: y + down, right: x + half + 1, bottom: y + down + 1 }, colour);
        }
    }

    pub fn cropped(&self, to: Pixels) -> Picture {
        let rows: Vec<_> = self.rows(to).map(|row| &self.rgb[row]).collect();
        Picture {
            width: rows.first().map_or(0, |row| row.len() / 3) as u32,
            height: rows.len() as u32,
            rgb: rows.concat(),
        }
    }

    pub fn fill(&mut self, area: Pixels, colour: Colour) {
        for row in self.rows(area) {
            self.rgb[row].chunks_exact_mut(3).for_each(|pixel| pixel.copy_from_slice(&colour));
        }
    }

    pub fn outline(&mut self, area: Pixels, thickness: i64, colour: Colour) {
        self.fill(Pixels { bottom: area.top + thickness, ..area }, colour);
        self.fill(Pixels { top: area.bottom - thickness, ..area }, colour);
        self.fill(Pixels { right: area.left + thickness, ..area }, colour);
        self.fill(Pixels { left: area.right - thickness, ..area }, colour);
    }

    /// Writes a ref in white on a tag that sits on the area's top left corner. `dot` is the size of a dot of the font.
    pub fn tag(&mut self, area: Pixels, text: &str, dot: i64, colour: Colour) {
        let (width, height) = ((text.len() as i64 * 4 + 1) * dot, 7 * dot);
        let left = area.left.min(i64::from(self.width) - width).max(0);
        let top = (area.top - height + 2 * dot).max(0);
        self.fill(Pixels { left, top, right: left + width, bottom: top + height }, colour);
        for (place, character) in (0..).zip(text.chars()) {
            let dots = GLYPHS.iter().find(|(glyph, _)| *glyph == character).map_or(0, |(_, dots)| *dots);
            for bit in (0..15).filter(|bit| dots >> (14 - bit) & 1 == 1) {
                let (x, y) = (left + (place * 4 + 1 + bit % 3) * dot, top + (1 + bit / 3) * dot);
                self.fill(Pixels { left: x, top: y, right: x + dot, bottom: y + dot }, [255; 3]);
            }
        }
    }

    /// The bytes of each row of the part of the area that lies in the picture.
    fn rows(&self, area: Pixels) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let within = |value: i64, size: u32| value.clamp(0, size.into()) as usize;
        let (left, right, width) = (within(area.left, self.width), within(area.right, self.width), self.width as usize);
        let rows = within(area.top, self.height)..within(area.bottom, self.height);
        rows.filter(move |_| left < right).map(move |y| (y * width + left) * 3..(y * width + right) * 3)
    }
}
