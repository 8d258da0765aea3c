//! The toolbar popup, worked from the keyboard.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::support::{Browser, Desk, eventually, until};

// Its controls, counted from the first or the last. Each of a session's tabs has a Take back, after its Pause.
pub const STOP_ALL: i32 = 1;
pub const WATCH: i32 = 2;
pub const CAPTURE: i32 = 3;
pub const PAUSE: i32 = 4;
const MORE_SETTINGS: i32 = -1;
pub const ALLOW_HELP: i32 = -2;
pub const CONFIRM_BORROWS: i32 = -3;
/// Of the last denial.
pub const LIFT: i32 = -4;

// As in the extension's style sheet.
const ACCENT: u32 = 0x3b5bdb;
const CARD: u32 = 0xf4f5f8;
const DANGER: u32 = 0xc92a2a;

/// Opens the popup, tabs to a control and operates it. Closing it before the effect shows could cut the effect off.
pub fn use_popup<T>(desk: &Desk, control: i32, await_effect: impl FnOnce() -> T) -> T {
    desk.screen.activate(&desk.person_window);
    let before = desk.screen.surfaces();
    desk.screen.press("alt+shift+k");
    let popup = eventually("the popup to open", || find_popup(desk, &before));
    until("the popup to fill", || desk.browser == Browser::Chrome || shows_stop_button(&desk.screen.pixels(&popup)));
    let step = if control > 0 { "Tab" } else { "shift+Tab" };
    take_first_step(desk, &popup, step);
    for _ in 1..control.abs() {
        desk.screen.press(step);
    }
    desk.screen.press("space");
    let effect = await_effect();
    until("the popup to close", || {
        sleep(Duration::from_millis(300));
        find_popup(desk, &before).inspect(|_| desk.screen.press("Escape")).is_none()
    });
    effect
}

/// Opens the options page, ready for keys. Firefox titles a page before it is painted, and drops input until then.
pub fn open_settings(desk: &Desk) {
    let window = use_popup(desk, MORE_SETTINGS, || desk.screen.window("tabvalet settings"));
    desk.screen.activate(&window);
    until("the settings to be painted", || desk.screen.count_pixels(&window, CARD) > 20_000);
}

/// Its id: a page's in Chrome, a surface's in Firefox.
fn find_popup(desk: &Desk, surfaces_before: &[String]) -> Option<String> {
    match desk.browser {
        // Chrome draws it inside the window, but lists it as a page, whose title gains the status once it has filled.
        Browser::Chrome => {
            let mut pages = desk.cdp().pages().into_iter();
            let popup = pages.find(|page| page["title"].as_str().unwrap().starts_with("tabvalet: "))?;
            popup["targetId"].as_str().map(String::from)
        }
        Browser::Firefox => {
            let mut new = desk.screen.surfaces().into_iter().filter(|surface| !surfaces_before.contains(surface));
            new.find(|surface| desk.screen.size_of(surface).is_some_and(|(width, height)| width < 450 && height > 150))
        }
    }
}

/// The popup takes the keyboard some time after it shows, and keys before then go elsewhere.
fn take_first_step(desk: &Desk, popup: &str, key: &str) {
    match desk.browser {
        Browser::Chrome => {
            let mut cdp = desk.cdp();
            let attached = cdp.call(None, "Target.attachToTarget", json!({"targetId": popup, "flatten": true}));
            until("the popup to take the keyboard", || {
                let question = json!({"expression": "document.hasFocus()"});
                cdp.call(attached["sessionId"].as_str(), "Runtime.evaluate", question)["result"]["value"] == true
            });
            desk.screen.press(key);
        }
        // Firefox's cannot be asked, so the key is pressed until it shows.
        Browser::Firefox => until("the popup to take the keyboard", || {
            sleep(Duration::from_millis(300));
            desk.screen.press(key);
            (0..200).any(|_| {
                sleep(Duration::from_millis(50));
                shows_focus_ring(&desk.screen.pixels(popup))
            })
        }),
    }
}

/// It gets its colour as the popup fills, and is wider than a switch.
fn shows_stop_button(rows: &[Vec<u32>]) -> bool {
    let mut runs = rows.iter().flat_map(|row| row.chunk_by(|left, right| left == right));
    runs.any(|run| run.len() > 50 && [ACCENT, DANGER].contains(&run[0]))
}

/// Nothing else in that colour is a line exactly two pixels thick and this long.
fn shows_focus_ring(rows: &[Vec<u32>]) -> bool {
    rows.windows(4).any(|band| {
        let is_line_at = |x: usize| band.iter().map(|row| row[x] == ACCENT).eq([false, true, true, false]);
        (10..band[0].len()).any(|end| (end - 10..end).all(is_line_at))
    })
}
