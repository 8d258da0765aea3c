//! What the extension and the next daemon make of a killed daemon's tabs.

use serde_json::{Value, json};

use crate::support::{Browser, Desk, Page, signal, until};

fn journals(desk: &Desk) -> Vec<std::path::PathBuf> {
    std::fs::read_dir(desk.path(".tabvalet/journal")).unwrap().map(|file| file.unwrap().path()).collect()
}

on_both_browsers!(the_next_daemon_clears_exactly_what_it_can_prove, a_killed_daemons_pages_do_not_run_on);

fn a_killed_daemons_pages_do_not_run_on(browser: Browser) {
    let desk = Desk::private(browser);
    let (left, used) = (desk.session(), desk.session());
    left.navigate(&desk.server.url("consent/page.html?name=left"));
    used.navigate(&desk.server.url("consent/page.html?name=used"));
    let window = desk.screen.window("used");
    desk.screen.activate(&window);
    let (width, height) = desk.screen.size_of(&window).unwrap();
    desk.screen.click_at(&window, width / 4, height * 3 / 5);
    desk.screen.press("x");
    desk.server.await_report("typed x");
    let own_tabs = |path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap()["own_tabs"].take();
    until("their work to be noticed", || journals(&desk).into_iter().any(|path| own_tabs(path) == json!([])));
    // The extension hears of this tab after it has heard of their work.
    left.ok(&["tab", "create"]);
    desk.kill_daemon();
    desk.screen.await_window_count(2);
    assert!(desk.screen.windows().iter().any(|(id, _)| *id == window));
}

fn the_next_daemon_clears_exactly_what_it_can_prove(browser: Browser) {
    let mut desk = Desk::private(browser);
    let opener =
        desk.server.page("opener", Page::html(r#"<button onclick="open('/whoami', '', 'width=400')">Open</button>"#));
    let session = desk.session();
    // The same page as the person's, so that nothing can be told by the address.
    session.navigate(&desk.server.url("core/person.html"));
    session.ok(&["tab", "create", &opener]);
    session.ok(&["click", "button"]);
    desk.screen.await_window_count(3);
    let read = |desk: &Desk| serde_json::from_slice::<Value>(&std::fs::read(&journals(desk)[0]).unwrap()).unwrap();
    until("the popup to be in the journal", || read(&desk)["own_tabs"][2]["number"].is_number());
    let mut entry = read(&desk);
    // The extension would close them itself, unless it has lost its memory of them.
    let daemon = desk.daemon_pid();
    signal("STOP", daemon);
    desk.end_extension_script();
    desk.kill_daemon_with_pid(daemon);
    drop(session);
    assert_eq!(desk.screen.windows().len(), 3);

    let damaged = desk.write(".tabvalet/journal/torn.json", r#"{"version":1,"brow"#);
    desk.run(&["daemon", "start"]).ok();
    desk.screen.await_window_count(1);
    assert_eq!(desk.screen.windows()[0].0, desk.person_window);
    until("the journal to be cleared", || journals(&desk) == [damaged.with_extension("damaged")]);
    assert!(desk.run_plain(&["doctor"]).stdout.contains("torn.damaged was damaged"));

    // After a restart the old numbers are other tabs'.
    let session = desk.session();
    desk.kill_daemon();
    drop(session);
    desk.restart_browser();
    let persons_tab = |desk: &Desk| desk.session().ok(&["tab", "list", "--scope", "user"])["tabs"][0]["origin"].take();
    let session = desk.session();
    let agents_number = journals(&desk).iter().find_map(|path| {
        serde_json::from_slice::<Value>(&std::fs::read(path).ok()?).ok()?["own_tabs"][0]["number"].as_i64()
    });
    drop(session);
    desk.run(&["daemon", "stop"]).ok();
    let earlier_numbers = (1..20).map(|back| json!({"context": "gone", "number": agents_number.unwrap() - back}));
    entry["own_tabs"] = earlier_numbers.collect();
    let old = desk.write(".tabvalet/journal/old.json", entry.to_string());
    assert_eq!(persons_tab(&desk), desk.server.url("").trim_end_matches('/'));
    assert!(!old.exists());
}
