//! Tabs that the browser binds together or holds still.

use serde_json::{Value, json};

use super::person::*;
use crate::support::{Browser, eventually, until};

on_both_browsers!(a_split_view_stays_whole, tabs_lent_together_return_to_their_order_and_collapsed_groups);

/// Opens a tab with this name in a split view with `first`.
fn split_with(person: &Person, first: &Value, name: &str) -> Value {
    if person.browser == Browser::Chrome {
        let beside = json!({"windowId": person.window, "splitWithTabId": first, "url": person.page(name)});
        person.hands.call("tabs.create", json!([beside]));
    } else {
        person.hands.call("tabs.update", json!([first, {"active": true}]));
        person.screen.activate(&person.person_window);
        person.screen.press("ctrl+alt+s");
        let empty_half = eventually("the split view", || {
            let next = json!({"windowId": person.window, "index": person.tab(first)["index"].as_u64()? + 1});
            let next = person.hands.call("tabs.query", json!([next])).get(0)?.clone();
            (next["splitViewId"] != -1 && next["url"] == "about:opentabs").then_some(next)
        });
        person.hands.call("tabs.update", json!([empty_half["id"], {"url": person.page(name)}]));
    }
    let second = person.tab_titled(name)["id"].take();
    until("the halves to be one view", || {
        split_of(person, first) != -1 && split_of(person, first) == split_of(person, &second)
    });
    second
}

fn split_of(person: &Person, tab: &Value) -> Value {
    person.tab(tab)["splitViewId"].take()
}

fn a_split_view_stays_whole(browser: Browser) {
    let person = Person::shared(browser);
    let [left, away, _] = ["left", "away", "beyond"].map(|name| person.open(name));
    let session = person.session();

    // The seat of a tab that is away comes to lie between the halves.
    let away_id = person.lend(&session, &away, &[]);
    let right = split_with(&person, &left, "right");
    let split = split_of(&person, &left);
    session.ok(&["tab", "return", &away_id]);
    assert_eq!([&left, &right, &away].map(|tab| person.tab(tab)["index"].take()), [1, 2, 3]);

    let strip = person.strip();
    for half in [&left, &right] {
        let id = person.lend(&session, half, &[]);
        assert_eq!(title_read_by(&session, &id), person.title(half));
        assert_eq!(person.strip(), strip);
        session.ok(&["click", "#save", "--tab-id", &id]);
        person.server.await_report("saved");
        assert_eq!(session.ok(&["tab", "return", &id])["returned"], "in_place");
        assert_eq!([split_of(&person, &left), split_of(&person, &right)], [split.clone(), split.clone()]);
    }
}

fn tabs_lent_together_return_to_their_order_and_collapsed_groups(browser: Browser) {
    let person = Person::shared(browser);
    let [head, tail, front, alone] = ["head", "tail", "front", "alone"].map(|name| person.open(name));
    person.hands.call("tabs.update", json!([front, {"active": true}]));
    for tabs in [json!([head, tail]), json!([alone])] {
        let group =
            person.hands.call("tabs.group", json!([{"tabIds": tabs, "createProperties": {"windowId": person.window}}]));
        person.hands.call("tabGroups.update", json!([group, {"title": "Later", "collapsed": true}]));
    }
    let (session, strip) = (person.session(), person.strip());

    // Returned in the order of lending, each finds other neighbours than it left.
    for id in [&front, &tail, &head, &alone].map(|tab| person.lend(&session, tab, &[])) {
        session.ok(&["tab", "return", &id]);
    }
    assert_eq!(person.strip(), strip);
    assert_eq!(person.tab_titled("The person's page")["active"], true);
    let groups = person.hands.call("tabGroups.query", json!([{"windowId": person.window}]));
    assert_eq!(Vec::from_iter(groups.as_array().unwrap().iter().map(|group| &group["collapsed"])), [true, true]);
}

/// Chrome's energy saver stops the tasks of a page in the background, and leaves it loaded.
#[test]
fn a_frozen_tab_works_where_it_is_lent() {
    let person = Person::shared(Browser::Chrome);
    let tab = person.open("frozen");
    let mut cdp = person.cdp();
    let page = cdp.pages().into_iter().find(|page| page["url"] == person.page("frozen")).unwrap();
    let attached = cdp.call(None, "Target.attachToTarget", json!({"targetId": page["targetId"], "flatten": true}));
    let mut on_page = |method, params| cdp.call(attached["sessionId"].as_str(), method, params);
    on_page("Runtime.evaluate", json!({"expression": "document.onfreeze = () => (window.froze = true)"}));
    on_page("Page.setWebLifecycleState", json!({"state": "frozen"}));
    until("the page to freeze", || {
        on_page("Runtime.evaluate", json!({"expression": "window.froze"}))["result"]["value"] == true
    });

    let session = person.session();
    let id = person.id_of(&session, &tab);
    let asking = ask_for(&session, &id, &[]);
    let question = person.screen.window(LOAN);
    person.await_buttons(&question);
    person.click(&question, IN_PLACE);
    person.answer(LOAN, YES);
    assert_eq!(asking.finish().ok()["moved"], false);
    session.ok(&["click", "#save"]);
    person.server.await_report("saved");
}
