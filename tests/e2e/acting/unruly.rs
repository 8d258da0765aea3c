//! Pages that flood, hang or never come to rest.

use serde_json::json;

use crate::support::{Browser, Desk, Page, eventually};

on_both_browsers!(
    a_flood_of_logs_and_a_huge_value_are_bounded,
    a_page_that_keeps_reloading_is_closed,
    a_page_that_hangs_is_named_and_can_be_left,
    a_run_of_alerts_is_dismissed_by_one_command,
    a_dialog_that_follows_another_gets_its_own_answer,
);

fn a_flood_of_logs_and_a_huge_value_are_bounded(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let page = r#"<button onclick="for (let n = 1; n <= 40000; n++) console.log('line', n)">Log</button>"#;
    session.navigate(&desk.server.page("flood", Page::html(page)));
    session.ok(&["click", "button"]);
    let told = eventually("the last message", || {
        Some(session.text(&["console", "--limit", "60"])).filter(|told| told.contains("line 40000"))
    });
    assert!(told.contains("tabvalet left out 38"), "{told}");

    session.navigate(&desk.server.page("errors", Page::html("<title>Errors</title>")));
    let throw = "for (let n = 0; n < 5000; n++) reportError(new Error(n)); console.log('long', 'x'.repeat(3e6))";
    session.ok(&["evaluate", throw, "--timeout", "80s"]);
    let told = eventually("the long message", || {
        Some(session.text(&["console", "--limit", "3"])).filter(|told| told.contains("long xxx"))
    });
    assert!(told.contains("tabvalet left out 3"), "{told}");

    let huge = "'x'.repeat(3e6)";
    let cut = session.ok(&["evaluate", huge]);
    assert!(cut["bytes"] == 3_000_000 && cut.get("value").is_none() && cut.to_string().len() < 50_000);
    session.ok(&["evaluate", huge, "--out", "huge.txt"]);
    assert_eq!(desk.path("work/huge.txt").metadata().unwrap().len(), 3_000_000);
    assert_eq!(session.ok(&["evaluate", "[1, 'a']", "--max-tokens", "50"])["value"], json!([1, "a"]));
}

fn a_page_that_keeps_reloading_is_closed(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let page = "<script>setTimeout(() => location.reload(), 60)</script>";
    session.run(&["navigate", &desk.server.page("restless", Page::html(page)), "--timeout", "2s"]);
    assert!(desk.server.take_requests().iter().any(|url| url.ends_with("restless")));
    assert_eq!(desk.run(&["session", "stop", &session.id]).ok()["stopped"][0]["closed_tabs"], 1);
}

fn a_page_that_hangs_is_named_and_can_be_left(browser: Browser) {
    let desk = Desk::private(browser);
    let session = desk.session();
    desk.server.page("calm", Page::html("Calm"));
    // Another site than the person's, so that their tab is in another process.
    let url = desk.server.other_origin_url("calm");
    session.navigate(&url);
    assert_eq!(session.run(&["wait", "--text", "Never", "--timeout", "1s"]).json.get("page_hangs"), None);
    session.run(&["evaluate", "report('hanging'); for (;;);", "--timeout", "2s"]);
    desk.server.await_report("hanging");
    let refusal = session.run(&["snapshot", "--timeout", "1s"]).fails("timeout", 4);
    assert!(
        refusal["page_hangs"] == true
            && refusal["hint"].to_string().contains(&format!("tab close {}", session.first_tab))
    );
    session.ok(&["tab", "create"]);
    session.ok(&["tab", "close", &session.first_tab]);
    session.ok(&["navigate", &url, "--timeout", "80s"]);
    assert!(session.text(&["snapshot"]).contains("Calm"));
}

fn a_run_of_alerts_is_dismissed_by_one_command(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let page = r#"<button onclick="for (let n = 0; n < 50; n++) alert(n); report('through')">Nag</button>"#;
    session.navigate(&desk.server.page("alerts", Page::html(page)));
    session.ok(&["click", "button"]);
    assert_eq!(session.ok(&["dialog", "dismiss"])["dialog"]["message"], "1");
    assert_eq!(session.ok(&["dialog", "dismiss", "--all", "--timeout", "80s"])["dismissed"], 49);
    desk.server.await_report("through");
}

fn a_dialog_that_follows_another_gets_its_own_answer(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let page =
        r#"<button onclick="report(['Sure?', 'Sure?', 'Really?'].map((text) => confirm(text)))">Delete</button>"#;
    session.navigate(&desk.server.page("confirms", Page::html(page)));
    for _ in 0..2 {
        assert_eq!(session.ok(&["click", "button"])["dialog"]["message"], "Sure?");
        assert_eq!(session.ok(&["dialog", "accept"])["dialog"]["message"], "Sure?");
        assert_eq!(session.ok(&["dialog", "dismiss"])["dialog"], json!({"type": "confirm", "message": "Really?"}));
        assert_eq!(session.ok(&["dialog", "accept"]).get("dialog"), None);
        desk.server.await_report("true,false,true");
    }

    // Firefox hides some of these types when they follow another dialog, and announces the rest.
    let page =
        r#"<button onclick="report([confirm('1'), prompt('2', 'kept'), alert('3'), prompt('4', 'too')])">Go</button>"#;
    session.navigate(&desk.server.page("mixed", Page::html(page)));
    let mut reply = session.ok(&["click", "button"]);
    for r#type in ["confirm", "prompt", "alert", "prompt"] {
        assert_eq!(reply["dialog"]["type"], r#type);
        reply = session.ok(&["dialog", "accept"]);
    }
    desk.server.await_report("true,kept,,too");
    desk.assert_person_has_focus();
}
