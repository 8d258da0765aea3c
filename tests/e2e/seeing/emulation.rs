//! `emulate` and `window resize`.

use serde_json::json;

use super::{evaluate, session_at, visit};
use crate::support::{Browser, Desk, until};

on_both_browsers!(emulation_holds_until_it_is_ended, the_agent_window_is_resized);

const FOUND: &str = "[innerWidth, devicePixelRatio, navigator.userAgent.includes('iPhone'), (1.5).toLocaleString(),
                      new Date(0).getHours(), Object.hasOwn(navigator.geolocation, 'watchPosition')].join(' ')";
const POSITION: &str =
    "new Promise((found) => navigator.geolocation.getCurrentPosition(({coords}) => found(coords.latitude)))";
const PREFERS: &str = "['color-scheme: dark', 'reduced-motion'].map((it) => matchMedia(`(prefers-${it})`).matches)";
const FETCHES: &str = "fetch('traffic.json').then(() => true, () => false)";

fn emulation_holds_until_it_is_ended(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "article.html");
    let real = evaluate(&session, FOUND);
    let refusal =
        session.run(&["emulate", "--timezone", "Mars/Olympus", "--device", "pixel-7"]).fails("invalid_argument", 1);
    assert_eq!(refusal["effect_state"], "none");

    let flags =
        ["--device", "iphone-14", "--locale", "de-DE", "--timezone", "Asia/Tokyo", "--geolocation", "-33.9,18.4"];
    let reply = session.ok(&[&["emulate"], &flags[..]].concat());
    assert_eq!(reply["viewport"], json!({"width": 390, "height": 844}));
    let is_chrome = browser == Browser::Chrome;
    assert_eq!(
        json!([reply["touch"], reply["unsupported"]]),
        json!([is_chrome, if is_chrome { vec![] } else { vec!["touch"] }])
    );
    for page in ["article.html?next", "article.html?last"] {
        assert_eq!(evaluate(&session, FOUND), "390 3 true 1,5 9 true");
        assert_eq!(evaluate(&session, POSITION), -33.9);
        visit(&desk, &session, page);
    }
    // Only Chrome can, and Firefox says so.
    let reply = session.ok(&["emulate", "--color-scheme", "dark"]);
    assert_eq!(reply["unsupported"], json!(if is_chrome { vec![] } else { vec!["color_scheme"] }));
    session.ok(&["emulate", "--reduced-motion"]);
    visit(&desk, &session, "article.html?dark");
    // The tests' Firefox prefers reduced motion by itself.
    assert_eq!(evaluate(&session, PREFERS), json!([is_chrome, true]));
    assert_eq!(session.ok(&["emulate", "--offline"])["offline"], true);
    assert_eq!(evaluate(&session, FETCHES), false);

    assert_eq!(session.ok(&["emulate", "--off"])["emulated"], json!([]));
    assert_eq!(evaluate(&session, FETCHES), true);
    assert_eq!([evaluate(&session, FOUND), evaluate(&session, PREFERS)], [real, json!([false, !is_chrome])]);
}

fn the_agent_window_is_resized(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let window = desk.screen.window(&format!("Agent Window {}", session.prefix()));
    let geometry = |window: &str| desk.screen.xdotool(&["getwindowgeometry", window]);
    let (person, before) = (geometry(&desk.person_window), geometry(&window));
    let reply = session.ok(&["window", "resize", "--width", "800", "--height", "600"]);
    assert_eq!(json!([reply["width"], reply["height"], reply["as_asked"]]), json!([800, 600, true]));
    assert_eq!(reply["viewport"]["width"], evaluate(&session, "innerWidth"));
    until("the window to shrink", || geometry(&window) != before);

    let tiny = session.ok(&["window", "resize", "--width", "50", "--height", "600"]);
    assert!(tiny["as_asked"] == false && tiny["width"].as_u64() > Some(50), "{tiny}");
    assert_eq!(geometry(&desk.person_window), person);
    desk.assert_person_has_focus();
    // The browser opens its next window at the size of the last.
    session.ok(&["window", "resize", "--width", "1100", "--height", "800"]);
}
