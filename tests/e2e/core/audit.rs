//! The audit and the activity list.

use serde_json::{Value, json};

use crate::support::{Browser, Desk};

on_both_browsers!(nothing_is_recorded_by_default, the_audit_holds_what_was_done_and_nothing_that_was_typed);

fn nothing_is_recorded_by_default(browser: Browser) {
    let desk = Desk::shared(browser);
    desk.session().navigate(&desk.server.url("core/form.html"));
    assert_eq!(desk.run(&["audit", "list"]).ok()["audits"], json!([]));
    assert_eq!(desk.run(&["activity"]).ok(), json!({"ok": true, "enabled": false, "records": []}));
}

fn the_audit_holds_what_was_done_and_nothing_that_was_typed(browser: Browser) {
    let desk = Desk::private(browser);
    desk.keep_settings(json!({"audit": true, "activity": true}));
    let session = desk.session();
    session.navigate(&desk.server.url("core/form.html?token=plum-tree"));
    session.ok(&["fill", "#secret", "--value", "plum-tree"]);
    session.run(&["click", "#plum-tree", "--timeout", "1s"]).fails("target_not_found", 1);
    desk.run(&["session", "stop", &session.id]).ok();

    let records = desk.run(&["audit", "show", session.prefix()]).ok()["records"].take();
    let gist = |record: &Value| json!([record["verb"], record["outcome"], record["effect_state"]]);
    let expected = json!([
        ["session start", "ok", null],
        ["navigate", "ok", "committed"],
        ["fill", "ok", "committed"],
        ["click", "target_not_found", "none"],
        ["session stop", "ok", null],
    ]);
    assert_eq!(Value::from_iter(records.as_array().unwrap().iter().map(gist)), expected);
    assert_eq!(records[2]["origin"], desk.server.url("").trim_end_matches('/'));
    assert_eq!(desk.run(&["activity"]).ok()["records"], records);

    desk.run(&["audit", "export", "--out", "audit.jsonl"]).ok();
    desk.write("work/notes.txt", "mine");
    desk.run(&["audit", "export", "--out", "notes.txt"]).fails("file_exists", 1);
    let exported = std::fs::read_to_string(desk.path("work/audit.jsonl")).unwrap();
    assert_eq!(Value::from_iter(exported.lines().map(|line| serde_json::from_str::<Value>(line).unwrap())), records);
    for text in [exported, desk.run_plain(&["logs"]).stdout] {
        assert!(!text.contains("plum-tree") && !text.contains(&session.id), "{text}");
    }
    desk.run(&["audit", "delete", session.prefix()]).ok();
    desk.run(&["audit", "show", session.prefix()]).fails("no_such_audit", 1);
}
