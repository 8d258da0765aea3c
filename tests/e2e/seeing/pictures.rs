//! `screenshot` and `pdf`, judged by their pixels.

use serde_json::Value;

use super::{evaluate, session_at, visit};
use crate::support::{Browser, Desk, Page, Session, signal, until};

on_both_browsers!(
    pictures_show_what_was_asked_for,
    pictures_are_right_when_scaled_zoomed_and_minimised,
    long_pages_are_bounded_and_scrolled_back,
);

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const WHITE: [u8; 3] = [255; 3];

struct Shot {
    reply: Value,
    frame: png::OutputInfo,
    samples: Vec<u8>,
}

impl Shot {
    #[track_caller]
    fn take(session: &Session, flags: &[&str]) -> Shot {
        let path = session.home.path("shot.png");
        let reply = session.ok(&[&["screenshot", "--out", path.to_str().unwrap()], flags].concat());
        let mut reader = png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut samples).unwrap();
        assert!(reply["width"] == frame.width && reply["height"] == frame.height, "{reply}");
        Shot { reply, frame, samples }
    }

    fn scale(&self) -> f64 {
        self.reply["scale"].as_f64().unwrap()
    }

    /// The colour at a point given in CSS pixels.
    fn at(&self, x: u32, y: u32) -> [u8; 3] {
        let [x, y] = [x, y].map(|css| (f64::from(css) * self.scale()) as usize);
        let start = y * self.frame.line_size + x * self.frame.color_type.samples();
        self.samples[start..start + 3].try_into().unwrap()
    }

    #[track_caller]
    fn assert_is_all(&self, colour: [u8; 3], width: u32, height: u32) {
        let size = [self.frame.width, self.frame.height].map(|side| (f64::from(side) / self.scale()).round() as u32);
        assert_eq!((size, self.at(1, 1), self.at(width - 2, height - 2)), ([width, height], colour, colour));
    }
}

/// Takes every kind of picture of `picture.html`, scrolled a little, and expects it to stay so.
#[track_caller]
fn check_every_kind(session: &Session, scale: f64) {
    evaluate(session, "scrollTo(0, 50)");
    let screen = Shot::take(session, &[]);
    assert_eq!(screen.scale(), scale);
    assert_eq!(
        [screen.at(20, 20), screen.at(102, 52), screen.at(198, 108), screen.at(202, 112)],
        [RED, GREEN, GREEN, WHITE]
    );
    assert_eq!(screen.at(120, 160), [64; 3], "the card number is painted over");

    Shot::take(session, &["#far"]).assert_is_all(BLUE, 120, 80);
    Shot::take(session, &["role=img[name=Yellow]"]).assert_is_all([255, 255, 0], 60, 40);
    Shot::take(session, &["#tall"]).assert_is_all([0, 255, 255], 40, 1500);

    let page = Shot::take(session, &["--full-page"]);
    // Under zoom, the page's height is rounded to whole pixels of the screen.
    assert!((f64::from(page.frame.height) - 3000.0 * scale).abs() <= 1.0, "{}", page.reply);
    assert_eq!([page.at(20, 20), page.at(20, 70), page.at(102, 2002)], [RED, WHITE, BLUE]);
    // A hidden Firefox tab is rarely drawn, and the reply must then say so.
    let excused = page.reply["may_lack_lazy_content"] == true && evaluate(session, "document.hidden") == true;
    assert!(page.at(50, 2850) == [255, 0, 255] || excused, "{}", page.reply);
    assert_eq!(evaluate(session, "Math.round(scrollY)"), 50);
}

fn pictures_show_what_was_asked_for(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "picture.html");
    check_every_kind(&session, 1.0);
    session.run(&["screenshot", "#nothing"]).fails("target_hidden", 1);

    let (plain, annotated) = (Shot::take(&session, &[]), Shot::take(&session, &["--annotate"]));
    assert!(annotated.reply["text"].as_str().unwrap().contains("button \"Pay\""), "{}", annotated.reply);
    assert_eq!(plain.at(101, 203), WHITE);
    assert_ne!(annotated.at(101, 203), WHITE, "the button has a tag");

    session.ok(&["click", "text=Pay"]);

    let pdf = desk.path("page.pdf");
    session.ok(&["pdf", "--out", pdf.to_str().unwrap(), "--pages", "1-2", "--landscape"]);
    let pdf = std::fs::read(pdf).unwrap();
    assert!(pdf.starts_with(b"%PDF-") && pdf.trim_ascii_end().ends_with(b"%%EOF"));
}

fn pictures_are_right_when_scaled_zoomed_and_minimised(browser: Browser) {
    // The browser remembers a site's zoom.
    let desk = Desk::private(browser);
    let session = session_at(&desk, "picture.html");
    session.ok(&["emulate", "--pixel-ratio", "2"]);
    check_every_kind(&session, 2.0);
    session.ok(&["emulate", "--off"]);

    visit(&desk, &session, "picture.html?zoomed");
    let window = desk.screen.window("picture");
    desk.screen.activate(&window);
    let ratio = || evaluate(&session, "devicePixelRatio").as_f64().unwrap();
    while ratio() < 1.5 {
        let before = ratio();
        desk.screen.press("ctrl+equal");
        until("the zoom to change", || ratio() > before);
    }
    desk.screen.xdotool(&["windowminimize", "--sync", &window]);
    desk.screen.activate(&desk.person_window);
    visit(&desk, &session, "picture.html?minimised");
    // Firefox draws a zoomed page's picture at its unzoomed size.
    check_every_kind(&session, if browser == Browser::Chrome { 1.5 } else { 1.0 });
    desk.assert_person_has_focus();
}

fn long_pages_are_bounded_and_scrolled_back(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "generated.html?endless");
    let folder = desk.path("interrupted");
    let running = session.spawn(&[
        "screenshot",
        "--full-page",
        "--max-height",
        "50000",
        "--out",
        folder.join("a.png").to_str().unwrap(),
    ]);
    desk.server.await_report("grew");
    signal("INT", running.0.id());
    assert_ne!(running.finish().status, 0);
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 0);
    until("the page to be scrolled back", || evaluate(&session, "scrollY") == 0);

    let endless = Shot::take(&session, &["--full-page", "--max-height", "9000"]);
    assert!(endless.frame.height == 9000 && endless.reply["cut_at"] == 9000, "{}", endless.reply);

    let pane = "<main id=pane style='position: fixed; inset: 50px 0 0 50px; overflow: auto'>
                <div style='height: 1900px; background: #0f0'></div><div style='height: 100px; background: #00f'></div>";
    session.navigate(&desk.server.page("pane", Page::html(pane)));
    let shot = Shot::take(&session, &["--full-page"]);
    assert_eq!((shot.frame.height, shot.at(5, 1898), shot.at(5, 1902), shot.at(5, 1999)), (2000, GREEN, BLUE, BLUE));
    assert_eq!(evaluate(&session, "pane.scrollTop"), 0);
}
