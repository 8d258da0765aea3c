//! `start-firefox`, and the refusal of a Firefox whose protections are off.

use crate::support::{Browser, Desk, Setup, signal, until};

/// The process group of a Firefox that `start-firefox` has started.
struct Group(String);

impl Drop for Group {
    fn drop(&mut self) {
        signal("KILL", format!("-{}", self.0));
    }
}

#[test]
fn a_firefox_with_its_protections_off_is_refused_until_it_is_started_safely() {
    let preferences = r#"user_pref("remote.prefs.recommended", true);"#.into();
    let desk = Desk::with(Browser::Firefox, Setup { preferences, ..Setup::default() });
    let saved = || std::fs::read_to_string(desk.profile().join("prefs.js")).unwrap_or_default();
    for words in [&["session", "start"][..], &["doctor"], &["start-firefox"]] {
        let refusal = desk.run(words).fails("protections_off", 1);
        assert!(refusal["message"].to_string().contains("Safe Browsing"), "{refusal}");
    }
    assert_eq!(desk.screen.windows().len(), 1);

    // A crash leaves the lowered values in the profile.
    until("Firefox to save its preferences", || saved().contains("app.update.disabledForTesting"));
    desk.end_browser("KILL");
    let started = desk.run(&["start-firefox"]).ok();
    let lock = std::fs::read_link(desk.profile().join("lock")).unwrap();
    let _firefox = Group(lock.to_str().unwrap().rsplit('+').next().unwrap().to_owned());
    assert!(started["reset_preferences"].to_string().contains("app.update.disabledForTesting"));
    assert_eq!(desk.run(&["start-firefox"]).ok()["was_running"], true);

    let session = desk.session();
    session.navigate(&desk.server.url("core/form.html"));
    // Firefox's popup blocker is one of the protections.
    assert_eq!(session.ok(&["evaluate", "window.open('/whoami') === null"])["value"], true);
    assert!(!saved().contains("dom.disable_open_during_load") && !saved().contains("app.update.disabledForTesting"));
    desk.run(&["doctor"]).ok();
}
