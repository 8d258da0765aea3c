//! Real React, editors and list widgets, judged by their own state.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Browser, Desk, Page, Session};

on_both_browsers!(react_state_follows_every_control, editors_hold_the_text_once, choices_holds_what_is_reported);

pub(super) fn open(desk: &Desk, session: &Session, app: &str) {
    let root = env!("CARGO_MANIFEST_DIR");
    let mut esbuild = Command::new(format!("{root}/node_modules/.bin/esbuild"));
    let bundled = esbuild.current_dir(root).args([&format!("fixtures/acting/apps/{app}.js"), "--bundle"]).output();
    let bundled = bundled.expect("esbuild is missing: run `npm ci`");
    assert!(bundled.status.success(), "{}", String::from_utf8_lossy(&bundled.stderr));
    let script = desk.server.page(&format!("{app}.js"), Page::new("text/javascript", bundled.stdout));
    session.navigate(
        &desk.server.page(app, Page::html(&format!(r#"<div id="app"></div><script src="{script}"></script>"#))),
    );
}

fn state(desk: &Desk, session: &Session) -> String {
    session.ok(&["click", "#done"]);
    desk.server.take_reports().pop().unwrap()
}

fn react_state_follows_every_control(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    open(&desk, &session, "react");
    session.ok(&["fill", "#name", "--value", ""]);
    session.ok(&["type", "Ada", "--selector", "#name"]);
    assert_eq!(session.ok(&["fill", "#phone", "--value", "5551234"])["value"], "555-1234");
    session.ok(&["fill", "#note", "--value", "one\ntwo"]);
    session.ok(&["fill", "#due", "--value", "2027-03-04"]);
    session.ok(&["select", "#size", "--value", "Large"]);
    session.ok(&["check", "#gift"]);
    assert_eq!(session.run(&["fill", "#frozen", "--value", "x"]).fails("fill_value_mismatch", 1)["actual"], "fixed");
    let wanted = json!({"name": "Ada", "phone": "555-1234", "note": "one\ntwo", "due": "2027-03-04", "size": "l", "gift": true, "visits": 1});
    assert_eq!(serde_json::from_str::<Value>(&state(&desk, &session)).unwrap(), wanted);
}

fn editors_hold_the_text_once(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let one_long_line = "word ".repeat(2000) + "end";
    let many_lines = (0..400).map(|index| format!("line {index} of the new text")).collect::<Vec<_>>().join("\n");
    for app in ["prosemirror", "codemirror", "quill", "lexical"] {
        open(&desk, &session, app);
        for text in ["Zoë 你好 👩‍💻", "if (a) {\n  b();\n\n}", &one_long_line, &many_lines, "", "again"] {
            session.ok(&["fill", "#editor", "--value", text]);
            assert_eq!(state(&desk, &session), text, "in {app}");
        }
        session.ok(&["type", " and\nmore", "--selector", "#editor"]);
        assert_eq!(state(&desk, &session), "again and\nmore", "in {app}");
    }
}

fn choices_holds_what_is_reported(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let sheet = concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/choices.js/public/assets/styles/choices.css");
    desk.server.page("choices.css", Page::new("text/css", std::fs::read(sheet).unwrap()));
    open(&desk, &session, "choices");
    assert_eq!(session.ok(&["select", "#one", "--value", "Spain"])["selected"], json!(["Spain"]));
    let both = session.ok(&["select", "#many", "--value", "Ireland", "--value", "Spain"]);
    assert_eq!(both["selected"], json!(["Ireland", "Spain"]));
    assert_eq!(state(&desk, &session), "Spain / Ireland,Spain");
    let others =
        session.ok(&["select", ".choices[data-type=select-multiple]", "--value", "Spain", "--value", "Norway"]);
    assert_eq!(others["selected"], json!(["Norway", "Spain"]));
    assert_eq!(state(&desk, &session), "Spain / Spain,Norway");
}
