//! Listing the person's tabs, and asking for one.

use serde_json::json;

use super::person::*;
use crate::support::{Browser, Page, until};

on_both_browsers!(only_allow_grants_a_loan, the_loan_is_of_the_approved_tab_on_the_persons_terms);

fn only_allow_grants_a_loan(browser: Browser) {
    // Not a shared one: its run of questions without a yes would count against the next test.
    let person = Person::at(browser);
    let tab = person.open("secret");
    let (session, rival) = (person.session_with(&["--name", "Tester"]), person.session());
    let id = person.id_of(&session, &tab);
    let strip = person.strip();

    ask_for(&session, &id, &["--for", "61m"]).finish().fails("invalid_argument", 1);
    let unanswered = ask_for(&session, &id, &["--timeout", "2s"]).finish().fails("consent_timed_out", 4);
    assert_eq!(unanswered["effect_state"], "none");
    until("the question to be withdrawn", || !person.has_question());

    let asking = ask_for(&session, &id, &[]);
    let question = person.screen.window(LOAN);
    ask_for(&rival, &id, &[]).finish().fails("tab_in_use", 1);
    let other = person.id_of(&session, &person.tab_titled("The person")["id"]);
    ask_for(&session, &other, &[]).finish().fails("consent_pending", 1);
    assert_eq!(session.ok(&["tab", "list", "--scope", "all"])["tabs"].as_array().unwrap().len(), 3);

    // They were filling in a form when the window came, and go on: its keys would reach each button in turn.
    person.screen.activate(&question);
    person.screen.xdotool(&["type", "--delay", "40", &"Ada \n\tLovelace \n\t".repeat(4)]);
    assert!(person.has_question());
    session.run(&["cooperate", "sync", "--tab-id", &id]).fails("tab_not_owned", 1);

    person.answer(LOAN, NO);
    assert_eq!(asking.finish().fails("consent_denied", 1)["effect_state"], "none");
    ask_for(&session, &id, &[]).finish().fails("consent_denied", 1);
    assert!(!person.has_question());
    assert_eq!(person.strip(), strip);

    person.server.take_requests();
    session.run(&["navigate", &person.page("secret")]).fails("origin_denied", 1);
    person.server.page("detour", Page::redirect(&person.server.url("whoami")));
    assert_ne!(session.run(&["navigate", &person.server.other_origin_url("detour")]).status, 0);
    assert_eq!(person.server.take_requests(), ["localhost/detour"]);

    // The denial binds every session, until the person lifts it.
    ask_for(&rival, &id, &[]).finish().fails("consent_denied", 1);
    person.session().run(&["navigate", &person.page("secret")]).fails("origin_denied", 1);
    use_popup(&person, LIFT, || await_setting(&person, "denied_until", json!({})));

    // A question about a tab that leaves for another site is withdrawn.
    let asking = ask_for(&rival, &id, &[]);
    person.screen.window(LOAN);
    person.hands.call("tabs.update", json!([tab, {"url": person.server.other_origin_url("whoami")}]));
    asking.finish().fails("no_such_tab", 1);
}

fn the_loan_is_of_the_approved_tab_on_the_persons_terms(browser: Browser) {
    let person = Person::shared(browser);
    let (first, second) = (person.open("twin"), person.open("twin"));
    let untitled = person.server.page("untitled", Page::html("<script>report('untitled')</script>"));
    person.hands.call("tabs.create", json!([{"url": format!("{untitled}?token=1"), "active": false}]));
    person.server.await_report("untitled");
    let hidden = person.server.page("private", Page::html("<title>Hidden page</title>"));
    person.hands.call("windows.create", json!([{"url": hidden, "incognito": true}]));
    let private = person.screen.window("Hidden page");
    person.screen.activate(&person.person_window);

    let (session, rival) = (person.session(), person.session());
    rival.navigate(&person.page("rival"));
    let listed = session.run(&["tab", "list", "--scope", "user"]);
    let origin = person.server.url("");
    let expected = |title: &str| json!({"title": title, "scope": "user", "origin": origin.trim_end_matches('/')});
    let mut tabs = listed.ok()["tabs"].as_array().unwrap().clone();
    tabs.iter_mut().for_each(|tab| drop(tab.as_object_mut().unwrap().shift_remove("tab_id")));
    let titles = ["The person's page", &person.title(&first), &person.title(&second), ""];
    assert_eq!(tabs, titles.map(expected));
    person.screen.activate(&private);
    person.screen.press("ctrl+w");

    let id = person.id_of(&session, &first);
    let asking = ask_for(&session, &id, &[]);
    let question = person.screen.window(LOAN);
    person.hands.call("tabs.move", json!([second, {"index": 1}]));
    let strip = person.strip();
    person.await_buttons(&question);
    person.click(&question, READ_ONLY);
    person.click(&question, IN_PLACE);
    person.answer(LOAN, YES);
    let loan = asking.finish().ok();
    assert_eq!([&loan["read_only"], &loan["moved"], &loan["current"]], [true, false, true]);
    assert_eq!(title_read_by(&session, &id), person.title(&first));
    assert_eq!(person.strip(), strip);
    session.run(&["navigate", &person.page("elsewhere")]).fails("read_only", 1);
    session.run(&["tab", "close", &id]).fails("tab_borrowed", 1);
    ask_for(&rival, &id, &[]).finish().fails("tab_in_use", 1);

    // A renewal asks again, and cannot widen the loan.
    let asking = ask_for(&session, &id, &["--for", "1h"]);
    person.answer("for longer", YES);
    let renewed = asking.finish().ok();
    assert!(renewed["read_only"] == true && renewed["until_ms"].as_u64() > loan["until_ms"].as_u64());
    assert_eq!(session.ok(&["tab", "return"])["returned"], "in_place");

    // The other twin, from the keyboard.
    let id = person.id_of(&rival, &second);
    let asking = ask_for(&rival, &id, &[]);
    person.await_buttons(&person.screen.window(LOAN));
    person.screen.xdotool(&["key", "Tab", "Tab", "Tab", "Tab", "Return"]);
    until("Allow to take the key", || !person.has_question());
    assert_eq!(asking.finish().ok()["moved"], true);
    assert_eq!(title_read_by(&rival, &id), person.title(&second));
}
