//! The person's rules, and a session's narrowing of them.

use serde_json::json;

use crate::consent::person::{NO, Person, YES};
use crate::support::{Browser, Desk, Page, Session, until};

/// Tries every way to the second origin, and asserts that its server heard of none.
fn assert_cannot_reach_localhost(desk: &Desk, session: &Session) {
    let away = desk.server.other_origin_url("whoami");
    let page = format!(
        r#"<img src="{away}?image"><iframe src="{away}?frame"></iframe><script src="{away}?script"></script>
        <a id="link" href="{away}?link" target="_blank">Link</a>
        <form action="{away}" target="_blank"><button id="form">Form</button></form>
        <button id="popup" onclick="window.open('{away}?popup')">Popup</button>
        <script>fetch('{away}?fetch').catch(() => report('refused'))</script>"#
    );
    desk.server.take_requests();
    session.navigate(&desk.server.page("leaky", Page::html(&page)));
    desk.server.await_report("refused");
    for opener in ["#link", "#form", "#popup"] {
        session.ok(&["click", opener]);
    }
    for spelling in ["localhost", "LOCALHOST.", "127.0.0.1@localhost", "sub.localhost"] {
        let refusal = session.run(&["navigate", &away.replace("localhost", spelling)]).fails("site_not_allowed", 1);
        assert_eq!(refusal["effect_state"], "none");
    }
    session.run(&["navigate", &desk.server.page("detour", Page::redirect(&away))]).fails("site_not_allowed", 1);
    session.navigate(&desk.server.url("core/form.html"));
    assert_eq!(session.ok(&["tab", "list"])["tabs"].as_array().unwrap().len(), 1);
    assert_eq!(
        Vec::from_iter(desk.server.take_requests().into_iter().filter(|seen| seen.contains("localhost"))),
        [""; 0]
    );
}

on_both_browsers!(a_session_can_narrow_itself, the_persons_rules_bind_every_session, each_new_site_is_asked_about_once);

fn a_session_can_narrow_itself(browser: Browser) {
    let desk = Desk::shared(browser);
    let free = desk.session();
    for flags in [["--deny-domain", "LocalHost."], ["--allow-domain", "127.0.0.1"]] {
        let narrowed = desk.session_with(&flags);
        assert_cannot_reach_localhost(&desk, &narrowed);
        free.navigate(&desk.server.other_origin_url("whoami"));
    }
    desk.run(&["session", "start", "--deny-domain", "a b"]).fails("invalid_argument", 1);

    let reader = desk.session_with(&["--read-only"]);
    reader.navigate(&desk.server.url("core/form.html"));
    assert!(reader.text(&["snapshot"]).contains("Send"));
    for words in [&["click", "button"][..], &["press", "Enter"], &["evaluate", "report('ran')"]] {
        assert_eq!(reader.run(words).fails("read_only", 1)["effect_state"], "none");
    }
    assert_eq!(desk.server.take_reports(), [""; 0]);
}

fn the_persons_rules_bind_every_session(browser: Browser) {
    let mut desk = Desk::private(browser);
    let outbox = desk.write("outbox/a.txt", "a").parent().unwrap().to_owned();
    let rules = json!({
        "denied_domains": ["localhost"], "disabled_verbs": ["evaluate"], "allow_file_urls": true,
        "upload_folders": [outbox], "allow_launch": false,
    });
    desk.keep_settings(rules);
    {
        let session = desk.session_with(&["--allow-domain", "localhost,127.0.0.1"]);
        assert_cannot_reach_localhost(&desk, &session);
        session.run(&["evaluate", "1"]).fails("verb_disabled", 1);
        desk.run(&["session", "start", "--launch"]).fails("launch_not_allowed", 1);

        let picker = desk.write("work/picker.html", "<input type=file>");
        session.navigate(&format!("file://{}", picker.display()));
        session.run(&["upload", "input", "--file", "picker.html"]).fails("path_not_allowed", 1);
        session.ok(&["upload", "input", "--file", "../outbox/a.txt"]);
        let secret = desk.path(".tabvalet/daemon.log");
        session.run(&["navigate", &format!("file://{}", secret.display())]).fails("url_not_allowed", 1);
    }
    desk.run(&["daemon", "stop"]).ok();
    desk.restart_browser();
    desk.session().run(&["navigate", &desk.server.other_origin_url("")]).fails("site_not_allowed", 1);
}

fn each_new_site_is_asked_about_once(browser: Browser) {
    const QUESTION: &str = "use your sign-in";
    let person = Person::at(browser);
    person.keep_settings(json!({"version": 1, "ask_before_new_site": true}));
    let session = person.session();
    let (form, away) = (person.server.url("core/form.html"), person.server.other_origin_url("whoami"));
    person.server.take_requests();

    let waiting = session.spawn(&["navigate", &form, "--timeout", "2m"]);
    person.screen.window(QUESTION);
    assert_eq!(person.server.take_requests(), [""; 0]);
    person.answer(QUESTION, YES);
    waiting.finish().ok();
    session.navigate(&form);

    let redirected =
        session.spawn(&["navigate", &person.server.page("detour", Page::redirect(&away)), "--timeout", "2m"]);
    person.answer(QUESTION, NO);
    redirected.finish().fails("consent_denied", 1);
    session.run(&["navigate", &away]).fails("origin_denied", 1);
    until("no question to be left", || !person.has_question());
    assert!(!person.server.take_requests().iter().any(|seen| seen.contains("localhost")));
}
