//! `--signed-out`.

use std::sync::{Arc, Mutex};

use crate::support::{Browser, Desk, Page, Session, until};

on_both_browsers!(a_signed_out_tab_has_cookies_of_its_own, signed_out_tabs_go_with_a_killed_daemon);

/// A page that opens itself in a popup, and the cookies that came with each request for it.
fn visited_page(desk: &Desk) -> (String, impl Fn() -> Vec<String>) {
    let cookies = Arc::<Mutex<Vec<String>>>::default();
    let seen = cookies.clone();
    let url = desk.server.route("visited", move |request| {
        let cookie = request.headers().get("cookie").map_or("", |cookie| cookie.to_str().unwrap());
        seen.lock().unwrap().push(cookie.to_owned());
        Page::html(
            r#"<button id="keep" onclick="document.cookie = 'agent=1'; report('kept')">Keep</button>
            <button id="open" onclick="window.open(location.href)">Open</button>
            <a href="/cases/report.js" download>Save</a>"#,
        )
        .header("Cache-Control", "no-store")
    });
    (url, move || std::mem::take(&mut *cookies.lock().unwrap()))
}

fn signed_out_flags(session: &Session) -> Vec<bool> {
    session.ok(&["tab", "list"])["tabs"].as_array().unwrap().iter().map(|tab| tab["signed_out"] == true).collect()
}

fn a_signed_out_tab_has_cookies_of_its_own(browser: Browser) {
    let desk = Desk::shared(browser);
    let (url, take_cookies) = visited_page(&desk);
    let research = desk.session_with(&["--signed-out"]);
    research.navigate(&url);
    research.ok(&["click", "#keep"]);
    desk.server.await_report("kept");
    research.ok(&["tab", "create", &url]);
    assert_eq!(take_cookies(), ["", "agent=1"]);
    research.ok(&["download", "a", "--out", "signed-out.js", "--timeout", "15s"]);
    assert_eq!(desk.screen.windows().len(), 2);
    desk.assert_person_has_focus();

    // Another session has neither the person's cookies in such a tab, nor the first session's.
    let mixed = desk.session();
    mixed.ok(&["tab", "create", &url, "--signed-out"]);
    mixed.ok(&["click", "#open"]);
    until("the popup to load", || mixed.text(&["tab", "list"]).matches(&url).count() == 2);
    assert_eq!(take_cookies(), ["", ""]);
    assert_eq!(signed_out_flags(&mixed), [false, true, true]);

    // A plain tab is signed in, also beside nothing but signed-out ones.
    mixed.ok(&["tab", "close", &mixed.first_tab]);
    mixed.ok(&["tab", "create", &url]);
    assert_eq!(take_cookies(), ["person=ada-lovelace"]);
    assert_eq!(signed_out_flags(&mixed), [true, true, false]);

    drop((research, mixed));
    await_no_user_context(&desk);
}

fn signed_out_tabs_go_with_a_killed_daemon(browser: Browser) {
    let desk = Desk::disconnected(browser);
    let session = desk.session_with(&["--signed-out"]);
    session.navigate(&desk.server.url("core/form.html"));
    until("the user context to exist", || user_contexts(&desk) == 1);
    desk.kill_daemon();
    drop(session);
    // Chrome clears up by itself; Firefox waits for the next daemon.
    if browser == Browser::Firefox {
        desk.run(&["daemon", "start"]).ok();
    }
    await_no_user_context(&desk);
}

fn await_no_user_context(desk: &Desk) {
    desk.screen.await_window_count(1);
    until("the user contexts to be removed", || user_contexts(desk) == 0);
}

/// How many the browser itself says that automation has made.
fn user_contexts(desk: &Desk) -> usize {
    match desk.browser {
        Browser::Chrome => {
            let listed = desk.cdp().call(None, "Target.getBrowserContexts", serde_json::json!({}));
            // One more, which holds no tab, lasts as long as the daemon's connection.
            listed["browserContextIds"].as_array().unwrap().len().saturating_sub(1)
        }
        Browser::Firefox => {
            let containers = std::fs::read_to_string(desk.profile().join("containers.json")).unwrap_or_default();
            containers.matches(r#""name":"#).count() - containers.matches(r#""name":"userContextIdInternal"#).count()
        }
    }
}
