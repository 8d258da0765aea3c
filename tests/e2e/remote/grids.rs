//! Sessions on a WebDriver server, and on a bare BiDi socket.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Arc;

use serde_json::json;

use super::machines::{list, text};
use crate::support::{Browser, Desk, Page, ScratchHome, Screen, Server, Session, Setup};
use crate::watching::viewer::Viewer;
use crate::watching::{GREEN, coloured_page};

fn do_the_main_job(session: &Session, site: &Server) {
    session.navigate(&site.url("remote/form.html"));
    assert!(session.text(&["snapshot"]).contains("textbox \"Name\""));
    session.ok(&["fill", "label=Name", "--value", "Ada"]);
    assert_eq!(session.ok(&["click", "#save"])["effect_state"], "committed");
    site.await_report("saved Ada");
    session.ok(&["click", "#later"]);
    session.ok(&["wait", "--text", "Approved"]);
    session.ok(&["screenshot", "--out", "page.png"]);
    assert!(std::fs::read(session.home.path("work/page.png")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(session.ok(&["click", "#next"])["effect_state"], "committed");
    session.ok(&["tab", "create", &site.url("remote/form.html")]);
    assert_eq!(list(&session.ok(&["tab", "list"])["tabs"]).len(), 2);
    session.run(&["request-help", "--prompt", "Sign in"]).fails("cannot_ask", 1);
    session.home.write("work/.env", "TOKEN");
    session.run(&["upload", "body", "--file", ".env"]).fails("cannot_ask", 1);
}

/// Returns its URL.
fn start_chromedriver(home: &ScratchHome) -> String {
    let mut driver = home.program("chromedriver");
    let (_, output) = home.keep_running(driver.arg("--port=0").stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut lines = BufReader::new(output.unwrap()).lines().map_while(Result::ok);
    let port =
        lines.find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_owned()));
    std::thread::spawn(|| lines.count());
    format!("http://127.0.0.1:{}", port.unwrap())
}

#[test]
fn chromedriver_gives_each_session_a_browser_and_gets_it_back() {
    let (home, site) = (Arc::<ScratchHome>::default(), Server::default());
    let screen = Screen::start(home.clone());
    let driver = start_chromedriver(&home);
    let options = json!({"goog:chromeOptions": {"args": Browser::offline_chrome_flags()}}).to_string();
    let flags = ["--webdriver", &driver, "--capabilities", &options];

    let session = home.session_with(&flags);
    do_the_main_job(&session, &site);
    let windows = screen.windows().len();
    let unseen = home.session_with(&[&flags[..], &["--browser", "chrome", "--headless"]].concat());
    unseen.navigate(&coloured_page(&site, GREEN));
    Viewer::of(&unseen, &[]).await_colour(GREEN);
    unseen.ok(&["route", "/routed", "--body", "<title>Routed</title>", "--content-type", "text/html"]);
    assert_eq!(unseen.navigate(&site.url("routed"))["title"], "Routed");
    assert_eq!(screen.windows().len(), windows);
    drop(session);
    screen.await_window_count(0);

    let flow = format!("navigate {}\nfill label=Name --value Grace\nclick #save", site.url("remote/form.html"));
    home.write("work/save.flow", flow);
    home.run(&[&["run", "save.flow", "--browser", "chrome"], &flags[..]].concat()).ok();
    site.await_report("saved Grace");
    screen.await_window_count(0);

    let session = home.session_with(&flags);
    session.ok(&["run", "save.flow", "--no-capture"]);
    site.await_report("saved Grace");
    home.run(&["daemon", "stop"]).ok();
    screen.await_window_count(0);
    home.run(&["session", "start", "--webdriver", &driver, "--browser", "firefox"]).fails("grid_refused", 1);
}

#[test]
fn a_bare_socket_serves_unless_it_is_the_persons_browser() {
    // Without Marionette, on whose port any stray connection would end the session.
    let desk = Desk::with(Browser::Firefox, Setup::with_debugging_flags(&["--remote-debugging-port", "0"]));
    let (endpoint, elsewhere) = (desk.bidi_endpoint(), ScratchHome::default());
    desk.run(&["session", "start", "--endpoint", &endpoint]).fails("grid_refused", 1);

    do_the_main_job(&elsewhere.session_with(&["--endpoint", &endpoint]), &desk.server);
    desk.screen.await_window_count(1);
    // Firefox has one session to give, so the first must have been ended.
    assert_eq!(elsewhere.run(&["session", "start", "--endpoint", &endpoint]).ok()["browser"], "firefox");
}

#[test]
fn a_server_that_will_not_do_is_named_without_its_password_and_keeps_no_session() {
    let (home, site) = (ScratchHome::default(), Server::default());
    let start = |url: &str| home.run(&["session", "start", "--webdriver", url]);
    start("localhost:4444").fails("invalid_url", 1);
    start(&site.url("no-grid")).fails("grid_refused", 1);
    let hangs_up = super::network::Network::passing_bytes();
    let refusal = start(&format!("http://ada:hunter2@{}", hangs_up.address)).fails("grid_unreachable", 2);
    assert!(!refusal.to_string().contains("hunter2"), "{refusal}");

    let classic = json!({"value": {"sessionId": "7", "capabilities": {}}}).to_string();
    site.page("classic/session", Page::new("application/json", classic));
    assert!(text(&start(&site.url("classic/")).fails("grid_refused", 1)["message"]).contains("webSocketUrl"));
    crate::support::until("the deletion", || site.take_requests().iter().any(|url| url.ends_with("/session/7")));
}
