//! `extract`, `find` and `read` on lists that draw only the rows in view. `widgets::seeing` has real libraries.

use serde_json::{Value, json};

use super::{evaluate, ref_of, seen, session_at, visit};
use crate::support::{Browser, Desk};

on_both_browsers!(each_row_is_read_once_and_the_list_is_put_back, a_list_that_is_too_long_is_read_from_where_it_stands);

fn column(reply: &Value, name: &str) -> Vec<String> {
    reply["rows"].as_array().unwrap().iter().map(|row| row[name].as_str().unwrap().to_owned()).collect()
}

fn each_row_is_read_once_and_the_list_is_put_back(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    for (kind, rows, name) in [
        ("table", 90, "Name"),
        ("window", 200, "text"),
        ("late", 40, "text"),
        ("alike", 90, "text"),
        ("reused", 90, "text"),
    ] {
        visit(&desk, &session, &format!("virtual.html?rows={rows}&{kind}"));
        evaluate(&session, "scroller.scrollTop = 510; draw()");
        let label = |index| format!("Entry {}", if kind == "alike" { index / 20 } else { index });
        let reply = session.ok(&["extract"]);
        assert_eq!(column(&reply, name), Vec::from_iter((0..rows).map(label)), "{kind}");
        assert_eq!((&reply["partial"], evaluate(&session, "scroller.scrollTop")), (&Value::Null, json!(510)), "{kind}");
    }
    assert_eq!(seen(&session, &["read"]), Vec::from_iter((0..90).map(|index| format!("- Entry {index}"))).join("\n"));
    assert_eq!(session.ok(&["find", "Entry"])["matches"], 90);

    let found = seen(&session, &["find", "Entry 77"]);
    let (_, distance) = found.split_once(r#"row "Entry 77" undrawn delta-y="#).unwrap_or_else(|| panic!("{found}"));
    session.ok(&["wheel", &ref_of(&found, "scrollable"), "--delta-y", distance]);
    assert!(seen(&session, &["snapshot"]).contains("Entry 77"));
}

fn a_list_that_is_too_long_is_read_from_where_it_stands(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "virtual.html?rows=200000");
    evaluate(&session, "box.scrollTop = 25 * 5000; draw()");
    let reply = session.ok(&["extract", "--max-tokens", "0", "--timeout", "6s"]);
    let texts = column(&reply, "text");
    assert_eq!(texts, Vec::from_iter((5000..5000 + texts.len()).map(|index| format!("Entry {index}"))));
    assert_eq!(reply["partial"], json!([{"kind": "list", "drawn": texts.len(), "total": 200_000, "scrolled": true}]));
    assert_eq!(evaluate(&session, "box.scrollTop"), 25 * 5000);
}
