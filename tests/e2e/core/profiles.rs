//! One Chrome with two profiles open.

use serde_json::json;

use crate::support::{Browser, Desk, Page, Session, Setup, until};

const HOME: &str = "person=ada-lovelace";
const WORK: &str = "person=at-work";

/// Opens the profile `Work`, signed in as someone else, and returns its window.
fn open_work_profile(desk: &Desk) -> String {
    let page = Page::html("<title>At work</title>").header("Set-Cookie", WORK);
    let mut command = desk.browser.command(desk, &Setup::default());
    desk.keep_running(command.args(["--profile-directory=Work", &desk.server.page("work", page)]));
    let window = desk.screen.window("At work");
    until("both profiles to be listed", || desk.run_plain(&["browsers"]).stdout.matches("  profile ").count() == 2);
    window
}

fn click_into(desk: &Desk, window: &str) {
    desk.screen.activate(window);
    desk.screen.click_at(window, 600, 600);
}

/// The cookies that the server gets from a new tab of the session.
fn cookies_of_new_tab(desk: &Desk, session: &Session) -> String {
    session.ok(&["tab", "create", &desk.server.url("whoami")]);
    session.ok(&["evaluate", "document.title"])["value"].as_str().unwrap().to_owned()
}

#[test]
fn a_session_keeps_to_the_profile_that_it_started_in() {
    let desk = Desk::private(Browser::Chrome);
    let started = desk.run(&["session", "start"]).ok();
    assert_eq!(started["chrome_profile"]["directory"], "Default");
    let at_home = desk.adopt(&started);
    let work_window = open_work_profile(&desk);

    click_into(&desk, &desk.person_window);
    let refusal = desk.run(&["session", "start"]).fails("ambiguous_profile", 1);
    assert_eq!(refusal["chrome_profiles"][1]["directory"], "Work");
    desk.run(&["session", "start", "--chrome-profile", "School"]).fails("no_such_profile", 1);
    desk.run(&["session", "start", "--chrome-profile", "Work"]).fails("profile_not_active", 1);
    assert_eq!(desk.screen.windows().len(), 3);

    click_into(&desk, &work_window);
    let name = refusal["chrome_profiles"][1]["name"].as_str().unwrap();
    let started = desk.run(&["session", "start", "--chrome-profile", name]).ok();
    assert_eq!(started["chrome_profile"], json!({"directory": "Work", "name": name}));
    let at_work = desk.adopt(&started);
    let later_at_home = desk.session_with(&["--chrome-profile", "Default"]);

    for window in [&work_window, &desk.person_window] {
        click_into(&desk, window);
        let cookies = [&at_home, &later_at_home, &at_work].map(|session| cookies_of_new_tab(&desk, session));
        assert_eq!(cookies, [HOME, HOME, WORK]);
        for session in [&at_home, &at_work] {
            session.navigate(&desk.server.page("file", Page::html(r#"<a href="/cases/report.js" download>Save</a>"#)));
            session.ok(&["download", "a", "--overwrite", "--timeout", "15s"]);
        }
        assert_eq!(desk.screen.active_window().as_ref(), Some(window));
    }
    // Each has one Agent Window, and may ask only for the tabs of its own profile.
    desk.screen.await_window_count(5);
    for session in [&at_home, &at_work] {
        assert_eq!(session.ok(&["tab", "list", "--scope", "user"])["tabs"].as_array().unwrap().len(), 1);
    }
    assert_eq!(desk.run_plain(&["browsers"]).stdout.matches(" connected ").count(), 1);

    // The connection was made in the first profile, and outlasts it.
    drop((at_home, later_at_home));
    click_into(&desk, &desk.person_window);
    desk.screen.press("ctrl+w");
    desk.screen.await_window_count(2);
    click_into(&desk, &work_window);
    assert_eq!(cookies_of_new_tab(&desk, &at_work), WORK);
    assert_eq!(cookies_of_new_tab(&desk, &desk.session()), WORK);
}

#[test]
fn a_profile_without_a_window_is_not_taken_for_open_though_it_was_used_last() {
    let desk = Desk::private(Browser::Chrome);
    drop(desk.session());
    let work_window = open_work_profile(&desk);
    // A closed window leaves Chrome in this state only now and then. A private one always does.
    let page = desk.server.page("private", Page::html("<title>In private</title>"));
    let mut command = desk.browser.command(&desk, &Setup::default());
    desk.keep_running(command.args(["--profile-directory=Default", "--incognito", &page]));
    let private_window = desk.screen.window("In private");
    click_into(&desk, &desk.person_window);
    desk.screen.press("ctrl+w");
    desk.screen.await_window_count(2);

    click_into(&desk, &private_window);
    let refusal = desk.run(&["session", "start"]).fails("profile_not_active", 1);
    assert!(refusal["message"].as_str().unwrap().contains("(Work)"), "{refusal}");
    click_into(&desk, &work_window);
    drop(desk.session_with(&["--chrome-profile", "Work"]));
    click_into(&desk, &private_window);
    assert_eq!(cookies_of_new_tab(&desk, &desk.session()), WORK);
}
