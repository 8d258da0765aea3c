//! The live view in the person's browser, by its pixels and its buttons.

use serde_json::json;

use super::{BLUE, GREEN, SECRET, coloured_page, find_on};
use crate::consent::person::*;
use crate::remote::machines::Server;
use crate::remote::network::Network;
use crate::support::{Browser, until};

on_both_browsers!(the_person_watches_pauses_takes_back_and_stops, an_operator_watches_through_the_gateway);

const DANGER: u32 = 0xc92a2a;
const A_PICTURE: usize = 20_000;

fn the_person_watches_pauses_takes_back_and_stops(browser: Browser) {
    let person = Person::shared(browser);
    let (screen, tab) = (&person.screen, person.open("lent"));
    let session = person.session_with(&["--name", "<b>Robot</b>"]);
    session.navigate(&coloured_page(&person.server, GREEN));
    session.ok(&["click", "#go"]);
    let agent_window = screen.window("Coloured");
    screen.xdotool(&["windowminimize", &agent_window]);

    let window = use_popup(&person, WATCH, || screen.window("Live view: 1 agent at work"));
    let shows = |colour| screen.count_pixels(&window, colour) > A_PICTURE;
    until("the minimised tab to show", || shows(GREEN));
    assert_eq!(screen.count_pixels(&window, SECRET), 0);
    screen.keep_picture(&window, &format!("live-view-{}", browser.name()));
    session.navigate(&coloured_page(&person.server, BLUE));
    until("the next page to show", || shows(BLUE));

    // The agent is offered neither the live view's tab nor its address.
    let offered = session.ok(&["tab", "list", "--scope", "user"])["tabs"].to_string();
    assert!(offered.contains("lent") && !offered.contains("Live view"), "{offered}");

    let helping = session.spawn(&["request-help", "--prompt", "Sign in"]);
    screen.window(HELP);
    screen.activate(&window);
    until("the picture to go dark", || screen.count_pixels(&window, 0x181a20) > A_PICTURE);
    assert_eq!(screen.count_pixels(&window, BLUE), 0);
    screen.activate(&screen.window(HELP));
    person.answer(HELP, YES);
    helping.finish().ok();

    let lent = person.lend(&session, &tab, &[]);
    screen.activate(&window);
    until("the picture to come back", || shows(BLUE));
    let (x, y) = find_on(screen, &window, DANGER);
    screen.click_at(&window, x, y + 75);
    await_refusal(&session, &["snapshot"], "session_paused");
    let waiting = session.spawn(&["cooperate", "wait"]);
    until("the button to resume", || {
        std::thread::sleep(std::time::Duration::from_millis(600));
        let is_paused = session.run(&["snapshot"]).json["code"] == "session_paused";
        if is_paused {
            screen.press("space");
        }
        !is_paused
    });
    waiting.finish().ok();

    // After Pause come the Take back buttons, in the order in which the session got its tabs.
    screen.xdotool(&["key", "Tab", "Tab", "space"]);
    await_refusal(&session, &["snapshot", "--tab-id", &lent], "tab_not_owned");
    until("the tab to be back", || person.tab(&tab)["windowId"] == person.window);

    // The returned tab may still be coming to the front, and the Tab key has scrolled the page.
    until("the Stop all button to show", || {
        person.hands.call("tabs.update", json!([person.tab_titled("Live view")["id"], {"active": true}]));
        screen.activate(&window);
        screen.xdotool(&[
            "mousemove",
            "--window",
            &window,
            "15",
            "400",
            "click",
            "--repeat",
            "12",
            "--delay",
            "20",
            "4",
        ]);
        std::thread::sleep(std::time::Duration::from_millis(600));
        screen.count_pixels(&window, DANGER) > 1000
    });
    let (x, y) = find_on(screen, &window, DANGER);
    screen.click_at(&window, x, y);
    screen.window("Live view: Stopped");
    session.run(&["snapshot"]).fails("stopped_by_person", 1);
    person.run(&["session", "start"]).fails("stopped_by_person", 1);
    // The popup would open under the pointer, which changes the colour of its button.
    screen.xdotool(&["mousemove", "0", "0"]);
    use_popup(&person, STOP_ALL, || await_setting(&person, "stopped", json!(false)));
}

fn an_operator_watches_through_the_gateway(browser: Browser) {
    let person = Person::trusting(browser);
    let server = Server::behind(Network::passing_bytes(), "ws://127.0.0.1", &[]);
    server.pair(&person, &[]);
    let (remote, local) = (server.session(), person.session());
    remote.navigate(&coloured_page(&person.server, GREEN));
    local.navigate(&coloured_page(&person.server, BLUE));
    server.run(&["watch", "-s", &local.id]).fails("unknown_session", 1);

    let link = remote.text(&["watch"]);
    assert!(link.starts_with(&format!("http://{}/tabvalet/", server.network.address)), "{link}");
    person.hands.call("tabs.create", json!([{"url": link.trim(), "windowId": person.window}]));
    let (screen, window) = (&person.screen, person.screen.window("Live view: 1 agent at work"));
    screen.activate(&window);
    until("the device's tab to show", || screen.count_pixels(&window, GREEN) > A_PICTURE);
    assert_eq!([BLUE, SECRET].map(|colour| screen.count_pixels(&window, colour)), [0, 0]);

    let (x, y) = find_on(screen, &window, DANGER);
    screen.click_at(&window, x, y);
    screen.window("Live view: The session has ended");
    remote.run(&["snapshot"]).fails("session_ended", 1);
    local.ok(&["snapshot"]);
}
