//! Input in single steps, drags along a path, passages of text, and points of a screenshot.

use super::runner::run_folder;
use crate::consent::person::{NO, Person};
use crate::support::{Browser, Desk, Page};

on_both_browsers!(steps_paths_and_points, what_is_down_comes_up_when_the_tab_goes_back);

fn steps_paths_and_points(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    run_folder(&desk, &session, "acting/manual");

    session.navigate(&desk.server.url("acting/manual/points.html"));
    session.ok(&["screenshot"]);
    for point in ["30,15", "90,15", "30,15", "250,50", "300,50", "30,65"] {
        session.ok(&["click", "--at", point]);
    }
    // The second row's button now deletes the third item, and the canvas has a dot there.
    for point in ["30,105", "250,50"] {
        assert_eq!(session.run(&["click", "--at", point]).fails("stale_observation", 1)["effect_state"], "none");
    }
    assert_eq!(desk.server.take_reports(), ["one", "two", "one", "dot", "dot", "deleted Milk"]);

    // The canvas is 38 pixels from the top left.
    session.navigate(&desk.server.url("acting/manual/drawn-path.html"));
    session.run(&["drag", "58,58", "58,238"]).fails("stale_observation", 1);
    session.ok(&["screenshot"]);
    session.ok(&["drag", "58,58", "58,238", "--via", "238,238", "--via", "238,58", "--hold", "700ms"]);
    assert_eq!(desk.server.take_reports(), ["held true, passed [1,0], up at 20,200"]);

    session.navigate(&desk.server.url("acting/dragging/html-drag.html"));
    session.ok(&["mouse", "down", "#t"]);
    let moved = session.run(&["mouse", "move", "#wall"]);
    match browser {
        Browser::Chrome => drop((moved.ok(), session.ok(&["mouse", "move", "#zone"]))),
        Browser::Firefox => drop(moved.fails("unsupported", 1)),
    }
    session.ok(&["mouse", "up"]);
    assert_eq!(desk.server.take_reports().contains(&"dropped 7".to_owned()), browser == Browser::Chrome);
}

fn what_is_down_comes_up_when_the_tab_goes_back(browser: Browser) {
    const QUESTION: &str = "Allow this";
    let person = Person::shared(browser);
    let page = "<title>Held</title><button id=erase>Erase</button><script>
        for (const type of ['pointerdown', 'pointerup', 'click', 'keyup']) addEventListener(type, () => report(type))</script>";
    let url = person.server.page("held", Page::html(page));
    person.hands.call("tabs.create", serde_json::json!([{"url": url, "active": false}]));
    let tab = person.tab_titled("Held")["id"].take();
    let session = person.session();
    let lend_and_press = || {
        let id = person.lend(&session, &tab, &[]);
        session.ok(&["snapshot"]);
        session.ok(&["key", "down", "Shift", "--ref", "#erase"]);
        session.ok(&["mouse", "down", "#erase"]);
        id
    };
    let assert_released_without_click = || {
        let mut reports = person.server.take_reports();
        reports.sort();
        assert_eq!(reports, ["keyup", "pointerdown", "pointerup"]);
    };

    let id = lend_and_press();
    let releasing = session.spawn(&["mouse", "up", "--confirm", "Erase it"]);
    person.answer(QUESTION, NO);
    assert_eq!(releasing.finish().fails("consent_denied", 1)["effect_state"], "none");
    session.ok(&["tab", "return", &id]);
    assert_released_without_click();

    lend_and_press();
    session.ok(&["session", "stop"]);
    assert_released_without_click();
}
