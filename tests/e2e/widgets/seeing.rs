//! What a snapshot, `read`, `extract` and `find` make of real libraries.

use serde_json::{Value, json};

use super::{intents, open};
use crate::support::{Browser, Desk, Session};

on_both_browsers!(targets_without_roles, virtual_lists_and_grids_are_read_whole, editors_and_terminals_are_read);

fn targets_without_roles(browser: Browser) {
    intents::run(browser, "seeing");
}

/// The texts that lie under a column of points, and how far each box is scrolled.
fn view(session: &Session) -> Value {
    let script = "[[60, 150, 240].map((y) => document.elementFromPoint(90, y).textContent.slice(0, 40)),
        [...document.querySelectorAll('*')].map((box) => box.scrollTop + box.scrollLeft).filter(Boolean)]";
    session.ok(&["evaluate", script])["value"].take()
}

/// Runs a command that scrolls through something, and checks that it read all and left the page as it was.
fn read_whole(session: &Session, words: &[&str]) -> Value {
    let before = view(session);
    let reply = session.ok(&[words, &["--max-tokens", "0", "--timeout", "3m"]].concat());
    assert_eq!(reply["partial"], Value::Null, "{words:?}");
    assert_eq!(view(session), before, "{words:?}");
    reply
}

fn virtual_lists_and_grids_are_read_whole(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    open(&desk, &session, "react-window");
    session.ok(&["wheel", "#orders", "--delta-y", "300"]);
    let orders = Vec::from_iter((1..=500).map(|number| json!({"text": format!("Order {number} Cancel")})));
    assert_eq!(read_whole(&session, &["extract", "#orders"])["rows"], json!(orders));
    assert_eq!(read_whole(&session, &["find", "Plot 499"])["matches"], 1);

    open(&desk, &session, "ag-grid");
    session.ok(&["wait", "--text", "Part 1"]);
    let rows = read_whole(&session, &["extract"])["rows"].take();
    let parts = Vec::from_iter(rows.as_array().unwrap().iter().map(|row| row["Part"].as_str().unwrap()));
    assert_eq!(parts, Vec::from_iter((1..=500).map(|number| format!("Part {number}"))));
    assert_eq!(rows[499], json!({"Part": "Part 500", "Note": "Note 500", "Stock": "1500", "Price": "$5,500.00"}));

    open(&desk, &session, "ag-grid-wide");
    session.ok(&["wait", "--text", "1/1"]);
    let row =
        |row| Value::Object((1..=16).map(|week| (format!("Week {week}"), json!(format!("{row}/{week}")))).collect());
    assert_eq!(read_whole(&session, &["extract"])["rows"], Value::from_iter((1..=50).map(row)));
}

fn editors_and_terminals_are_read(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let lines = Vec::from_iter((1..=2000).map(|number| format!("old line {number}"))).join("\n");
    for page in ["codemirror", "monaco"] {
        open(&desk, &session, page);
        session.ok(&["wait", "--text", "old line 1"]);
        session.ok(&["wheel", "text=old line 5", "--delta-y", "240"]);
        let reply = read_whole(&session, &["read", "role=textbox[name=\"Text\"]"]);
        assert!(
            reply["text"].as_str().unwrap().contains(&format!("```\n{lines}\n```")),
            "{page}: {:.2000}",
            reply["text"]
        );
    }

    open(&desk, &session, "xterm");
    session.ok(&["wait", "--text", "Welcome"]);
    let reply = session.ok(&["read", "textarea"]);
    assert!(reply["text"].as_str().unwrap().contains("Welcome to the shell\n$"), "{reply}");
    assert_eq!(reply["canvas_texts"], Value::Null);

    open(&desk, &session, "xterm-canvas");
    session.ok(&["wait", "canvas", "--state", "attached"]);
    assert!(session.text(&["read"]).contains("Take a `screenshot`"));
}
