//! A person's desk to test at: a screen, their signed-in browser, a web server and a scratch home.

mod api;
mod browser;
mod cdp;
mod cli;
mod desk;
mod home;
mod relay;
pub mod schema;
mod screen;
mod server;
mod warm_firefox;

use std::time::{Duration, Instant};

pub use api::Api;
pub use browser::{Browser, FIREFOX_PREFERENCES, Setup};
pub use cdp::Cdp;
pub use cli::{Reply, Running, Session};
pub use desk::{Desk, Process, SharedDesk};
pub use home::{BINARY, MAPPER, ScratchHome, mapper_archive, signal};
pub use relay::Relay;
pub use screen::Screen;
pub use server::{Page, Server};

/// Long enough for a loaded machine; only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Makes `NAME::chrome` and `NAME::firefox` tests of each `fn NAME(browser: Browser)`, with its attributes.
macro_rules! on_both_browsers {
    ($($(#[$attribute:meta])* $body:ident),+ $(,)?) => {$(
        mod $body {
            #[test]
            $(#[$attribute])*
            fn chrome() {
                super::$body($crate::support::Browser::Chrome);
            }

            #[test]
            $(#[$attribute])*
            fn firefox() {
                super::$body($crate::support::Browser::Firefox);
            }
        }
    )+};
}

/// Waits until `probe` finds something.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        // Most probes start processes, and the browsers need the cores.
        std::thread::sleep(Duration::from_millis(60) + started.elapsed() / 8);
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}
