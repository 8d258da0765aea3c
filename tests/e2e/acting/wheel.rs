//! The wheel where a browser would drop it: in a page that has just come, and in one that is hidden.

use serde_json::json;

use crate::support::{Browser, Desk, Page};

on_both_browsers!(a_page_is_scrolled_as_soon_as_it_has_come, a_hidden_page_is_scrolled_as_a_shown_one);

fn a_page_is_scrolled_as_soon_as_it_has_come(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let tall = desk.server.page("tall", Page::html("<p style='height: 5000px'>Tall</p>"));
    for url in [&tall, &desk.server.other_origin_url("tall")].repeat(5) {
        session.ok(&["batch", &format!("navigate {url}"), "wheel --delta-y 70"]);
        assert_eq!(session.ok(&["evaluate", "scrollY"])["value"], 70);
    }
}

fn a_hidden_page_is_scrolled_as_a_shown_one(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let page = "<style>div { position: fixed; top: 0; width: 100px; height: 100px; overflow: auto } p { height: 5000px }</style>
        <div id=list style='left: 0'><p>List</p></div>
        <div id=own style='left: 100px' onwheel='event.preventDefault()'><p>Own</p></div>
        <div id=clipped style='left: 200px; overflow: hidden'><p>Clipped</p></div>
        <p>Page</p>";
    let url = desk.server.page("boxes", Page::html(page));
    let [hidden, shown] = [(); 2].map(|()| session.ok(&["tab", "create", &url])["tab_id"].to_string());
    let positions = "[scrollY, ...[...document.querySelectorAll('div')].map((box) => box.scrollTop)]";
    for tab in [&shown, &hidden] {
        for (target, moved) in [("#list", 60.0), ("#own", 0.0), ("#clipped", 60.0), ("body", 60.0)] {
            let reply = session.ok(&["wheel", target, "--delta-y", "60", "--tab-id", tab]);
            assert_eq!(reply["scrolled"], json!({"x": 0.0, "y": moved}), "{target} in tab {tab}");
        }
        // A scroll that was kept for when the page is shown would run during this turn, which moves nothing.
        session.ok(&["tab", "select", tab]);
        session.ok(&["wheel", "#own", "--delta-y", "60"]);
        assert_eq!(session.ok(&["evaluate", positions])["value"], json!([120, 60, 0, 0]));
    }
}
