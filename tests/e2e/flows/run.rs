//! `run`, with Chrome and Firefox side by side.

use std::fs::read_to_string;

use serde_json::json;

use super::{ORDER_FLOW, ORDERED, base_of};
use crate::support::{Browser, Desk, Running, ScratchHome, Setup, signal};

#[test]
fn a_flow_runs_in_both_browsers_and_is_reported() {
    let desk = Desk::private(Browser::Chrome);
    desk.keep_running(Browser::Firefox.command(&desk, &Setup::default()).arg(desk.server.url("flows/payment.html")));
    let firefox = Browser::Firefox.profile(&desk);
    crate::support::until("Firefox", || firefox.join("MarionetteActivePort").exists());
    desk.screen.await_window_count(2);
    let both = ["--browser", "chrome,firefox", "--report", "out/report.html", "--junit", "out/junit.xml"];
    let written = |name: &str| read_to_string(desk.path("work/out").join(name)).unwrap();

    let windows = format!("\u{feff}{}", read_to_string(ORDER_FLOW).unwrap().replace('\n', "\r\n"));
    desk.write("work/order.flow", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    let mut command = desk.tabvalet(&[&["run", "order.flow", &base_of(&desk.server)], &both[..]].concat());
    let passed = Running::start(command.env("TABVALET_VAR_PASSWORD", "open-sesame")).finish();
    assert_eq!(passed.status, 0, "{passed:?}");
    assert_eq!(desk.server.take_reports(), [ORDERED; 2]);
    let rows = Vec::from_iter(passed.stdout.lines());
    assert_eq!(Vec::from_iter(rows[0].split_whitespace()), ["line", "step", "chrome", "firefox"]);
    assert!(rows[12].ends_with("snapshots differ") && !rows[6].contains("differ"), "{}", passed.stdout);
    assert_eq!(rows[13].matches("12 of 12 passed").count(), 2);
    let (html, xml) = (written("report.html"), written("junit.xml"));

    assert!(html.matches("data:image/png;base64,iVBOR").count() >= 20);
    assert!(html.contains("<del>-&quot;Drawn by &lt;Blink&gt;") && html.contains("<ins>+&quot;Drawn by &lt;Gecko&gt;"));
    assert!(xml.contains(r#"<testsuites name="order.flow" tests="24" skipped="0" failures="0" errors="0""#), "{xml}");
    assert!(![&html, &xml, &passed.stdout].iter().any(|text| text.contains("open-sesame")));

    let thanks = desk.server.url("flows/thanks.html");
    desk.write("work/engine.flow", format!("navigate {thanks}\nassert p --text '<Blink>' --timeout 1s\nreload"));
    let failed = desk.run(&[&["run", "engine.flow"], &both[..]].concat()).fails("expectation_failed", 1);
    let statuses = |lane: usize| json!(Vec::from_iter((0..3).map(|n| &failed["browsers"][lane]["steps"][n]["status"])));
    assert_eq!(
        [statuses(0), statuses(1)],
        [json!(["passed", "passed", "passed"]), json!(["passed", "failed", "skipped"])]
    );
    let xml = written("junit.xml");
    assert!(xml.contains(r#"name="engine.flow [firefox]" tests="3" skipped="1" errors="0" failures="1""#), "{xml}");
    assert!(
        xml.contains("<failure ") && xml.contains(r#"type="expectation_failed""#) && xml.contains("&lt;Gecko&gt;"),
        "{xml}"
    );

    desk.write(
        "work/slow.flow",
        format!("navigate {thanks}\nevaluate \"fetch('/report?waiting')\"\nwait --text Never --timeout 1h"),
    );
    let running = desk.spawn(&["run", "slow.flow", "--browser", "firefox", "--no-capture"]);
    desk.server.await_report("waiting");
    signal("INT", running.0.id());
    assert_eq!(running.finish().json["code"], "cancelled");
    assert_eq!(desk.run(&["session", "list"]).ok()["sessions"], json!([]));
    desk.screen.await_window_count(2);
}

#[test]
fn a_faulty_flow_starts_nothing_and_a_missing_browser_is_an_error() {
    let home = ScratchHome::default();
    home.write("work/faulty.flow", "navigate example.test\n\nfill label=Name\n");
    let refusal = home.run(&["run", "faulty.flow", "--launch"]).fails("invalid_flow", 1);
    assert!(refusal["message"].as_str().unwrap().starts_with("faulty.flow, line 3: "), "{refusal}");
    home.run(&["run", "absent.flow"]).fails("file_not_found", 1);
    home.write("work/good.flow", "reload");
    home.run(&["run", "good.flow", "--report", "good.flow"]).fails("invalid_argument", 1);
    assert_eq!(home.run(&["daemon", "stop"]).ok()["was_running"], false);

    home.run(&["run", "good.flow", "--browser", "firefox", "--junit", "junit.xml"]).fails("no_browser", 2);
    let xml = read_to_string(home.path("work/junit.xml")).unwrap();
    assert!(xml.contains("<error ") && xml.contains(r#"type="no_browser""#), "{xml}");
}
