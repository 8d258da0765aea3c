//! Each answer does what it says, and those that are remembered outlast the daemon and the browser.

use super::*;

on_both_browsers!(answers_for_one_session, answers_for_every_session);

fn answers_for_one_session(browser: Browser) {
    let customer = Customer::at(browser);
    let [bank, mail, shop, chat] = ["bank.test", "mail.test", "shop.test", "chat.test"].map(|site| {
        customer.sign_in_to(site);
        customer.url(site, "account")
    });
    let started = customer.decide(customer.spawn(&["session", "start", "--site", "bank.test", "--site", &chat]), YES);
    let session = customer.adopt(&started.ok());
    for url in [&chat, &bank] {
        assert_eq!(session.navigate(url)["title"], "Balance of Ada");
    }
    session.ok(&["click", "button"]);
    customer.server.await_report("paid");

    // After the session's Pause and its tab's Take back come its sites.
    use_popup(&customer, PAUSE + 2, || await_refusal(&session, &["snapshot"], "site_not_lent"));
    customer.take_signed_in();
    session.run(&["reload"]).fails("site_not_lent", 1);

    customer.decide(session.spawn(&["navigate", &mail]), LOOK_ONLY).ok();
    // A routed page could act where the person allows only looking.
    session.ok(&["route", "/account", "--body", "<title>Routed</title>", "--content-type", "text/html"]);
    assert_eq!(session.ok(&["reload"])["title"], "Balance of Ada");
    session.ok(&["route", "--off"]);
    assert!(session.text(&["snapshot"]).contains("Balance of Ada"));
    for words in [&["click", "button"][..], &["press", "Enter"], &["evaluate", "report('paid')"]] {
        assert_eq!(session.run(words).fails("read_only", 1)["effect_state"], "none");
    }
    let form = format!(r#"<form method="post" action="{mail}?post"><button>Send</button></form>"#);
    session.navigate(&customer.server.page("post", Page::html(&form)));
    customer.take_signed_in();
    assert_eq!(session.ok(&["click", "button"])["blocked"], "the person lent mail.test only to be looked at");

    customer.decide(session.spawn(&["navigate", &shop]), ASK_EACH_TIME).ok();
    let refused = session.spawn(&["click", "button"]);
    customer.answer("Allow this action", NO);
    assert_eq!(refused.finish().fails("consent_denied", 1)["effect_state"], "none");
    assert_eq!(customer.server.take_reports(), [""; 0]);
    let allowed = session.spawn(&["click", "button"]);
    customer.answer("Allow this action", YES);
    allowed.finish().ok();
    customer.server.await_report("paid");
    let held =
        json!({"bank.test": "not_lent", "chat.test": "lent", "mail.test": "look_only", "shop.test": "ask_each_action"});
    assert_eq!(sites_of(&session), held);

    // None of that holds for another session.
    customer.take_signed_in();
    let other = customer.session();
    let without = customer.decide(other.spawn(&["navigate", &chat]), WITHOUT_SIGN_IN).ok();
    assert_eq!(without["title"], "Stranger");
    assert_eq!(other.navigate(&chat)["title"], "Stranger");
    other
        .run(&["navigate", &customer.server.page("detour", Page::redirect(&chat)), "--tab-id", &other.first_tab])
        .fails("sign_in_withheld", 1);
    customer.assert_no_cookie_was_sent();
}

fn answers_for_every_session(browser: Browser) {
    let mut customer = Customer::at(browser);
    let [bank, mail, shop, chat] = ["bank.test", "mail.test", "shop.test", "chat.test"].map(|site| {
        customer.sign_in_to(site);
        customer.url(site, "account")
    });
    let assert_remembered = |customer: &Customer| {
        let session = customer.session();
        for url in [&mail, &shop] {
            assert_eq!(session.run(&["navigate", url]).fails("origin_denied", 1)["effect_state"], "none");
            session.run(&["site", "borrow", url, "--reason", "Please"]).fails("consent_denied", 1);
        }
        customer.assert_no_cookie_was_sent();
        assert_eq!(session.navigate(&bank)["title"], "Balance of Ada");
        assert_eq!(customer.take_signed_in(), ["bank.test?"]);
    };
    {
        let session = customer.session();
        customer.decide(session.spawn(&["navigate", &mail]), NEVER).fails("consent_denied", 1);
        customer.lend_site(&session, "shop.test", NO).fails("consent_denied", 1);
        customer.lend_site(&session, "bank.test", ALWAYS).ok();
    }
    assert_remembered(&customer);
    customer.run(&["daemon", "stop"]).ok();
    assert_remembered(&customer);
    customer.desk.restart_browser();
    customer.run(&["daemon", "stop"]).ok();
    customer.reinstall_hands();
    // A browser that is ended by a signal may not have saved its latest cookies.
    ["bank.test", "chat.test"].into_iter().for_each(|site| customer.sign_in_to(site));
    assert_remembered(&customer);

    // The settings change an answer, also for a session that is running.
    let session = customer.session();
    session.navigate(&bank);
    open_settings(&customer);
    customer.screen.xdotool(&["type", "\t\t\t\t\tL"]);
    await_setting(&customer, "sign_ins", json!({"bank.test": "look", "mail.test": "never"}));
    session.run(&["click", "button"]).fails("read_only", 1);
    // Past both answers, to Lift.
    customer.screen.xdotool(&["type", "\t\t\t\t "]);
    await_setting(&customer, "denied_until", json!({}));
    customer.screen.press("ctrl+w");

    // Requests that get no yes pause all questions, whichever sessions make them.
    customer.take_signed_in();
    for _ in 0..4 {
        let pest = customer.session();
        let asking = pest.spawn(&["site", "borrow", "chat.test", "--reason", "Please"]);
        customer.screen.window(SIGN_IN);
        drop(pest);
        asking.finish();
        until("the question to be withdrawn", || !customer.has_question());
    }
    session.run(&["navigate", &chat]).fails("too_many_questions", 1);
    use_popup(&customer, LIFT, || await_setting(&customer, "muted_until_ms", json!(0)));
    customer.decide(session.spawn(&["navigate", &chat]), YES).ok();
}

/// The wait is the daemon's, and the same in either browser.
#[test]
#[ignore = "long tier"]
fn a_navigation_that_waits_long_answers_pending() {
    let customer = Customer::at(Browser::Chrome);
    customer.sign_in_to("bank.test");
    let link = format!(r#"<a href="{}">Bank</a>"#, customer.url("bank.test", "account"));
    let session = customer.session();
    session.navigate(&customer.server.page("link", Page::html(&link)));
    let pending = session.run(&["click", "a"]).fails("pending", 4);
    let receipt = session.spawn(&["receipt", pending["op_id"].as_str().unwrap(), "--wait"]);
    assert_eq!(customer.decide(receipt, YES).ok()["title"], "Balance of Ada");
}
