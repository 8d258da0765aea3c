//! `request-help`.

use serde_json::json;

use super::person::*;
use crate::support::{Browser, Running, Session, until};

on_both_browsers!(a_request_for_help_has_five_outcomes, the_person_helps_in_a_signed_out_tab);

fn ask(session: &Session, flags: &[&str]) -> Running {
    session.spawn(&[&["request-help", "--prompt", "Please write the notes", "--target", "#save"], flags].concat())
}

fn a_request_for_help_has_five_outcomes(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.session();
    session.navigate(&person.page("form"));
    let is_up = || {
        person.server.await_report("outlined");
        person.screen.window(HELP)
    };
    let ends_as = |asking: Running, outcome: &str| {
        let reply = match outcome {
            "continued" | "completed" => asking.finish().ok(),
            _ => asking.finish().fails(&format!("help_{outcome}"), if outcome == "timed_out" { 4 } else { 1 }),
        };
        assert_eq!(reply["outcome"], outcome);
        until("the request to leave the screen", || !person.has_question());
        reply
    };

    ask(&session, &["--target", "#none"]).finish().fails("target_not_found", 1);
    ask(&session, &["--completion-criteria", r#"{"any": [{"selector_exists": "a["}]}"#])
        .finish()
        .fails("invalid_selector", 1);
    ask(&session, &["--completion-criteria", r#"{"any": []}"#]).finish().fails("invalid_argument", 1);

    let asking = ask(&session, &[]);
    let question = is_up();
    person.click_into_field("form");
    person.screen.xdotool(&["type", "42"]);
    person.server.await_report("typed 42");
    session.run(&["cooperate", "sync"]).fails("person_has_control", 1);
    let listed = session.ok(&["tab", "list"])["tabs"][0].take();
    assert_eq!([&listed["title"], &listed["url"]], ["", ""]);
    person.await_buttons(&question);
    person.click(&question, NOTE);
    person.screen.xdotool(&["type", "All done"]);
    person.answer(HELP, YES);
    assert_eq!(ends_as(asking, "continued")["note"], "All done");
    person.server.await_report("plain");
    session.ok(&["cooperate", "sync"]);

    let asking = ask(&session, &[]);
    is_up();
    person.answer(HELP, NO);
    assert_eq!(ends_as(asking, "cancelled")["note"], json!(null));
    person.server.await_report("plain");

    // It lasts through navigations, and outlines its target in each page.
    let asking =
        ask(&session, &["--completion-criteria", r#"{"all": [{"url_contains": "=last", "text_exists": "Save"}]}"#]);
    is_up();
    let tab = person.tab_titled("form")["id"].take();
    person.hands.call("tabs.update", json!([tab, {"url": person.page("between")}]));
    is_up();
    person.hands.call("tabs.update", json!([tab, {"url": person.page("last")}]));
    ends_as(asking, "completed");

    ends_as(ask(&session, &["--timeout", "1s"]), "timed_out");

    session.navigate(&person.page("again"));
    person.server.take_reports();
    let asking = ask(&session, &[]);
    is_up();
    let disabled = use_popup(&person, ALLOW_HELP, || ends_as(asking, "disabled"));
    assert!(disabled["message"].as_str().unwrap().contains("no one confirmed anything"));
    person.server.await_report("plain");
    ends_as(ask(&session, &[]), "disabled");

    use_popup(&person, ALLOW_HELP, || await_setting(&person, "allow_help", json!(true)));
    let asking = ask(&session, &[]);
    is_up();
    // A tab that they have worked in outlives the daemon.
    person.click_into_field("again");
    person.screen.xdotool(&["type", "7"]);
    person.server.await_report("typed 7");
    person.kill_daemon();
    assert_ne!(asking.finish().status, 0);
    person.server.await_report("plain");
    until("the request to leave the screen", || !person.has_question());
}

fn the_person_helps_in_a_signed_out_tab(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.adopt(&person.run(&["session", "start", "--signed-out"]).ok());
    session.navigate(&person.page("captcha"));
    let asking = ask(&session, &[]);
    let question = person.screen.window(HELP);
    person.click_into_field("captcha");
    person.screen.xdotool(&["type", "42"]);
    person.server.await_report("typed 42");
    person.screen.activate(&question);
    person.answer(HELP, YES);
    assert_eq!(asking.finish().ok()["outcome"], "continued");

    session.ok(&["cooperate", "sync"]);
    let saving = session.spawn(&["click", "#save", "--confirm", "Send the answer"]);
    person.answer("Allow this action", YES);
    saving.finish().ok();
    person.server.await_report("saved");
}
