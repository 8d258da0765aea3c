//! The toolbar popup, worked from the keyboard.

use std::thread::sleep;
use std::time::Duration;

use crate::support::{Browser, Desk, until};

// Its controls, counted from the first or the last. Each of a session's tabs has a Take back, after its Pause.
pub const STOP_ALL: i32 = 1;
pub const PAUSE: i32 = 2;
pub const MORE_SETTINGS: i32 = -1;
pub const ALLOW_HELP: i32 = -2;
pub const CONFIRM_BORROWS: i32 = -3;

/// Opens the popup, tabs to a control, operates it, and closes the popup.
pub fn use_popup(desk: &Desk, control: i32) {
    desk.screen.activate(&desk.person_window);
    let before = desk.screen.surfaces();
    desk.screen.press("alt+shift+k");
    until("the popup to open", || is_open(desk, &before));
    // It takes the keyboard a moment after it shows.
    sleep(Duration::from_millis(700));
    for _ in 0..control.abs() {
        desk.screen.press(if control > 0 { "Tab" } else { "shift+Tab" });
    }
    desk.screen.press("space");
    until("the popup to close", || {
        sleep(Duration::from_millis(300));
        let open = is_open(desk, &before);
        if open {
            desk.screen.press("Escape");
        }
        !open
    });
}

fn is_open(desk: &Desk, surfaces_before: &[String]) -> bool {
    match desk.browser {
        // Chrome draws it inside the window, but lists it as a page, whose title gains the status once it has filled.
        Browser::Chrome => {
            desk.cdp().pages().iter().any(|page| page["title"].as_str().unwrap().starts_with("tabvalet: "))
        }
        Browser::Firefox => {
            let new = desk.screen.surfaces().into_iter().filter(|surface| !surfaces_before.contains(surface));
            new.filter_map(|surface| desk.screen.size_of(&surface)).any(|(width, height)| width < 450 && height > 150)
        }
    }
}
