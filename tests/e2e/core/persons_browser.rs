//! The person's browser stays as it was.

use serde_json::json;

use crate::consent::person::Person;
use crate::support::{Browser, Desk, until};

on_both_browsers!(
    their_dialogs_and_downloads_behave_as_usual,
    attaching_beside_sleeping_tabs_disturbs_none,
    #[ignore = "long tier"]
    attaching_beside_a_hundred_tabs_disturbs_none
);

fn their_dialogs_and_downloads_behave_as_usual(browser: Browser) {
    let desk = Desk::private(browser);
    let session = desk.session();
    session.navigate(&desk.server.url("core/form.html"));
    desk.assert_person_has_focus();

    desk.screen.press("F8");
    desk.server.await_report("alert opens");
    // The agent works on, and its commands give an automatic dismissal every chance to happen.
    session.ok(&["tab", "create", &desk.server.other_origin_url("core/form.html")]);
    session.ok(&["fill", "#who", "--value", "Ada"]);
    session.ok(&["click", "button"]);
    assert_eq!(desk.server.await_report("sent Ada"), ["sent Ada"]);
    desk.assert_person_has_focus();
    until("the person to close the alert", || {
        desk.screen.press("Return");
        desk.server.take_reports().contains(&"alert closed".to_owned())
    });

    until("the download to begin", || {
        desk.screen.press("F9");
        std::thread::sleep(std::time::Duration::from_millis(500));
        std::fs::read_dir(desk.path("Downloads")).unwrap().next().is_some()
    });
    let served = include_bytes!("../../../fixtures/cases/report.js");
    let downloaded = || std::fs::read_dir(desk.path("Downloads")).unwrap().flat_map(|file| std::fs::read(file?.path()));
    until("the file to be in their Downloads", || downloaded().any(|contents| contents == served));
}

fn attaching_beside_sleeping_tabs_disturbs_none(browser: Browser) {
    attach_beside(browser, 1);
}

fn attaching_beside_a_hundred_tabs_disturbs_none(browser: Browser) {
    attach_beside(browser, 10);
}

/// Each batch is ten tabs.
fn attach_beside(browser: Browser, batches: usize) {
    let person = Person::shared(browser);
    person.run(&["daemon", "stop"]).ok();
    let page = |number: usize| person.server.url(&format!("whoami?{number}"));
    let create = |number| json!([{"windowId": person.window, "url": page(number), "active": false}]);
    let query = |filter| person.hands.call("tabs.query", json!([filter])).as_array().unwrap().clone();
    // Most are put to sleep as they load, as in a browser that has been open for weeks.
    for batch in 0..batches {
        let tabs: Vec<_> = (0..10).map(|index| person.hands.call("tabs.create", create(batch * 10 + index))).collect();
        until("the tabs to load", || {
            query(json!({"title": "person=*", "status": "complete", "discarded": false})).len() == 10 + batch
        });
        tabs[1..].iter().for_each(|tab| drop(person.hands.call("tabs.discard", json!([tab["id"]]))));
        until("the tabs to sleep", || query(json!({"discarded": true})).len() == 9 * (batch + 1));
    }
    person.server.take_requests();

    let session = person.session();
    session.navigate(&person.server.url("core/form.html"));
    assert_eq!(session.ok(&["tab", "list", "--scope", "user"])["tabs"].as_array().unwrap().len(), 10 * batches + 1);
    if browser == Browser::Chrome {
        let mut attached = person.cdp().pages();
        attached.retain(|page| page["attached"] == true);
        assert_eq!(Vec::from_iter(attached.iter().map(|page| &page["title"])), ["Form"]);
    }
    drop(session);
    person.run(&["daemon", "stop"]).ok();

    assert_eq!(query(json!({"discarded": true})).len(), 9 * batches);
    assert_eq!(query(json!({})).len(), 10 * batches + 1);
    assert!(!person.server.take_requests().iter().any(|request| request.contains("whoami")));
    person.assert_person_has_focus();
}

on_both_browsers!(a_session_starts_while_another_application_has_the_focus);

fn a_session_starts_while_another_application_has_the_focus(browser: Browser) {
    let desk = Desk::shared(browser);
    // Firefox takes the focus as the daemon connects.
    drop(desk.session());
    desk.screen.in_other_application(|window| {
        let session = desk.session();
        session.navigate(&desk.server.url("core/form.html"));
        session.ok(&["fill", "#who", "--value", "Ada"]);
        session.ok(&["click", "button"]);
        desk.server.await_report("sent Ada");
        assert_eq!(desk.screen.active_window().as_deref(), Some(window));
    });
}
