//! Each mistake gets its own code, a cause and the next step.

use std::net::TcpListener;

use crate::support::{Browser, Desk, ScratchHome};

#[test]
fn a_browser_that_cannot_be_reached_says_why() {
    let home = ScratchHome::default();
    let start = |flags: &[&str]| home.run(&[&["session", "start"], flags].concat());
    assert!(start(&[]).fails("no_browser", 2)["hint"].as_str().unwrap().contains("chrome://inspect"));
    assert!(
        start(&["--browser", "firefox"]).fails("no_browser", 2)["hint"].as_str().unwrap().contains("start-firefox")
    );
    start(&["--browser", "netscape"]).fails("no_browser", 2);
    start(&["--profile", "."]).fails("no_browser", 2);
    home.run(&["doctor"]).fails("no_browser", 2);

    let closed_port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    for port_file in [format!("{closed_port}\n/devtools/browser/a"), String::new(), "\u{feff}soon\r\n".into()] {
        home.write(".config/BraveSoftware/Brave-Browser/DevToolsActivePort", port_file);
        assert!(start(&[]).fails("stale_port_file", 2)["message"].as_str().unwrap().contains("Brave"));
    }
    home.write(".mozilla/firefox/a/WebDriverBiDiServer.json", r#"{"ws_host":"127.0.0.1","ws_po"#);
    start(&["--browser", "firefox"]).fails("stale_port_file", 2);
    assert_eq!(home.run(&["browsers"]).ok()["browsers"][0]["state"], "stale_port_file");
}

#[test]
fn a_closed_profile_is_never_taken_for_the_one_that_has_its_port_now() {
    let (home, other) = (ScratchHome::default(), TcpListener::bind("127.0.0.1:0").unwrap());
    other.set_nonblocking(true).unwrap();
    home.write(".config/chromium/Local State", "{}");
    home.write(
        ".config/chromium/DevToolsActivePort",
        format!("{}\n/devtools/browser/a", other.local_addr().unwrap().port()),
    );
    home.run(&["session", "start"]).fails("stale_port_file", 2);
    assert!(other.accept().is_err());
}

#[test]
fn a_faulty_command_is_refused_in_the_form_that_was_asked_for() {
    let home = ScratchHome::default();
    assert!(home.run(&["snapshto"]).fails("invalid_argument", 1)["hint"].as_str().unwrap().contains("snapshot"));
    for words in [&["navigate"][..], &["tab"], &["status", "--timeout", "soon"], &["status", "--tab-id", "1"]] {
        home.run(words).fails("invalid_argument", 1);
    }
    home.run(&["snapshot"]).fails("session_required", 1);
    for id in ["nope", "", "é", "abc\u{1b}[2J"] {
        assert_eq!(home.run(&["click", "@e1", "-s", id]).fails("unknown_session", 1)["effect_state"], "none");
        home.run(&["session", "stop", id]).fails("unknown_session", 1);
    }
    let plain = home.run_plain(&["snapshot", "-s", "abc\u{1b}[2J"]);
    assert!(
        plain.stdout.is_empty()
            && plain.stderr.starts_with("error: unknown_session")
            && !plain.stderr.contains('\u{1b}')
    );
}

on_both_browsers!(faulty_addresses_and_selectors_do_nothing);

fn faulty_addresses_and_selectors_do_nothing(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let bare = desk.server.url("core/form.html").replace("http://", "");
    assert_eq!(session.navigate(&bare)["url"], desk.server.url("core/form.html"));
    for (words, code) in [
        (["navigate", "http://"], "invalid_url"),
        (["navigate", "javascript:report('ran')"], "url_not_allowed"),
        (["navigate", "chrome://settings"], "url_not_allowed"),
        (["navigate", "about:config"], "url_not_allowed"),
        (["navigate", "moz-extension://a/b.html"], "url_not_allowed"),
        (["navigate", "file:///etc/hostname"], "url_not_allowed"),
        (["click", "button[["], "invalid_selector"),
        (["click", "@e999"], "unknown_ref"),
    ] {
        assert_eq!(session.run(&words).fails(code, 1)["effect_state"], "none", "{words:?}");
    }
    session.run(&["tab", "create", "chrome://settings"]).fails("url_not_allowed", 1);
    let tabs = session.ok(&["tab", "list"])["tabs"].take();
    assert_eq!((tabs.as_array().unwrap().len(), &tabs[0]["title"]), (1, &"Form".into()));
    assert_eq!(desk.server.take_reports(), [""; 0]);
}
