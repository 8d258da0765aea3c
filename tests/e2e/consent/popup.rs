//! The popup's controls, and settings that outlast the browser and the extension.

use serde_json::json;

use super::person::*;
use crate::support::{Browser, Desk, Page};

on_both_browsers!(the_person_pauses_and_stops_agents, restrictions_outlast_the_browser_and_the_extension);

fn the_person_pauses_and_stops_agents(browser: Browser) {
    let person = Person::shared(browser);
    let tab = person.open("lent");
    let strip = person.strip();
    let session = person.session();

    use_popup(&person, PAUSE, || await_refusal(&session, &["cooperate", "sync"], "session_paused"));
    assert_eq!(session.run(&["tab", "create"]).fails("session_paused", 1)["effect_state"], "none");
    session.run(&["cooperate", "wait", "--timeout", "200ms"]).fails("timeout", 4);
    let waiting = session.spawn(&["cooperate", "wait"]);
    use_popup(&person, PAUSE, || waiting.finish().ok());

    person.lend(&session, &tab, &[]);
    let other = person.session();
    let never = person.server.route("never", |_| {
        std::thread::park();
        Page::html("")
    });
    let hanging = other.spawn(&["navigate", &never, "--timeout", "10m"]);
    crate::support::until("the navigation to begin", || {
        person.server.take_requests().iter().any(|url| url.ends_with("/never"))
    });
    use_popup(&person, STOP_ALL, || assert_eq!(hanging.finish().json["code"], "stopped_by_person"));
    person.await_strip(&strip);
    person.screen.await_window_count(1);
    session.run(&["tab", "list"]).fails("stopped_by_person", 1);
    person.run(&["session", "start"]).fails("stopped_by_person", 1);

    use_popup(&person, STOP_ALL, || await_setting(&person, "stopped", json!(false)));
    person.session();
}

fn restrictions_outlast_the_browser_and_the_extension(browser: Browser) {
    let mut desk = Desk::private(browser);
    let help_outcome =
        |desk: &Desk| desk.session().run(&["request-help", "--prompt", "Sign in"]).json["outcome"].take();
    set_policies(&desk);
    use_popup(&desk, ALLOW_HELP, || await_setting(&desk, "allow_help", json!(false)));

    // The extension is the authority: an edit of the daemon's copy does not last.
    desk.restart_browser();
    let folder = extension_folder(&desk);
    desk.write(folder.join("settings.json"), r#"{"version": 1, "confirm_borrows": false}"#);
    assert_eq!(help_outcome(&desk), "disabled");
    await_setting(&desk, "confirm_borrows", json!(true));

    // With a file in its folder's place, the extension cannot be installed.
    desk.restart_browser();
    std::fs::remove_dir_all(folder.join("unpacked")).unwrap();
    desk.write(folder.join("unpacked"), "");
    assert_eq!(help_outcome(&desk), "disabled");
    let session = desk.session();
    session.navigate(&desk.server.url("whoami"));
    desk.screen.window("person=ada-lovelace");
    session.run(&["navigate", &desk.server.other_origin_url("whoami")]).fails("site_not_allowed", 1);
    session.run(&["tab", "list", "--scope", "user"]).fails("cannot_ask", 1);
    session.navigate(&desk.server.url_on("bank.test", "sign-in"));
    desk.session().run(&["navigate", &desk.server.url_on("bank.test", "whoami")]).fails("cannot_ask", 1);
    assert_eq!(ask_for(&session, "4000", &[]).finish().fails("cannot_ask", 1)["effect_state"], "none");
}

/// On the options page, from the keyboard, while a session runs.
fn set_policies(desk: &Desk) {
    let session = desk.session();
    open_settings(desk);
    desk.screen.xdotool(&["type", "\thttp://LocalHost.:80/path"]);
    await_setting(desk, "denied_domains", json!(["localhost"]));
    session.run(&["navigate", &desk.server.other_origin_url("whoami")]).fails("site_not_allowed", 1);

    desk.screen.xdotool(&["type", "\t\t\t\t\t\t "]);
    await_setting(desk, "show_titles", json!(true));
    let listed = session.ok(&["tab", "list", "--scope", "user"])["tabs"].take();
    assert_eq!(json!([listed[0]["title"], listed[1]]), json!(["The person's page", null]));
    desk.screen.press("ctrl+w");
}

/// Only Chrome lets a second client write the extension's storage. The code that reads it is the same in Firefox.
#[test]
fn the_extensions_settings_of_version_1_open_whole() {
    let desk = Desk::private(Browser::Chrome);
    drop(desk.session());
    let mut stored = json!({
        "version": 1, "confirm_borrows": false, "allow_help": false, "show_titles": true, "stopped": false,
        "allowed_domains": ["a.example"], "denied_domains": ["b.example"], "ask_before_new_site": true,
        "disabled_verbs": ["evaluate"], "allow_file_urls": true, "upload_folders": ["/out"], "allow_launch": false,
        "audit": true, "activity": true,
    });
    desk.cdp().in_extension(&format!("chrome.storage.local.clear().then(() => chrome.storage.local.set({stored}))"));
    desk.run(&["daemon", "stop"]).ok();
    std::fs::remove_file(extension_folder(&desk).join("settings.json")).unwrap();

    drop(desk.session());
    (stored["version"], stored["show_titles"], stored["ask_before_sign_in"]) = (json!(2), json!(false), json!(true));
    stored.as_object().unwrap().iter().for_each(|(name, value)| await_setting(&desk, name, value.clone()));
}
