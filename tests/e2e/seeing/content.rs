//! `read`, `extract` and `get-html`.

use serde_json::json;

use super::{seen, session_at, visit};
use crate::support::{Browser, Desk, Page};

on_both_browsers!(content_is_given_as_markdown_and_html, tables_and_items_are_extracted);

fn content_is_given_as_markdown_and_html(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "article.html");
    insta::assert_snapshot!("article", seen(&session, &["read"]));
    assert_eq!(seen(&session, &["read", "nav"]), "[Menu entry](http://server/a)");

    let without_landmarks = "<div class=navbar>Menu</div><div><h2>News</h2>Text</div><div id=footer>Print</div>";
    session.navigate(&desk.server.page("plain", Page::html(without_landmarks)));
    assert_eq!(seen(&session, &["read"]), "## News\n\nText");

    visit(&desk, &session, "roots-and-frames.html");
    assert_eq!(
        seen(&session, &["get-html", "#wrapper"]),
        r#"<div id="wrapper"><template shadowrootmode="closed"><slot></slot><button>Beside a slot</button></template><p>Light text</p></div>"#
    );
    assert!(seen(&session, &["get-html", "#outer"]).contains("<title>roots-and-frames.inner</title>"));
    assert_eq!(session.ok(&["get-html", "--max-tokens", "10"])["truncated"], true);
}

fn tables_and_items_are_extracted(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "data.html");
    insta::assert_snapshot!("spans", seen(&session, &["extract", "--format", "csv"]));
    let grid = session.ok(&["extract", "#grid"]);
    assert_eq!(
        json!([grid["rows"], grid["declared_rows"]]),
        json!([[{"Name": "Ada", "Name_2": "", "column_3": "x"}], 500])
    );
    let cards = json!([
        {"url": desk.server.url("kettle"), "title": "Kettle", "price": "$20", "badge": "New"},
        {"url": desk.server.url("teapot"), "title": "Teapot", "price": "$15", "badge": ""},
    ]);
    assert_eq!(session.ok(&["extract", "#cards"])["rows"], cards);
    session.run(&["extract", "#prose"]).fails("nothing_to_extract", 1);

    visit(&desk, &session, "generated.html?rows=600");
    assert_eq!(session.ok(&["extract"])["truncated"], true);
    let file = desk.path("orders.json");
    session.ok(&["extract", "--out", file.to_str().unwrap()]);
    let rows: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert_eq!(rows[599]["Order"], "Order 600");
}
