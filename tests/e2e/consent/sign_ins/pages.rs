//! What needs a loan and what does not: frames, resources, stored data, lent tabs and their titles.

use super::*;

on_both_browsers!(only_what_the_profile_holds_needs_a_loan, a_lent_tab_includes_its_site);

/// The first ref on the snapshot's line with this text.
#[track_caller]
fn ref_of(snapshot: &str, text: &str) -> String {
    let line = snapshot.lines().find(|line| line.contains(text)).unwrap_or_else(|| panic!("no {text} in {snapshot}"));
    line.split_whitespace().find(|word| word.starts_with("@e")).unwrap().to_owned()
}

fn only_what_the_profile_holds_needs_a_loan(browser: Browser) {
    let customer = Customer::at(browser);
    customer.sign_in_to("bank.test");
    customer.server.page("store", Page::html("<script>localStorage.token = 'a'; report('stored')</script>"));
    customer.visit(&customer.url("notes.test", "store"), "stored");
    let session = customer.session();

    // What the session's own visit stores raises no question, nor does a page that it embeds or a favicon.
    session.navigate(&customer.url("shop.test", "enter?shop.test"));
    session.navigate(&customer.url("shop.test", "store"));
    assert_eq!(session.navigate(&customer.url("shop.test", "account"))["title"], "Balance of Ada");
    assert_eq!(session.ok(&["site", "borrow", "shop.test", "--reason", "To shop"])["state"], "no_loan_needed");
    customer.take_signed_in();
    let signed_out =
        session.ok(&["tab", "create", &customer.url("bank.test", "account"), "--signed-out", "--no-active"]);
    assert_eq!(title_read_by(&session, &signed_out["tab_id"].to_string()), "Stranger");

    let (account, plain) = (customer.url("www.bank.test", "account"), customer.url("maps.test", "core/form.html"));
    let embeds = format!(
        r#"<iframe src="{account}?frame"></iframe><iframe src="{plain}"></iframe><img src="{account}?image">
        <img src="/icons/favicon.ico"><script>
        new WebSocket('{account}?socket'.replace('http', 'ws')).onclose = () => report('closed');
        fetch('{account}?fetch', {{credentials: 'include', mode: 'no-cors'}}).finally(() => report('fetched'));
        fetch('{account}?anonymous', {{credentials: 'omit', mode: 'no-cors'}}).then(() => report('anonymous'));
        </script>"#
    );
    customer.server.page("embeds", Page::html(&embeds));
    customer.server.take_reports();
    let told = session.text(&["navigate", &customer.url("news.test", "embeds")]);
    assert!(told.contains("blocked for want of a loan: bank.test") && !told.contains("still loading"), "{told}");
    let mut reports = Vec::new();
    until("the page's three requests to end", || {
        reports.extend(customer.server.take_reports());
        reports.len() == 3
    });
    let snapshot = session.text(&["snapshot"]);
    assert!(snapshot.contains("Send") && !snapshot.contains("Pay"), "{snapshot}");
    assert!(!customer.has_question());
    assert_eq!(sites_of(&session), json!({"bank.test": "not_lent"}));

    assert_eq!(customer.lend_site(&session, "www.bank.test", YES).ok()["state"], "lent");
    session.ok(&["reload"]);
    let mut sent = Vec::new();
    until("all that the page embeds to come signed in", || {
        sent.extend(customer.take_signed_in());
        ["frame", "image", "socket", "fetch"].iter().all(|query| sent.contains(&format!("www.bank.test?{query}")))
    });
    let pay = ref_of(&session.text(&["snapshot"]), "Pay");
    session.ok(&["click", &pay]);
    customer.server.await_report("paid");
    let picture = || std::fs::read(session.ok(&["screenshot"])["path"].as_str().unwrap()).unwrap();
    let with_frame = picture();

    // A ref that was taken while the site was lent neither reads nor acts.
    session.ok(&["site", "return", "bank.test"]);
    for words in [&["click", &pay][..], &["get-html", &pay], &["read", &pay], &["snapshot", &pay], &["focus", &pay]] {
        session.run(words).fails("site_not_lent", 1);
    }
    assert!(!session.text(&["snapshot"]).contains("Ada") && picture() != with_frame);
    session.ok(&["wait", "--text", "Send"]);
    session.run(&["site", "return", "bank.test"]).fails("site_not_lent", 1);
    assert!(!customer.server.take_reports().contains(&"paid".to_owned()));

    // Stored data counts like a cookie. Firefox writes it to disk a few seconds late.
    let folder = customer.profile().join(format!("storage/default/http+++notes.test+{}", customer.server.port));
    until("the data to be stored", || browser == Browser::Chrome || folder.exists());
    let notes = session.spawn(&["navigate", &customer.url("notes.test", "account")]);
    customer.decide(notes, NO).fails("consent_denied", 1);
    assert!(!customer.server.take_requests().contains(&"notes.test/account".to_owned()));
}

fn a_lent_tab_includes_its_site(browser: Browser) {
    const PICK: &str = "Pick a tab";
    let customer = Customer::at(browser);
    for site in ["bank.test", "mail.test"] {
        customer.sign_in_to(site);
        customer.hands.call("tabs.create", json!([{"url": customer.url(site, "account"), "active": false}]));
        customer.await_signed_in(&format!("{site}?"));
    }
    let session = customer.session();
    let titles = || {
        let tabs = session.ok(&["tab", "list", "--scope", "user"])["tabs"].take();
        Value::from_iter(tabs.as_array().unwrap().iter().map(|tab| tab["title"].clone()))
    };
    assert_eq!(titles(), json!(["", "", ""]));
    customer.lend_site(&session, "mail.test", YES).ok();
    assert_eq!(titles(), json!(["", "", "Balance of Ada"]));

    ask_for(&session, "shop.test", &[]).finish().fails("no_such_tab", 1);
    let asking = ask_for(&session, "bank.test", &[]);
    customer.answer(PICK, YES);
    assert_eq!(asking.finish().ok()["url"], customer.url("bank.test", "account"));
    assert_eq!(session.navigate(&customer.url("www.bank.test", "account?next"))["title"], "Balance of Ada");
    customer.await_signed_in("www.bank.test?next");

    // The session's other tabs do not have it.
    let own = session.spawn(&["navigate", &customer.url("bank.test", "account"), "--tab-id", &session.first_tab]);
    customer.decide(own, LOOK_ONLY).ok();

    // Giving the tab back does not let go of a request that waits for an answer.
    customer.sign_in_to("shop.test");
    let later = format!("void setTimeout(() => location = '{}', 1000)", customer.url("shop.test", "account"));
    customer.take_signed_in();
    session.ok(&["evaluate", &later]);
    customer.screen.window(SIGN_IN);
    session.run(&["snapshot"]).fails("consent_pending", 1);
    session.ok(&["tab", "return"]);
    customer.answer(SIGN_IN, WITHOUT_SIGN_IN);
    customer.assert_no_cookie_was_sent();

    // With no tab named, Allow waits for a pick: here from the keyboard.
    let asking = session.spawn(&["tab", "borrow", "--reason", "To read what you have open"]);
    let question = customer.screen.window(PICK);
    customer.screen.activate(&question);
    until("a pick to be allowed", || {
        customer.screen.xdotool(&["key", "Tab", "Up", "sleep", "1"]);
        customer.click(&question, YES);
        customer.screen.xdotool(&["sleep", "1"]);
        !customer.has_question()
    });
    assert_eq!(asking.finish().ok()["current"], true);
    assert_eq!(session.ok(&["tab", "list"])["tabs"][1]["borrowed"], true);
}
