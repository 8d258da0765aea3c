//! What is lent comes back, to its seat.

use serde_json::{Value, json};

use super::person::*;
use crate::support::{Browser, Session, Setup, until};

on_both_browsers!(
    a_tab_returns_to_its_exact_seat,
    a_loan_ends_in_every_way,
    a_crashed_tab_stays_in_its_seat_and_holds_up_no_session
);

/// For a person who has switched confirmation off.
#[track_caller]
fn take(person: &Person, session: &Session, tab: &Value) -> String {
    let id = person.id_of(session, tab);
    assert_eq!(ask_for(session, &id, &[]).finish().ok()["moved"], true);
    id
}

fn a_tab_returns_to_its_exact_seat(browser: Browser) {
    let person = Person::shared(browser);
    let names = ["pinned", "also-pinned", "middle", "head", "tail", "alone", "asleep", "last"];
    let [pinned, also_pinned, middle, head, tail, alone, asleep, last] = names.map(|name| person.open(name));
    for tab in [&pinned, &also_pinned] {
        person.hands.call("tabs.update", json!([tab, {"pinned": true}]));
    }
    for (title, tabs) in [("Pair", json!([head, tail])), ("Solo", json!([alone]))] {
        let group =
            person.hands.call("tabs.group", json!([{"tabIds": tabs, "createProperties": {"windowId": person.window}}]));
        person.hands.call("tabGroups.update", json!([group, {"title": title}]));
    }
    let session = person.session();
    let agent_window = person.tab_titled("Agent Window")["windowId"].take();
    use_popup(&person, CONFIRM_BORROWS, || await_setting(&person, "confirm_borrows", json!(false)));

    let strip = person.strip();
    for tab in [&middle, &pinned, &head, &tail, &alone, &last, &middle] {
        let title = person.title(tab);
        let id = take(&person, &session, tab);
        assert_eq!(person.tab(tab)["windowId"], agent_window);
        assert_eq!(title_read_by(&session, &id), title, "the page is not reloaded");
        assert_eq!(session.ok(&["tab", "return", &id])["returned"], "to_seat");
        assert_eq!(person.strip(), strip, "after {title}");
        session.run(&["cooperate", "sync", "--tab-id", &id]).fails("tab_not_owned", 1);
    }
    person.assert_person_has_focus();
    if browser == Browser::Chrome {
        let attached = person.cdp().pages().into_iter().filter(|page| page["attached"] == true);
        assert_eq!(attached.filter(|page| page["url"].as_str().unwrap().starts_with("http")).count(), 0);
    }

    // Borrowing the tab in front does not wake its sleeping neighbour; borrowing that one does.
    person.hands.call("tabs.discard", json!([asleep]));
    let asleep = person.tab_titled("asleep")["id"].take();
    person.hands.call("tabs.update", json!([last, {"active": true}]));
    let strip = person.strip();
    let taken = [take(&person, &session, &last), take(&person, &session, &middle)];
    assert_eq!(person.tab(&asleep)["discarded"], true);
    let id = take(&person, &session, &asleep);
    assert!(title_read_by(&session, &id).starts_with("asleep"));
    for id in taken.iter().chain([&id]) {
        session.ok(&["tab", "return", id]);
    }
    assert_eq!(person.strip(), strip);

    // The seat is beside the old neighbour, wherever that has gone.
    let id = take(&person, &session, &last);
    person.hands.call("tabs.move", json!([asleep, {"index": 2}]));
    session.ok(&["tab", "return", &id]);
    assert_eq!(person.tab(&last)["index"], 3);

    // Its neighbour is pinned, and so by now is the tab that lies where it did.
    let id = take(&person, &session, &last);
    for tab in [&asleep, &middle] {
        person.hands.call("tabs.update", json!([tab, {"pinned": true}]));
    }
    session.ok(&["tab", "return", &id]);
    assert_eq!(person.tab(&last)["index"], 4);

    // A lent tab that is put to sleep goes back by itself, under the new id that Chrome gives it.
    take(&person, &session, &last);
    session.ok(&["tab", "select", &session.first_tab]);
    person.hands.call("tabs.discard", json!([last]));
    until("the sleeping tab to be back", || {
        let tab = person.tab_titled("last");
        tab["windowId"] == person.window && tab["index"] == 4
    });

    let doomed = person.hands.call("windows.create", json!([{"focused": false}]))["id"].take();
    let orphan = person.open_in(&doomed, "orphan");
    let id = take(&person, &session, &orphan);
    person.hands.call("windows.remove", json!([doomed]));
    until("their window to close", || person.hands.try_call("windows.get", json!([doomed])).is_err());
    assert!(session.text(&["tab", "return", &id]).contains("another window"));
    assert_eq!(person.tab(&orphan)["windowId"], person.window);

    // Its window closes, and takes it along, while it is being seated or just after.
    let doomed = person.hands.call("windows.create", json!([{"focused": false}]))["id"].take();
    let latecomer = person.open_in(&doomed, "latecomer");
    person.hands.call("tabs.group", json!([{"tabIds": [latecomer], "createProperties": {"windowId": doomed}}]));
    let id = take(&person, &session, &latecomer);
    person.hands.call("closeOnArrival", json!([doomed]));
    let returned = session.ok(&["tab", "return", &id])["returned"].take();
    assert!(returned == "closed" || returned == "to_seat", "{returned}");
    until("the tab to close", || person.hands.try_call("tabs.get", json!([latecomer])).is_err());
    session.run(&["tab", "return"]).fails("tab_not_borrowed", 1);
    use_popup(&person, CONFIRM_BORROWS, || await_setting(&person, "confirm_borrows", json!(true)));
}

fn a_loan_ends_in_every_way(browser: Browser) {
    let person = Person::shared(browser);
    let [tab, _, dragged_in] = ["lent", "beside", "dragged"].map(|name| person.open(name));
    let (title, strip) = (person.title(&tab), person.strip());
    let session = person.session();
    let is_out_of_reach = |id: &str| await_refusal(&session, &["cooperate", "sync", "--tab-id", id], "tab_not_owned");

    let id = person.lend(&session, &tab, &["--for", "6s"]);
    is_out_of_reach(&id);
    person.await_strip(&strip);
    // A command that was meant for it does not land in another tab.
    assert!(
        session.run(&["cooperate", "sync"]).fails("tab_not_owned", 1)["message"].as_str().unwrap().contains("ran out")
    );

    person.lend(&session, &tab, &[]);
    use_popup(&person, PAUSE + 2, || is_out_of_reach(&id));
    person.await_strip(&strip);

    // Dragging out, a borrowed tab and one of the agent's own.
    person.lend(&session, &tab, &[]);
    person.hands.call("tabs.move", json!([tab, {"windowId": person.window, "index": 1}]));
    is_out_of_reach(&id);
    let own_id = session.ok(&["tab", "create", &person.page("own")])["tab_id"].to_string();
    let (own, agent_window) = (person.tab_titled("own"), person.tab_titled("Agent Window")["windowId"].take());
    assert_eq!(own["windowId"], agent_window);
    person.hands.call("tabs.move", json!([own["id"], {"windowId": person.window, "index": -1}]));
    is_out_of_reach(&own_id);

    // What the person opens in the Agent Window, or drags there, is theirs.
    person.hands.call("tabs.move", json!([dragged_in, {"windowId": agent_window, "index": -1}]));
    person.screen.activate(&person.screen.window("Agent Window"));
    person.screen.press("ctrl+t");
    let in_agent_window =
        || person.hands.call("tabs.query", json!([{"windowId": agent_window}])).as_array().unwrap().len();
    until("their new tab", || in_agent_window() == 3);
    let strip = person.strip();
    person.lend(&session, &tab, &[]);
    let stopped = person.run(&["session", "stop", &session.id]).ok()["stopped"][0].take();
    assert_eq!((&stopped["closed_tabs"], &stopped["returned_tabs"][0]["returned"]), (&json!(1), &json!("to_seat")));
    assert_eq!((person.strip(), in_agent_window()), (strip.clone(), 2));

    let session = person.session();
    person.lend(&session, &tab, &[]);
    assert_ne!(person.strip(), strip);
    person.kill_daemon();
    person.await_strip(&strip);
    assert_eq!(person.title(&tab), title);
}

/// Only Chrome lets a second client take the extension away and give it back.
#[test]
fn a_failed_return_keeps_the_session_until_the_tab_is_back() {
    let person = Person::shared(Browser::Chrome);
    let [tab, _] = ["lent", "beside"].map(|name| person.open(name));
    let strip = person.strip();
    let session = person.session();
    let id = person.lend(&session, &tab, &[]);

    person.cdp().call(None, "Extensions.uninstall", json!({"id": "mohalkhnocbdfbhplegkppepeicgogng"}));
    await_refusal(&session, &["snapshot", "--tab-id", &id], "tab_not_owned");
    person.run(&["session", "stop", &session.id]).fails("return_failed", 3);
    assert_eq!(person.run(&["session", "list"]).ok()["sessions"][0]["state"], "cleanup");

    // A session that starts meanwhile has its tabs told from the person's once the extension is back.
    let late = person.session();
    late.navigate(&person.page("late"));
    person.cdp().call(None, "Extensions.loadUnpacked", json!({"path": extension_folder(&person).join("unpacked")}));
    person.await_strip(&strip);
    person.run(&["session", "stop", &session.id]).ok();
    until("the late session's tab to be known", || !late.text(&["tab", "list", "--scope", "user"]).contains("late"));
}

/// The browser refuses a call when a tab closes or is dragged at that very moment, which no test can time.
#[test]
fn a_tab_comes_back_although_the_browser_refuses_a_step() {
    let person = Person::with(Browser::Chrome, Setup::default());
    person.keep_settings(json!({"confirm_borrows": false, "show_titles": true}));
    let [tab, _] = ["lent", "beside"].map(|name| person.open(name));
    let (strip, session) = (person.strip(), person.session());
    let id = take(&person, &session, &tab);
    person.cdp().in_extension(
        "var tabs = (globalThis.browser ?? chrome).tabs, real = { ...tabs };
         tabs.update = () => (tabs.update = real.update, Promise.reject(new Error('No tab with that id')))",
    );
    assert_eq!(session.ok(&["tab", "return", &id])["returned"], "to_seat");

    let fail_to_return = || {
        let id = take(&person, &session, &tab);
        person.cdp().in_extension("tabs.move = () => Promise.reject(new Error('Tabs cannot be edited right now'))");
        let failed = session.run(&["tab", "return", &id]).fails("return_failed", 6);
        assert!(failed["hint"].as_str().unwrap().contains("tab return"), "{failed}");
        assert_ne!(person.strip(), strip);
    };
    fail_to_return();
    person.cdp().in_extension("tabs.move = real.move");
    person.await_strip(&strip);

    // The next daemon reloads the extension, so only the journal still knows of the loan.
    session.ok(&["tab", "return", &id]);
    fail_to_return();
    person.kill_daemon();
    let _next = person.session();
    person.await_strip(&strip);
}

/// Chrome crashes if the move arrives in the last instant of the closing, so the test looks for the move itself.
#[test]
fn no_tab_is_moved_into_an_agent_window_that_closes_with_its_daemon() {
    let person = Person::with(Browser::Chrome, Setup::default());
    person.keep_settings(json!({"confirm_borrows": false, "show_titles": true}));
    let tab = person.open("lent");
    person.hands.call("tabs.update", json!([tab, {"pinned": true}]));
    let (strip, session) = (person.strip(), person.session());
    session.navigate(&person.page("work"));
    // The loan stands still after it has unpinned the tab, until the Agent Window begins to close.
    person.cdp().in_extension(
        "var tabs = (globalThis.browser ?? chrome).tabs, real = { ...tabs };
         var closing = Promise.withResolvers(), movedTo = [];
         tabs.update = (id, change) => real.update(id, change).finally(() => change.pinned === false && closing.promise);
         tabs.remove = async (id) => ((await real.get(id)).title.startsWith('work') && closing.resolve(), real.remove(id));
         tabs.move = (id, to) => (to.windowId && movedTo.push(to.windowId), real.move(id, to))",
    );
    let borrowing = ask_for(&session, &person.id_of(&session, &tab), &[]);
    until("the loan to begin", || person.tab(&tab)["pinned"] == false);
    person.kill_daemon();
    borrowing.finish().fails("daemon_unreachable", 6);
    person.await_strip(&strip);
    person.screen.await_window_count(1);
    person.cdp().in_extension("if (movedTo.length > 0) throw new Error(`moved to ${movedTo}`)");
}

fn a_crashed_tab_stays_in_its_seat_and_holds_up_no_session(browser: Browser) {
    let person = Person::with(browser, Setup::default());
    person.keep_settings(json!({"confirm_borrows": false, "show_titles": true}));
    let url = person.server.other_origin_url("consent/page.html?name=fragile");
    let tab = person.hands.call("tabs.create", json!([{"url": url, "active": false}]))["id"].take();
    until("their tab to load", || person.title(&tab).starts_with("fragile"));
    let (strip, session) = (person.strip(), person.session());
    let id = take(&person, &session, &tab);
    session.ok(&["tab", "select", &session.first_tab]);
    person.crash_page(&url);
    session.run(&["tab", "return", &id]);
    person.await_strip(&strip);

    ask_for(&session, &id, &[]).finish();
    person.session().navigate(&person.page("other"));
    person.run(&["session", "stop", &session.id]).ok();
    person.await_strip(&strip);
}
