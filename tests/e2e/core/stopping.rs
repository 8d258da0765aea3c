//! A session can always be stopped, and ends by itself when it should.

use serde_json::Value;

use crate::support::{Browser, Desk, Page, Process, Relay, Running, Setup, signal, until};

on_both_browsers!(
    stop_works_whatever_the_page_is_doing,
    closing_the_agent_window_ends_its_session,
    #[ignore = "long tier"]
    an_idle_session_ends_but_leaves_unsent_edits,
);

fn stop_works_whatever_the_page_is_doing(browser: Browser) {
    let desk = Desk::private(browser);
    desk.server.page("plain", Page::html("<button onclick='onbeforeunload = () => true'>Guard</button>"));
    // Another site than the person's, so that their tab is in another process.
    let url = desk.server.other_origin_url("plain");
    for script in ["new Promise(() => {})", "alert('Wait')", "for (;;);"] {
        let session = desk.session();
        session.navigate(&url);
        session.ok(&["click", "button"]);
        let running = session.spawn(&["evaluate", &format!("report('running'); {script}"), "--timeout", "5m"]);
        desk.server.await_report("running");
        assert_eq!(desk.run(&["session", "stop", &session.id]).ok()["stopped"][0]["closed_tabs"], 1, "{script}");
        desk.screen.await_window_count(1);
        let interrupted = running.finish();
        assert_ne!(interrupted.json["effect_state"], "none", "{script}");
    }

    let session = desk.session();
    session.navigate(&url);
    desk.crash_page(&url);
    until("the page to be gone", || !session.run(&["snapshot", "--timeout", "2s"]).stdout.contains("Guard"));
    let refusal = session.run(&["snapshot", "--timeout", "20s"]);
    assert_eq!(refusal.json["code"], "tab_crashed", "{refusal:?}");
    desk.run(&["session", "stop", &session.id]).ok();
    desk.screen.await_window_count(1);
    if browser == Browser::Chrome {
        let session = desk.session();
        session.navigate(&url);
        desk.crash_page(&url);
        until("the crash to be told", || session.run(&["snapshot"]).json["code"] == "tab_crashed");
        session.ok(&["reload"]);
        assert!(session.text(&["snapshot"]).contains("Guard"));
    }
    until("a new session to work", || {
        let started = desk.run(&["session", "start"]);
        started.status == 0 && desk.adopt(&started.json).run(&["navigate", &url]).status == 0
    });
}

fn closing_the_agent_window_ends_its_session(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    desk.screen.activate(&desk.screen.window(&format!("Agent Window {}", session.prefix())));
    desk.screen.press("alt+F4");
    until("the session to end", || desk.run(&["session", "list"]).ok()["sessions"] == serde_json::json!([]));
    assert!(session.run(&["snapshot"]).fails("session_ended", 1)["message"].to_string().contains("closed"));
}

fn an_idle_session_ends_but_leaves_unsent_edits(browser: Browser) {
    let desk = Desk::private(browser);
    desk.keep_settings(serde_json::json!({"show_titles": true}));
    Running::start(desk.tabvalet(&["daemon", "start"]).env("TABVALET_SESSION_IDLE", "6s")).finish().ok();
    let session = desk.session();
    let form = desk.server.url("core/form.html");
    for words in [
        &["navigate", &form][..],
        &["fill", "#who", "--value", "Sent"],
        &["press", "Enter"],
        &["tab", "create", &form],
        &["fill", "#who", "--value", "A draft"],
        &["evaluate", "document.title = 'Draft'"],
    ] {
        session.ok(words);
    }
    // Waiting for the person is not idling.
    let helped = session.run(&["request-help", "--prompt", "Look at this", "--timeout", "8s"]);
    assert_eq!(helped.json["outcome"], "timed_out", "{helped:?}");

    until("the session to idle out", || desk.run(&["session", "list"]).ok()["sessions"] == serde_json::json!([]));
    assert!(session.run(&["snapshot"]).fails("session_ended", 1)["message"].to_string().contains("unsent edits"));
    let later = desk.session();
    let theirs = later.ok(&["tab", "list", "--scope", "user"])["tabs"].take();
    assert_eq!(
        Vec::from_iter(theirs.as_array().unwrap().iter().map(|tab| &tab["title"])),
        ["The person's page", "Draft"]
    );
}

/// Firefox drops none of these with their tab, and slows with each one that stays.
#[test]
fn a_closed_tab_leaves_nothing_registered_in_firefox() {
    let desk = Desk::private(Browser::Firefox);
    let relay = Relay::to(&desk);
    let profile = ["--profile", relay.profile.to_str().unwrap()];
    // The connection has registrations of its own, and lasts as long as this session.
    let _bystander = desk.session_with(&profile);
    relay.wire.lock().unwrap().frames.clear();

    let session = desk.session_with(&[&profile[..], &["--deny-domain", "localhost"]].concat());
    session.navigate(&desk.server.url("core/form.html"));
    session.ok(&["emulate", "--locale", "de-DE", "--geolocation", "1,2"]);
    session.ok(&["tab", "create"]);
    session.ok(&["tab", "close"]);
    session.ok(&["session", "stop"]);

    let successes = |method: &str| {
        let wire = relay.wire.lock().unwrap();
        let frames: Vec<Value> =
            wire.frames.iter().filter_map(|frame| serde_json::from_str(frame.to_text().ok()?).ok()).collect();
        let succeeded = |id: &Value| frames.iter().any(|reply| reply["id"] == *id && reply["type"] == "success");
        frames.iter().filter(|frame| frame["method"] == method && succeeded(&frame["id"])).count()
    };
    for (add, remove) in [
        ("script.addPreloadScript", "script.removePreloadScript"),
        ("network.addDataCollector", "network.removeDataCollector"),
        ("network.addIntercept", "network.removeIntercept"),
        ("session.subscribe", "session.unsubscribe"),
    ] {
        assert!(successes(add) >= 2, "{add}");
        until(&format!("a {remove} for each {add}"), || successes(remove) == successes(add));
    }
}

/// Chrome keeps a spare renderer for the next tab. Here it dies after it has been given that tab.
#[test]
fn a_tab_that_crashes_as_it_opens_holds_up_no_other_session() {
    let with_spare = vec!["--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup".to_owned()];
    let desk = Desk::with(Browser::Chrome, Setup { flags: with_spare, ..Setup::default() });
    let session = desk.session();
    session.navigate(&desk.server.url("core/form.html"));
    until("the newest renderer to be the spare", || {
        let newest = desk.processes(Process::Renderer).pop().unwrap();
        signal("STOP", newest);
        let starting = desk.spawn(&["session", "start"]);
        desk.screen.await_window_count(3);
        signal("KILL", newest);
        let started = starting.finish().json;
        if let Some(id) = started["session_id"].as_str() {
            desk.run(&["session", "stop", id]).ok();
        }
        session.navigate(&desk.server.url("core/contact.html"));
        desk.screen.await_window_count(2);
        started["code"] == "tab_crashed"
    });
}
