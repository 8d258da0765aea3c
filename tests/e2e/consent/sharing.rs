//! The person and the agent in one page.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::person::*;
use crate::support::{Browser, Page, Session, until};

on_both_browsers!(the_persons_input_takes_control, an_action_needs_a_current_picture);

#[track_caller]
fn is_refused(session: &Session, words: &[&str], code: &str) {
    assert_eq!(session.run(words).fails(code, 1)["effect_state"], "none");
}

fn the_persons_input_takes_control(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.session();
    session.navigate(&person.page("shared"));
    let window = person.screen.window("shared");
    person.screen.activate(&window);

    person.screen.xdotool(&["mousemove", "--window", &window, "30", "500", "click", "5"]);
    person.server.await_report("scrolled");
    session.ok(&["click", "#save"]);
    person.server.await_report("saved");

    // They click into the page while the agent is typing.
    let typing = session.spawn(&["type", &"a".repeat(9000), "--selector", "#other", "--timeout", "5m"]);
    person.server.await_report("key a");
    person.click_into_field("shared");
    let interrupted = typing.finish().json;
    assert!(interrupted["ok"] == false && interrupted["effect_state"] != "none", "{interrupted}");
    person.screen.xdotool(&["type", "mine"]);
    person.server.await_report("typed mine");
    for words in [&["click", "#save"][..], &["evaluate", "report('ran')"], &["navigate", &person.page("away")]] {
        is_refused(&session, words, "person_has_control");
    }

    // Quiet alone is not enough; the agent must also look.
    session.ok(&["cooperate", "wait"]);
    is_refused(&session, &["click", "#save"], "person_has_control");
    assert!(session.text(&["cooperate", "sync"]).contains("mine"));
    session.ok(&["click", "#save"]);
    assert_eq!(person.server.await_report("saved"), ["saved"]);
    assert!(!std::fs::read_to_string(person.path(".tabvalet/daemon.log")).unwrap().contains("mine"));

    // A tab that they open from the page is theirs, and so is the page once the session stops.
    person.click_into_field("shared");
    await_refusal(&session, &["evaluate", "0"], "person_has_control");
    person.screen.press("F2");
    let opened = person.tab_titled("opened")["id"].take();
    person.id_of(&session, &opened);
    let untouched = session.ok(&["tab", "create"])["tab_id"].take();
    let held = session.ok(&["tab", "list"])["tabs"].take();
    assert_eq!(json!([held[1]["tab_id"], held[2]]), json!([untouched, null]));
    let stopped = person.run(&["session", "stop", &session.id]).ok()["stopped"][0].take();
    assert_eq!([&stopped["closed_tabs"], &stopped["left_tabs"]], [1, 1]);
    let next = person.session();
    person.id_of(&next, &person.tab_titled("shared")["id"]);

    // A borrowed page, which was there before the session, notices them too.
    person.lend(&next, &person.open("lent"), &[]);
    next.ok(&["click", "#save"]);
    person.screen.activate(&person.screen.windows().pop().unwrap().0);
    until("the borrowed page to notice them", || {
        person.click_into_field("lent");
        next.run(&["evaluate", "0"]).json["code"] == "person_has_control"
    });
}

fn an_action_needs_a_current_picture(browser: Browser) {
    let desk = Person::shared(browser);
    let orders = Arc::new(Mutex::new(String::new()));
    let next_order = orders.clone();
    desk.server.route("orders", move |_| Page::new("text/plain", std::mem::take(&mut *next_order.lock().unwrap())));
    let have_the_page = |deed: &str, report: &str| {
        desk.server.take_reports();
        *orders.lock().unwrap() = deed.to_owned();
        desk.server.await_report(report);
    };
    let url = desk.server.url("consent/page.html?name=obedient");
    let session = desk.session();

    session.navigate(&url);
    session.ok(&["evaluate", "1"]);
    have_the_page("pretend", "did pretend");
    session.ok(&["fill", "#other", "--value", "Ada"]);
    session.ok(&["press", "Enter"]);
    desk.server.await_report("key Enter");

    session.ok(&["focus", "#field"]);
    session.ok(&["snapshot"]);
    session.ok(&["press", "Shift"]);
    // An action that relies on the focus waits until the one before has noted it.
    session.run(&["press", "x", "--expect", r##"[{"target": "#none", "field": "exists", "equals": true}]"##]);
    have_the_page("stealFocus", "did stealFocus");
    is_refused(&session, &["press", "Enter"], "stale_observation");

    let point = ["click", "--at", "40,25"];
    is_refused(&session, &point, "stale_observation");
    let first = session.ok(&["screenshot"])["observation_id"].as_str().unwrap().to_owned();
    session.ok(&[&point[..], &["--observation", &first]].concat());
    desk.server.await_report("saved");
    session.ok(&point);
    session.ok(&["screenshot"]);
    is_refused(&session, &["click", "#save", "--observation", &first], "stale_observation");
    have_the_page("shift", "did shift");
    is_refused(&session, &point, "stale_observation");

    have_the_page("reloadAdvert", "advert loaded");
    session.ok(&["click", "#save"]);
    is_refused(&session, &["click", "text=Buy"], "stale_observation");
    session.ok(&["snapshot"]);
    session.ok(&["click", "text=Buy"]);

    have_the_page("moveOn", "advert loaded");
    is_refused(&session, &["click", "#save"], "stale_observation");
    is_refused(&session, &["evaluate", "1"], "stale_observation");
    assert!(session.text(&["console"]).contains("name=next"));
    session.ok(&["click", "#save"]);

    let strict = desk.session_with(&["--policy", "strict"]);
    strict.navigate(&url);
    for _ in 0..2 {
        is_refused(&strict, &["click", "#save"], "stale_observation");
        strict.ok(&["snapshot"]);
        strict.ok(&["click", "#save"]);
    }
}
