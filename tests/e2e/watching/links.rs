//! What a link from `tabvalet watch` gives, and to whom.

use serde_json::json;

use super::viewer::Viewer;
use super::{BLUE, GREEN, SECRET, coloured_page};
use crate::consent::person::*;
use crate::support::{Browser, Page, until};

on_both_browsers!(a_link_shows_one_session_and_widens_nothing);

fn a_link_shows_one_session_and_widens_nothing(browser: Browser) {
    let person = Person::shared(browser);
    let (session, other) = (person.session(), person.session());
    session.navigate(&coloured_page(&person.server, GREEN));
    session.ok(&["fill", "label=Card", "--value", "4012888888881881"]);
    person.run(&["watch", "-s", session.prefix()]).fails("unknown_session", 1);
    let (viewer, brief) = (Viewer::of(&session, &[]), Viewer::of(&session, &["--expires", "1s"]));
    assert_eq!(viewer.0.host_str(), Some("127.0.0.1"));

    assert!(!viewer.await_colour(GREEN).contains(&SECRET));
    let mut seen = viewer.poll()["sessions"].take();
    let (digest, tab) = (seen[0]["tabs"][0]["digest"].take(), seen[0]["tabs"][0]["tab"].take());
    assert_eq!(
        json!([seen[0]["session"], seen[1], seen[0]["commands"][1]["verb"]]),
        json!([session.prefix(), null, "fill"])
    );
    assert!(![&session.id, "4012888888881881"].iter().any(|secret| seen.to_string().contains(secret)));
    let again = viewer.ask(&json!({"known": [digest]}), &[]).1["sessions"][0]["tabs"][0].take();
    assert_eq!(again["png"].is_null(), again["digest"] == digest);

    let other_origin = person.server.url("");
    for changed in [
        ("Host", "rebound.test"),
        ("Origin", other_origin.trim_end_matches('/')),
        ("Origin", ""),
        ("Authorization", "Bearer a"),
    ] {
        let (status, reply) = viewer.ask(&json!({"press": {"button": "stop_all"}}), &[changed]);
        assert!(status == 403 && reply["sessions"].is_null(), "{changed:?}");
    }
    until("the brief link to expire", || brief.ask(&json!({}), &[]).0 == 403);

    // Viewers that never read hold up neither the agent nor another viewer.
    let _stalled = [(); 4].map(|()| viewer.send(&json!({}), &[]));
    session.navigate(&coloured_page(&person.server, BLUE));
    viewer.await_colour(BLUE);

    no_tab_of_an_agents_opens_it(&person, &other, &viewer);

    viewer.press(json!({"button": "pause", "session": other.prefix()}));
    other.ok(&["tab", "list"]);
    let refused = viewer.press(json!({"button": "take_back_tab", "session": session.prefix(), "tab": tab}));
    assert!(refused["trouble"].as_str().unwrap().contains("the session's own"), "{refused}");
    let paused = viewer.press(json!({"button": "pause", "session": session.prefix()}))["sessions"][0].take();
    assert_eq!(
        json!([paused["paused"], paused["tabs"][0]["digest"], paused["tabs"][0]["url"]]),
        json!([true, null, ""])
    );
    assert!(viewer.press(json!({"button": "resume", "session": session.prefix()}))["trouble"].is_string());
    session.run(&["snapshot"]).fails("session_paused", 1);

    viewer.press(json!({"button": "stop_all"}));
    assert_eq!(viewer.poll(), json!({"ended": "The session has ended."}));
    other.ok(&["tab", "list"]);
}

fn no_tab_of_an_agents_opens_it(person: &Person, session: &crate::support::Session, viewer: &Viewer) {
    session.run(&["navigate", viewer.0.as_str()]).fails("url_not_allowed", 1);
    let redirect = person.server.page("to-live-view", Page::redirect(viewer.0.as_str()));
    session.run(&["navigate", &redirect]).fails("url_not_allowed", 1);

    // Any other path of the server has no origin, so a script there gets nothing either.
    session.run(&["navigate", viewer.0.join("/other").unwrap().as_str()]);
    let script = format!(
        "fetch('{}', {{method: 'POST', body: '{{}}', headers: {{Authorization: 'Bearer {}'}}}}).then((reply) => reply.text())",
        viewer.0.path(),
        viewer.0.fragment().unwrap()
    );
    let reply = session.run(&["evaluate", &script, "--timeout", "5s"]);
    assert!(reply.status != 0 && !reply.stdout.contains("commands"), "{reply:?}");

    // In Chrome no intercept holds a signed-out tab's redirect, and there the page itself refuses.
    session.ok(&["tab", "create", "--signed-out"]);
    let went = session.run(&["navigate", &redirect]);
    if person.browser == Browser::Firefox {
        went.fails("url_not_allowed", 1);
    } else {
        until("the page to refuse", || json!(person.cdp().pages()).to_string().contains("cannot show"));
        session.run(&["snapshot"]).fails("url_not_allowed", 1);
    }
}
