//! Videos, judged by decoding them.

use std::path::Path;

use super::{BLUE, GREEN, MARK, SECRET, YELLOW, coloured_page};
use crate::consent::person::{HELP, Person, YES};
use crate::support::{Browser, Desk, Page, Running, ScratchHome, eventually, until};

on_both_browsers!(
    a_video_follows_the_session_and_hides_what_screenshots_hide,
    a_video_outlasts_its_session_and_its_daemon
);

const WIDTH: usize = 200;
const HEIGHT: usize = 150;
const DARK: u32 = 0x181a20;

/// Shrunk to `WIDTH` by `HEIGHT`.
struct Frame(Vec<u32>);

fn is_near(pixel: u32, colour: u32) -> bool {
    pixel.to_be_bytes().iter().zip(colour.to_be_bytes()).all(|(one, other)| one.abs_diff(other) < 32)
}

impl Frame {
    fn has(&self, colour: u32) -> bool {
        self.0.iter().any(|pixel| is_near(*pixel, colour))
    }

    fn ground(&self) -> Option<u32> {
        [GREEN, BLUE, YELLOW, DARK]
            .into_iter()
            .find(|colour| is_near(self.0[WIDTH * (HEIGHT * 3 / 4) + WIDTH / 2], *colour))
    }

    /// How far the caption's letters reach.
    fn caption_width(&self) -> usize {
        let lit = |x: &usize| (HEIGHT - 4..HEIGHT).any(|y| !is_near(self.0[y * WIDTH + x], DARK));
        (0..WIDTH).rfind(lit).unwrap_or(0)
    }
}

fn frames_of(home: &ScratchHome, video: &Path) -> Vec<Frame> {
    let mut ffmpeg = home.program("ffmpeg");
    ffmpeg.args(["-loglevel", "quiet", "-i"]).arg(video).args(["-vf", &format!("scale={WIDTH}:{HEIGHT}")]);
    let bytes = ffmpeg.args(["-f", "rawvideo", "-pix_fmt", "0rgb", "-"]).output().unwrap().stdout;
    let pixels = Vec::from_iter(bytes.chunks(4).map(|pixel| u32::from_be_bytes([0, pixel[1], pixel[2], pixel[3]])));
    pixels.chunks(WIDTH * HEIGHT).map(|frame| Frame(frame.to_vec())).collect()
}

fn grounds_in_order(frames: &[Frame]) -> Vec<u32> {
    let mut grounds = Vec::from_iter(frames.iter().filter_map(Frame::ground));
    grounds.dedup();
    grounds
}

fn a_video_follows_the_session_and_hides_what_screenshots_hide(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.session();
    session.run(&["video", "stop"]).fails("invalid_argument", 1);
    session.navigate(&coloured_page(&person.server, GREEN));
    session.ok(&["video", "start"]);
    session.run(&["video", "start"]).fails("invalid_argument", 1);
    session.ok(&["click", "#go"]);
    session.ok(&["tab", "create", &coloured_page(&person.server, BLUE)]);
    session.ok(&["snapshot"]);
    std::thread::sleep(std::time::Duration::from_secs(8));

    let helping = session.spawn(&["request-help", "--prompt", "Sign in"]);
    person.answer(HELP, YES);
    helping.finish().ok();
    session.ok(&["snapshot"]);
    session.navigate(&coloured_page(&person.server, YELLOW));
    session.run(&["video", "stop", "--out", "work.mp4"]).fails("invalid_argument", 1);
    session.ok(&["video", "stop", "--out", "work.webm", "--overwrite"]);

    let video = person.path("work/work.webm");
    person.screen.keep_file(&video, &format!("{}.webm", browser.name()));
    let frames = frames_of(&person, &video);
    let mut grounds = grounds_in_order(&frames);
    // A tab that is being opened or shown may be blank or dark for a frame.
    grounds.retain(|ground| *ground != DARK);
    grounds.dedup();
    assert_eq!(grounds, [GREEN, BLUE, YELLOW]);
    assert!(grounds_in_order(&frames).windows(3).any(|run| run == [BLUE, DARK, BLUE]));
    assert!(!frames.iter().any(|frame| frame.has(SECRET)));
    assert!(frames.iter().any(|frame| frame.has(MARK) && frame.ground() == Some(GREEN)));
    assert!(!frames.iter().any(|frame| frame.has(MARK) && frame.ground() == Some(BLUE)));
    let captions = std::collections::BTreeSet::from_iter(frames.iter().map(Frame::caption_width));
    assert!(captions.len() > 3, "{captions:?}");
    // The eight idle seconds alone would be 40 frames.
    let before_help = frames.iter().skip_while(|frame| frame.ground() != Some(BLUE));
    assert!(before_help.take_while(|frame| frame.ground() == Some(BLUE)).count() < 35);

    // The browser plays it.
    person.server.page("work.webm", Page::new("video/webm", std::fs::read(video).unwrap()));
    let player = r#"<video src="work.webm" muted autoplay oncanplay="report(videoWidth > 500 && duration > 2 && duration < 60)">"#;
    session.navigate(&person.server.page("player", Page::html(player)));
    person.server.await_report("true");
}

fn a_video_outlasts_its_session_and_its_daemon(browser: Browser) {
    let desk = Desk::disconnected(browser);
    let mut without_ffmpeg = desk.tabvalet(&["--json", "session", "start", "--video", "a.webm"]);
    Running::start(without_ffmpeg.env("PATH", desk.path("nothing"))).finish().fails("encoder_missing", 1);
    desk.run(&["daemon", "stop"]).ok();
    let grounds_of = |name: &str| grounds_in_order(&frames_of(&desk, &desk.path("work").join(name)));

    let session = desk.session_with(&["--video", "whole.webm"]);
    session.navigate(&coloured_page(&desk.server, BLUE));
    let stopped = desk.run(&["session", "stop", &session.id]).ok();
    assert!(stopped["stopped"][0]["video"]["path"].as_str().unwrap().ends_with("whole.webm"));
    assert_eq!(grounds_of("whole.webm"), [BLUE]);

    let pages = [GREEN, YELLOW].map(|colour| format!("navigate {}", coloured_page(&desk.server, colour)));
    desk.write("work/two.flow", pages.join("\n"));
    let run = desk.run(&["run", "two.flow", "--video", "--no-capture", "--report", "two.html", "--overwrite"]).ok();
    assert_eq!(grounds_of(run["browsers"][0]["video"].as_str().unwrap()), [GREEN, YELLOW]);
    assert!(std::fs::read_to_string(desk.path("work/two.html")).unwrap().contains("data:video/webm;base64,GkXf"));
    desk.screen.keep_file(&desk.path("work/two.html"), "report.html");

    let session = desk.session_with(&["--video", "cut.webm"]);
    for colour in [YELLOW, GREEN] {
        session.navigate(&coloured_page(&desk.server, colour));
    }
    session.ok(&["snapshot"]);
    desk.kill_daemon();
    let left =
        eventually("the video to be there", || std::fs::read_dir(desk.path(".tabvalet/videos")).ok()?.next()?.ok());
    until("ffmpeg to finish it", || grounds_in_order(&frames_of(&desk, &left.path())) == [YELLOW, GREEN]);
    session.ok(&["video", "stop", "--out", "cut.webm"]);
    assert_eq!(grounds_of("cut.webm"), [YELLOW, GREEN]);
    assert!(!left.path().exists());
}
