//! The ways into a running browser, and the ways that it can go.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::time::Duration;

use crate::support::{Browser, Desk, Page, Running, ScratchHome, Setup, eventually, signal, until};

fn await_ready(desk: &Desk) {
    until("the browser to be ready", || desk.run(&["browsers"]).ok()["browsers"][0]["state"] == "ready");
}

/// Starts sessions at once, and returns when Chrome's dialog has the keyboard.
fn raise_dialog<const N: usize>(desk: &Desk) -> [Running; N] {
    until("the person's page to have the keyboard", || {
        desk.screen.press("F4");
        desk.server.take_reports().contains(&"the keys arrive".to_owned())
    });
    let mut starts = std::array::from_fn(|_| desk.spawn(&["session", "start"]));
    for start in &mut starts {
        let notice = BufReader::new(start.0.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(notice.contains("click Allow"), "{notice}");
    }
    desk.server.await_report("something is in front");
    starts
}

/// Chrome ignores input in a dialog's first moments.
fn press_until_answered(desk: &Desk, key: &str, connections_tried: usize) {
    until("the dialog to be answered", || {
        desk.screen.press(key);
        std::thread::sleep(Duration::from_millis(700));
        desk.run_plain(&["logs"]).stdout.matches("connect").count() >= connections_tried
    });
}

#[test]
fn the_everyday_chrome_asks_the_person_once() {
    let desk = Desk::with(Browser::Chrome, Setup { switch_on: true, ..Setup::default() });
    let [refused] = raise_dialog(&desk);
    press_until_answered(&desk, "Escape", 1);
    refused.finish().fails("approval_refused", 1);

    // A second socket would have a dialog of its own, and its start would never end.
    let starts: [_; 2] = raise_dialog(&desk);
    desk.screen.press("Tab");
    press_until_answered(&desk, "space", 2);
    let [session, other] = starts.map(|start| desk.adopt(&start.finish().ok()));
    assert_ne!(session.id, other.id);

    session.navigate(&desk.server.url("core/form.html"));
    assert!(session.text(&["snapshot"]).contains(r#"@e1 textbox "Name""#));
    session.ok(&["fill", "@e1", "--value", "Ada"]);
    assert_eq!(session.ok(&["click", "@e2"])["effect_state"], "committed");
    desk.server.await_report("sent Ada");
    session.ok(&["screenshot", "--out", "page.png"]);
    assert!(std::fs::read(desk.path("work/page.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(session.ok(&["evaluate", "navigator.webdriver"])["value"], false);
    desk.run(&["session", "stop", "--all"]).ok();
    desk.screen.await_window_count(1);
}

#[test]
fn a_chrome_with_a_fixed_port_is_found() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let desk = Desk::with(Browser::Chrome, Setup::with_debugging_flags(&[&format!("--remote-debugging-port={port}")]));
    await_ready(&desk);
    desk.session_with(&["--profile", desk.profile().to_str().unwrap()]).navigate(&desk.server.url("whoami"));
    assert!(desk.server.take_requests().contains(&"127.0.0.1/whoami".to_owned()));
}

#[test]
fn a_firefox_without_marionette_is_freed_on_every_exit_that_can_be_caught() {
    let desk = Desk::with(Browser::Firefox, Setup::with_debugging_flags(&["--remote-debugging-port", "0"]));
    await_ready(&desk);
    for signal_name in ["TERM", "INT", "HUP"] {
        desk.run(&["session", "start"]).ok();
        let pid = desk.daemon_pid();
        signal(signal_name, pid);
        until("the daemon to exit", || std::fs::read_link(format!("/proc/{pid}/exe")).is_err());
        desk.screen.await_window_count(1);
    }
    desk.run(&["session", "start"]).ok();
    desk.kill_daemon();
    let stuck = desk.run(&["session", "start"]).fails("firefox_session_busy", 2);
    assert!(stuck["hint"].as_str().unwrap().contains("restart Firefox"));
}

#[test]
fn another_tools_firefox_session_outlives_a_refused_start() {
    let (desk, other_tool) = (Desk::disconnected(Browser::Firefox), ScratchHome::default());
    let theirs = other_tool.session_with(&["--endpoint", &desk.bidi_endpoint()]);
    for _ in 0..2 {
        desk.run(&["session", "start"]).fails("firefox_session_busy", 2);
        theirs.navigate(&desk.server.url("whoami"));
    }
    drop(theirs);
    desk.run(&["session", "start"]).ok();
}

#[test]
fn one_daemon_serves_both_browsers() {
    // In this order, so that the daemon at Chrome's desk has let go of Firefox before that is shared again.
    let firefox = Desk::disconnected(Browser::Firefox);
    let chrome = Desk::disconnected(Browser::Chrome);
    assert!(!firefox.run_plain(&["doctor"]).stdout.contains("Safe Browsing"));
    let in_firefox = chrome.session_with(&["--profile", firefox.profile().to_str().unwrap()]);
    chrome.run(&["session", "start"]).fails("ambiguous_browser", 1);
    let in_chrome = chrome.session_with(&["--browser", "chrome"]);
    for (session, name) in [(&in_firefox, "Firefox/"), (&in_chrome, "Chrome/")] {
        assert!(session.text(&["evaluate", "navigator.userAgent"]).contains(name));
    }
}

on_both_browsers!(a_browser_without_remote_debugging_says_how, a_browser_that_quits_ends_the_command_and_can_come_back);

fn a_browser_without_remote_debugging_says_how(browser: Browser) {
    let desk = Desk::with(browser, Setup::with_debugging_flags(&[]));
    let hint = desk.run(&["session", "start"]).fails("debugging_off", 2)["hint"].to_string();
    assert!(hint.contains(if browser == Browser::Chrome { "chrome://inspect" } else { "start-firefox" }));
    desk.run(&["doctor"]).fails("debugging_off", 2);
}

fn a_browser_that_quits_ends_the_command_and_can_come_back(browser: Browser) {
    let mut desk = Desk::private(browser);
    let id = desk.run(&["session", "start"]).ok()["session_id"].as_str().unwrap().to_owned();
    desk.run(&["navigate", &desk.server.page("plain", Page::html("")), "-s", &id]).ok();
    let running = desk.spawn(&["evaluate", "report('running'); new Promise(() => {})", "--timeout", "5m", "-s", &id]);
    desk.server.await_report("running");
    desk.end_browser("KILL");
    assert_eq!(running.finish().fails("browser_gone", 6)["effect_state"], "unknown");
    desk.run(&["snapshot", "-s", &id]).fails("browser_gone", 2);
    desk.run(&["session", "start"]).fails("stale_port_file", 2);

    desk.start_browser();
    let started =
        eventually("a new session", || Some(desk.run(&["session", "start"])).filter(|reply| reply.status == 0));
    let session = desk.adopt(&started.ok());
    session.navigate(&desk.server.url("whoami"));
    desk.screen.window("person=ada-lovelace");
    assert_eq!(desk.run(&["session", "list"]).ok()["sessions"].as_array().unwrap().len(), 1);
}
