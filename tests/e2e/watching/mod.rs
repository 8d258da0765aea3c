//! The person watches the agent, and shows it what they mean.

mod capture;
mod links;
mod live_view;
mod pick;
mod pointer_mark;
mod video;
pub mod viewer;

use crate::support::{Page, Screen, Server, eventually};

pub const GREEN: u32 = 0x00c060;
const BLUE: u32 = 0x2050e0;
const YELLOW: u32 = 0xf0d020;
/// The ground of a field that holds a card number.
const SECRET: u32 = 0xff00ff;
/// Of the pointer mark, and of a click in a video.
const MARK: u32 = 0xe60046;

/// A page that is all one colour, but for a button and a field with a secret in it.
pub fn coloured_page(server: &Server, colour: u32) -> String {
    let page = format!(
        r#"<title>Coloured</title><body style="background: #{colour:06x}">
        <button id="go" style="margin: 40px; padding: 20px" onclick="report('go')">&lt;img src=x onerror=alert(1)&gt;</button>
        <input autocomplete="cc-number" value="4111111111111111" aria-label="Card"
               style="display: block; width: 400px; height: 150px; border: 0; background: #{SECRET:06x}">"#
    );
    server.page(&format!("coloured-{colour:06x}"), Page::html(&page))
}

/// The middle of the topmost patch of this colour that is at least 30 pixels wide.
#[track_caller]
fn find_on(screen: &Screen, window: &str, colour: u32) -> (i32, i32) {
    eventually(&format!("the colour {colour:06x} to show"), || {
        let rows = screen.pixels(window);
        let start_in = |row: &Vec<u32>| row.windows(30).position(|run| run.iter().all(|pixel| *pixel == colour));
        let (top, left) = rows.iter().enumerate().find_map(|(y, row)| Some((y, start_in(row)?)))?;
        Some((left as i32 + 15, top as i32 + 12))
    })
}

/// Its pixels as `0xRRGGBB`, and its width.
pub fn decode(png: &[u8]) -> (Vec<u32>, usize) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut samples).unwrap();
    let pixels = samples.chunks(frame.color_type.samples()).map(|rgb| u32::from_be_bytes([0, rgb[0], rgb[1], rgb[2]]));
    (pixels.collect(), frame.width as usize)
}
