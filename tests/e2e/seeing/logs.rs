//! `console` and `network`.

use serde_json::{Value, json};

use super::{evaluate, seen, session_at};
use crate::support::{Browser, Desk, Page, Session, eventually};

on_both_browsers!(the_console_is_kept_and_filtered, requests_are_listed_shown_and_archived);

fn fields(session: &Session, words: &[&str], names: &[&str], count: usize) -> Value {
    let entries = eventually(&format!("{count} finished entries of {words:?}"), || {
        let entries = session.ok(words)["entries"].as_array().unwrap().clone();
        let finished = entries.iter().all(|entry| entry.get("duration_ms") != Some(&Value::Null));
        (entries.len() >= count && finished).then_some(entries)
    });
    entries.iter().map(|entry| names.iter().map(|name| entry[name].clone()).collect::<Value>()).collect()
}

fn the_console_is_kept_and_filtered(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "traffic.html");
    let logged = fields(&session, &["console"], &["level", "text"], 4);
    let uncaught = fields(&session, &["console", "--uncaught"], &["text", "stack"], 1);
    assert_eq!(uncaught[0][0], "Error: nobody caught this");
    assert!(uncaught[0][1][0].as_str().unwrap().starts_with("explode http"), "{uncaught}");
    assert_eq!(logged[1], json!(["info", r#"cart has 2 items {"open":true,"tags":["a"]}"#]));
    let errors = seen(&session, &["console", "--level", "warn", "--filter", "FAILED"]);
    assert!(errors.contains("error: failed: Error: handled") && !errors.contains("careful"), "{errors}");

    let cursor = session.ok(&["console"])["cursor"].to_string();
    evaluate(&session, "void Promise.reject(new Error('later'))");
    assert_eq!(fields(&session, &["console", "--since", &cursor], &["text"], 1), json!([["Error: later"]]));

    evaluate(&session, "for (let n = 1; n <= 1100; n++) console.log('line', n)");
    fields(&session, &["console", "--filter", "line 1100"], &[], 1);
    let flood = session.ok(&["console", "--limit", "2"]);
    assert_eq!(
        json!([flood["entries"][0]["text"], flood["omitted"], flood["overflowed"]]),
        json!(["line 1099", 998, true])
    );
}

fn requests_are_listed_shown_and_archived(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "traffic.html");
    let fetches = fields(&session, &["network", "--type", "fetch"], &["method", "status"], 3);
    assert_eq!(fetches, json!([["GET", 200], ["GET", 404], ["POST", 204]]));
    assert_eq!(fields(&session, &["network", "--type", "document"], &["status"], 1), json!([[200]]));
    assert_eq!(
        fields(&session, &["network", "--failed"], &["url"], 1),
        json!([[desk.server.url("seeing/missing.json")]])
    );

    let id = fields(&session, &["network", "--filter", "traffic.json"], &["id"], 1)[0][0].to_string();
    let shown = seen(&session, &["network", &id]);
    assert!(shown.contains("> cookie: [masked]") && shown.contains("< content-type: application/json"), "{shown}");
    assert!(shown.ends_with(r#"{"tea": "green"}"#), "{shown}");
    session.run(&["network", "9999"]).fails("no_such_request", 1);

    let cursor = session.ok(&["network"])["cursor"].to_string();
    desk.server.page("moved", Page::redirect("/seeing/traffic.json?moved"));
    evaluate(&session, "fetch('/moved').then((response) => response.text())");
    assert_eq!(
        fields(&session, &["network", "--since", &cursor, "--type", "fetch"], &["status"], 2),
        json!([[302], [200]])
    );

    let file = desk.path("traffic.har");
    assert_eq!(session.ok(&["network", "--type", "fetch", "--har", file.to_str().unwrap()])["entries"], 5);
    let har: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let entries = &har["log"]["entries"];
    assert_eq!(har["log"]["version"], "1.2");
    assert_eq!(entries[0]["response"]["content"]["text"], "{\"tea\": \"green\"}\n");
    assert_eq!(entries[2]["request"]["postData"]["text"], "tea=green");
    assert_eq!(entries[3]["response"]["redirectURL"], "/seeing/traffic.json?moved");
    assert!(humantime::parse_rfc3339(entries[0]["startedDateTime"].as_str().unwrap()).is_ok());
}
