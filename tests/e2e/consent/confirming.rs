//! `--confirm`: an answer that the agent cannot give itself.

use std::sync::{Arc, Mutex};

use super::person::*;
use crate::support::{Browser, Page, Running, Session, until};

on_both_browsers!(an_action_waits_for_the_persons_allow, an_allow_holds_only_for_what_was_shown);

const QUESTION: &str = "Allow this action";

fn confirmed(session: &Session, words: &[&str]) -> Running {
    session.spawn(&[words, &["--confirm", "Pay 42.50 to Acme"]].concat())
}

/// Returns where to put what the page is to do next.
fn open_checkout(person: &Person, session: &Session) -> Arc<Mutex<String>> {
    let orders = Arc::new(Mutex::new(String::new()));
    let next = orders.clone();
    person
        .server
        .route("checkout-orders", move |_| Page::new("text/plain", std::mem::take(&mut *next.lock().unwrap())));
    session.navigate(&person.server.url("consent/checkout.html"));
    orders
}

fn an_action_waits_for_the_persons_allow(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.session();
    open_checkout(&person, &session);
    session.run(&["click", "#pay", "--confirm", " "]).fails("invalid_argument", 1);

    let paying = confirmed(&session, &["click", "#pay"]);
    let window = person.screen.window(QUESTION);
    let count = |matches: fn(u32) -> bool| {
        person.screen.pixels(&window).concat().into_iter().filter(|pixel| matches(*pixel)).count()
    };
    until("the picture to show the target", || {
        count(|pixel| matches!(pixel.to_be_bytes(), [_, 200..=255, 0..60, 40..120])) > 50
    });
    assert_eq!(
        count(|pixel| matches!(pixel.to_be_bytes(), [_, 0..100, 200..=255, 0..100])),
        0,
        "the security code shows"
    );
    person.answer(QUESTION, NO);
    assert_eq!(paying.finish().fails("consent_denied", 1)["effect_state"], "none");

    let script = confirmed(&session, &["evaluate", "report('ran')"]);
    // By keyboard alone.
    person.await_buttons(&person.screen.window(QUESTION));
    person.screen.xdotool(&["key", "Tab", "space"]);
    until("Deny to take the key", || !person.has_question());
    assert_eq!(script.finish().fails("consent_denied", 1)["effect_state"], "none");
    assert_eq!(person.server.take_reports(), [""; 0]);

    // Each is one question, however many steps it has.
    let allow = |words: &[&str]| {
        let running = confirmed(&session, words);
        person.answer(QUESTION, YES);
        running.finish().ok()
    };
    allow(&["drag", "#parcel", "#van"]);
    person.server.await_report("loaded");
    session.ok(&["click", "#empty"]);
    allow(&["dialog", "accept"]);
    person.server.await_report("emptied");
    allow(&["fill", "#payee", "--value", "Acme Ltd"]);
    allow(&["press", "Enter"]);
    person.server.await_report("paid 42.50 to Acme Ltd");
    assert!(allow(&["navigate", &person.page("receipt")])["title"].as_str().unwrap().starts_with("receipt"));
}

fn an_allow_holds_only_for_what_was_shown(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.session();
    let pay_while_the_page = |deed: &str| {
        let orders = open_checkout(&person, &session);
        let paying = confirmed(&session, &["click", "#pay"]);
        person.screen.window(QUESTION);
        *orders.lock().unwrap() = deed.to_owned();
        person.server.await_report(&format!("did {deed}"));
        person.answer(QUESTION, YES);
        paying.finish()
    };
    for deed in ["raise", "rename", "divert", "moveOn"] {
        let refusal = pay_while_the_page(deed).fails("target_changed", 1);
        assert_eq!(refusal["effect_state"], "none", "{deed}");
        assert!(!refusal.to_string().contains("888"), "the security code is in {refusal}");
    }
    assert_eq!(person.server.take_reports(), [""; 0]);

    // Neither its countdown nor a new node for the same button makes it another deal.
    pay_while_the_page("redraw").ok();
    person.server.await_report("paid 42.50 to Acme");
}
