//! Agent Windows, and whose tab is whose.

use serde_json::json;

use crate::support::{Browser, Desk, Page, eventually};

on_both_browsers!(the_agent_window_shares_the_sign_in_and_not_the_focus, sessions_reach_only_their_own_tabs);

fn the_agent_window_shares_the_sign_in_and_not_the_focus(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    desk.screen.window(&format!("Agent Window {}", session.prefix()));
    desk.assert_person_has_focus();

    assert_eq!(session.navigate(&desk.server.url("whoami"))["effect_state"], "committed");
    desk.screen.window("person=ada-lovelace");
    session.ok(&["tab", "create", &desk.server.page("second", Page::html("<title>Second</title>"))]);
    let tabs = session.ok(&["tab", "list"])["tabs"].take();
    assert_eq!([&tabs[0]["title"], &tabs[1]["title"]], ["person=ada-lovelace", "Second"]);
    desk.assert_person_has_focus();

    assert_eq!(desk.run(&["session", "stop", &session.id]).ok()["stopped"][0]["closed_tabs"], 2);
    desk.screen.await_window_count(1);
    desk.screen.window("The person's page");
    session.run(&["tab", "list"]).fails("session_ended", 1);
}

fn sessions_reach_only_their_own_tabs(browser: Browser) {
    let desk = Desk::shared(browser);
    let (first, second) = (desk.session(), desk.session());
    let url = desk.server.page("intruded", Page::html("<script>report('intruded')</script>"));
    for words in [&["navigate", &url][..], &["tab", "select"], &["tab", "close"]] {
        let refusal = second.run(&[words, &["--tab-id", &first.first_tab]].concat()).fails("tab_not_owned", 1);
        assert_eq!(refusal["effect_state"], "none");
    }
    second.run(&["tab", "select", "4000000"]).fails("no_such_tab", 1);
    assert_eq!(desk.server.take_reports(), [""; 0]);

    let listed = desk.run(&["session", "list"]);
    assert!(listed.stdout.contains(first.prefix()) && !listed.stdout.contains(&first.id));
    desk.run(&["tab", "list", "-s", first.prefix()]).fails("unknown_session", 1);
    desk.run(&["session", "stop", first.prefix()]).ok();
    desk.screen.await_window_count(2);

    let extra = second.ok(&["tab", "create"])["tab_id"].take();
    assert_eq!(second.ok(&["tab", "close"])["tab_id"], extra);
    second.run(&["tab", "close"]).fails("last_tab", 1);
    let tabs = eventually("one tab", || {
        second.ok(&["tab", "list"])["tabs"].as_array().cloned().filter(|tabs| tabs.len() == 1)
    });
    assert_eq!((tabs[0]["tab_id"].to_string(), &tabs[0]["current"]), (second.first_tab.clone(), &json!(true)));
}
