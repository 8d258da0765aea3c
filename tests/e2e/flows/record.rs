//! `record`, with xdotool as the person.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use super::base_of;
use crate::support::{Browser, Desk, Page, Session, Setup, eventually, until};

on_both_browsers!(what_a_person_does_runs_in_the_other_browser, the_sign_is_no_message_of_the_page);

/// The person's hands, which find elements through `fixtures/flows/places.js`.
struct Hands<'a> {
    desk: &'a Desk,
    places: Arc<Mutex<HashMap<String, [i32; 2]>>>,
    pointed_at: Arc<Mutex<HashSet<String>>>,
}

impl Hands<'_> {
    fn at(desk: &Desk) -> Hands<'_> {
        let places = Arc::<Mutex<HashMap<_, _>>>::default();
        let told = places.clone();
        desk.server.route("places", move |request| {
            let seen: HashMap<String, [i32; 2]> = serde_json::from_slice(request.body()).unwrap_or_default();
            told.lock().unwrap().extend(seen);
            Page::new("text/plain", "")
        });
        let pointed_at = Arc::<Mutex<HashSet<_>>>::default();
        let told = pointed_at.clone();
        desk.server.route("pointed-at", move |request| {
            told.lock().unwrap().insert(String::from_utf8_lossy(request.body()).into_owned());
            Page::new("text/plain", "")
        });
        Hands { desk, places, pointed_at }
    }

    fn xdotool(&self, command: &str) {
        self.desk.screen.xdotool(&Vec::from_iter(command.split(' ')));
    }

    /// Brings a window to the front, and the pointer into its page.
    fn turn_to(&self, title: &str) {
        let window = self.desk.screen.window(title);
        self.desk.screen.activate(&window);
        self.xdotool(&format!("mousemove --window {window} 330 230"));
    }

    /// Waits for the page to see the pointer there: Firefox drops a press while the page is still in its last report.
    fn point_at(&self, name: &str) {
        self.pointed_at.lock().unwrap().clear();
        until(&format!("the pointer to reach {name}"), || {
            let place = self.places.lock().unwrap().get(name).copied();
            let approach = place.map(|[x, y]| format!("mousemove {x} {y} ")).unwrap_or_default();
            self.xdotool(&format!("{approach}mousemove_relative 1 0 mousemove_relative -- -1 0"));
            self.pointed_at.lock().unwrap().contains(name)
        });
    }

    fn click(&self, name: &str) {
        self.point_at(name);
        self.xdotool("mousedown 1 sleep 0.1 mouseup 1");
    }

    /// Clicks, and waits for the page to have seen it.
    fn click_for(&self, name: &str, report: &str) {
        self.click(name);
        self.desk.server.await_report(report);
    }
}

fn await_sign(session: &Session, tab: &str) {
    until("the sign", || session.run(&["get-html", "html", "--tab-id", tab]).stdout.contains("● Recording"));
}

fn the_sign_is_no_message_of_the_page(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let started = session.ok(&["record", "start", &desk.server.url("core/form.html")]);
    let (clicked, page) = (session.ok(&["click", "#who"]), session.run(&["get-html", "html"]));
    assert!(page.stdout.contains("● Recording"));
    assert_eq!([started, clicked, page.ok()].map(|reply| reply["meanwhile"].is_null()), [true; 3]);
}

const NOTES: &str = r#"["Tom's list","open-sesame","one\ntwo $x","l",true]"#;

fn what_a_person_does_runs_in_the_other_browser(browser: Browser) {
    // Firefox's offer to save the password would lie over the next page.
    let preferences = r#"user_pref("signon.rememberSignons", false);"#.into();
    let desk = Desk::with(browser, Setup { preferences, ..Setup::default() });
    let (session, hands) = (desk.session(), Hands::at(&desk));
    session.run(&["record", "stop"]).fails("invalid_argument", 1);
    session.ok(&["record", "start", &desk.server.url("flows/desk.html")]);
    hands.turn_to("Desk");
    hands.point_at("menu");
    hands.click_for("archive", "archive");
    hands.click("title");
    desk.screen.xdotool(&["type", "Tom's lisst\x08\x08t\topen-sesame\tone\rtwo $x\tL"]);
    hands.click("urgent");
    hands.click_for("remove", "remove eggs");
    hands.point_at("name");
    hands.xdotool("click --repeat 2 --delay 60 1");
    desk.server.await_report("rename");
    hands.click_for("save", "save page");
    hands.click_for("sealed", "sealed");
    hands.point_at("card");
    hands.xdotool("mousedown 1");
    hands.point_at("done");
    hands.xdotool("mouseup 1");
    desk.server.await_report("card done");
    hands.click_for("like", "like");
    await_sign(&session, &session.first_tab);
    hands.click("popup");
    hands.turn_to("Popup");
    let popup = eventually("the popup", || session.ok(&["tab", "list"])["tabs"][1]["tab_id"].as_u64());
    await_sign(&session, &popup.to_string());
    hands.click_for("allow", "allowed");
    hands.turn_to("Desk");
    await_sign(&session, &session.first_tab);
    hands.click_for("next", NOTES);
    hands.turn_to("Next");
    await_sign(&session, &session.first_tab);
    hands.click("search");
    desk.screen.xdotool(&["type", "tea\r"]);
    desk.server.await_report("search tea");

    // The recording outlasts its session.
    desk.run(&["session", "stop", &session.id]).ok();
    let recorded = session.ok(&["record", "stop", "--out", "desk.flow"]);
    let flow = std::fs::read_to_string(desk.path("work/desk.flow")).unwrap();
    // Whether a popup's first page is seen to load depends on how soon the browser tells of the popup.
    let lines = flow.lines().filter(|line| !line.starts_with("wait --url /flows/desk.popup.html"));
    let steady = Vec::from_iter(lines.map(|line| line.split(" --from-offset").next().unwrap()));
    let expected = include_str!("../../../fixtures/flows/desk.recorded").replace("PORT", &desk.server.port.to_string());
    assert_eq!(steady.join("\n"), expected.trim_end(), "\n{flow}");
    assert_eq!(recorded["secrets"][0], "PIN_CODE");
    drop(session);
    drop(desk);

    let other = Desk::shared(if browser == Browser::Chrome { Browser::Firefox } else { Browser::Chrome });
    run_recording(&other, &flow);
}

/// Runs a recording of `desk.html`, and asserts that the page saw all that the person did.
pub fn run_recording(desk: &Desk, flow: &str) {
    desk.write("work/desk.flow", flow);
    desk.run(&["run", "desk.flow", &base_of(&desk.server), "--var=PIN_CODE=open-sesame", "--no-capture"]).ok();
    let reports = [
        "archive",
        "remove eggs",
        "rename",
        "save page",
        "sealed",
        "card done",
        "like",
        "allowed",
        NOTES,
        "search tea",
    ];
    assert_eq!(desk.server.await_report("search tea"), reports);
}
