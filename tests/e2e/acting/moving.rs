//! Navigation, popups, scripts, and what a reply says has followed.

use std::sync::{Mutex, mpsc};

use serde_json::json;

use crate::support::{Browser, Desk, Page};

on_both_browsers!(
    history_and_failures,
    frames_go_and_come_back_with_their_page,
    a_frame_that_is_arriving_is_not_unreadable,
    going_back_waits_for_a_slow_server,
    a_slow_page_is_reported_and_awaited,
    a_page_without_content_gets_its_first_input,
    a_sign_in_popup,
    scripts_and_observation
);

fn history_and_failures(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let [first, second] =
        ["first", "second"].map(|name| desk.server.page(name, Page::html(&format!("<title>{name}</title>"))));
    session.navigate(&first);
    assert_eq!(session.navigate(&desk.server.page("detour", Page::redirect(&second)))["url"], second);
    for (verb, url, title) in
        [("navigate-back", &first, "first"), ("navigate-forward", &second, "second"), ("reload", &second, "second")]
    {
        let moved = session.ok(&[verb]);
        assert_eq!(
            (&moved["url"], &moved["title"], &moved["effect_state"]),
            (&json!(url), &json!(title), &json!("committed")),
            "{verb}"
        );
    }
    session.ok(&["navigate-back"]);
    session.ok(&["wait", "--url", &first]);
    session.ok(&["navigate-forward"]);
    assert_eq!(session.run(&["navigate-forward"]).fails("no_history", 1)["effect_state"], "none");
    assert_eq!(session.navigate(&format!("{second}#part"))["url"], format!("{second}#part"));
    let springboard = desk.server.page("springboard", Page::html("<script>location = '/first'</script>"));
    assert_eq!(session.navigate(&springboard)["url"], first);

    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    session.run(&["navigate", &format!("http://{closed}/")]).fails("navigation_failed", 3);
    assert_eq!(session.navigate(&first)["url"], first);
    let expect = r#"{"target": "title", "field": "text", "equals": "second"}"#;
    assert_eq!(session.run(&["reload", "--expect", expect]).fails("expectation_failed", 1)["effect_state"], "none");
}

fn frames_go_and_come_back_with_their_page(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    desk.server.page("inner", Page::html("<button onclick=report('inner')>Inside</button>"));
    let distant = format!("<iframe src={}></iframe>", desk.server.other_origin_url("core/form.html"));
    desk.server.page("middle", Page::html(&distant));
    let frames = "<iframe src=/inner></iframe><iframe src=/middle width=600></iframe><button id=ask onclick=alert(1)>Ask</button>";
    let framed = desk.server.page("framed", Page::html(frames));
    desk.server.page("next", Page::html("<button onclick=history.back()>Back</button>"));
    session.navigate(&framed);
    for next in [desk.server.url("next"), desk.server.other_origin_url("next")] {
        for way_back in [&["navigate-back"][..], &["click", "button"]] {
            session.navigate(&next);
            session.ok(&["wait", "--text", "Inside", "--gone", "--timeout", "20s"]);
            session.ok(way_back);
            session.ok(&["wait", "--url", &framed, "--text", "Inside"]);
            let seen = session.text(&["snapshot"]);
            assert!(!seen.contains("unreadable"), "{seen}");
            session.ok(&["click", "text=Inside"]);
            session.ok(&["click", "text=Send"]);
            assert_eq!(desk.server.take_reports(), ["inner", "sent "]);
        }
    }
    // Only the page's own message can tell that a click arrived which opens a dialog.
    assert_eq!(session.ok(&["click", "#ask"])["effect_state"], "committed");
}

fn a_frame_that_is_arriving_is_not_unreadable(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let distant = format!("<iframe src={}></iframe>", desk.server.other_origin_url("core/form.html"));
    desk.server.page("middle", Page::html(&distant));
    session.navigate(&desk.server.page("host", Page::html("<div id=place></div>")));
    // Each snapshot meets the frames at a later stage of their loading.
    for ms in (0..150).step_by(5) {
        let embed = "place.innerHTML = '<iframe src=/middle></iframe>'";
        session.ok(&["evaluate", &format!("{embed}; new Promise((go) => setTimeout(go, {ms}))")]);
        let seen = session.text(&["snapshot"]);
        assert!(!seen.contains("unreadable"), "{seen}");
    }

    session.ok(&["evaluate", "document.documentElement.remove()"]);
    let refusal = session.run(&["snapshot"]).json;
    assert!(refusal["message"].to_string().contains("no content"), "{refusal}");
}

fn a_slow_page_is_reported_and_awaited(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let slow = desk.server.route("slow", move |_| {
        released.lock().unwrap().recv().unwrap_or(());
        Page::html("<title>Arrived</title>")
    });
    let start = Page::html(r#"<a href="/slow">Go</a><button onclick="fetch('/slow')">Fetch</button>"#);
    session.navigate(&desk.server.page("start", start));

    session.ok(&["click", "button"]);
    session.run(&["wait", "--network-idle", "--timeout", "1500ms"]).fails("timeout", 4);
    release.send(()).unwrap();
    session.ok(&["wait", "--network-idle"]);

    session.run(&["wait-for-navigation", "--timeout", "300ms"]).fails("timeout", 4);
    let clicked = session.ok(&["click", "a"]);
    assert_eq!((&clicked["effect_state"], &clicked["loading"]), (&json!("committed"), &json!(true)));
    release.send(()).unwrap();
    let arrived = session.ok(&["wait-for-navigation"]);
    assert_eq!((&arrived["url"], &arrived["title"]), (&json!(slow), &json!("Arrived")));
}

/// Chrome holds such a page back for half a second, and drops its input meanwhile.
fn a_page_without_content_gets_its_first_input(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let listen = "for (const type of ['keydown', 'wheel', 'click']) addEventListener(type, () => report(type))";
    let blank = desk.server.page("blank", Page::html(&format!("<canvas></canvas><script>{listen}</script>")));
    for (url, step, event) in [
        (blank.clone(), "press a", "keydown"),
        (desk.server.other_origin_url("blank"), "wheel canvas --delta-y 10", "wheel"),
        (blank, "click canvas", "click"),
    ] {
        session.ok(&["batch", &format!("navigate {url}"), step]);
        assert_eq!(desk.server.await_report(event), [event]);
    }
}

fn a_sign_in_popup(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    session.navigate(&desk.server.url("acting/flows/sign-in.html"));
    let popup = session.ok(&["click", "#t"])["opened_tabs"][0].take();
    let tab = popup["tab_id"].to_string();
    session.ok(&["wait", "--url", "sign-in.popup.html", "#user", "--tab-id", &tab]);
    session.ok(&["fill", "#user", "--value", "Ada", "--tab-id", &tab]);
    let allowed = session.ok(&["click", "#allow", "--tab-id", &tab]);
    assert_eq!((&allowed["effect_state"], &allowed["tab_closed"]), (&json!("committed"), &json!(true)));
    session.ok(&["wait", "--text", "Hello Ada"]);
    let tab = session.ok(&["click", "#tab"])["opened_tabs"][0]["tab_id"].to_string();
    session.ok(&["wait", "--url", "sign-in.popup.html", "--tab-id", &tab]);
}

fn scripts_and_observation(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let url = desk.server.url("acting/flows/witness.html");
    session.navigate(&url);
    session.ok(&["snapshot"]);
    let observed = session.ok(&["click", "#button", "--observe"])["observation"].take();
    assert!(observed.as_str().unwrap().contains("Order placed"), "{observed}");
    session.ok(&["fill", "#long", "--value", &"0123456789".repeat(1000)]);
    assert_eq!(desk.server.take_reports(), ["clicked", "10000"]);

    let script = "Promise.resolve({list: [1, 'a', null, NaN], map: new Map([[1, true]]), node: document.body})";
    assert_eq!(
        session.ok(&["evaluate", script])["value"],
        json!({"list": [1, "a", null, "NaN"], "map": {"1": true}, "node": "<body>"})
    );
    let twice = session.ok(&["evaluate", "{ const a = {x: 1}; a.a = a; [a, a] }"])["value"].take();
    assert_eq!(twice, json!([{"x": 1, "a": "[object]"}, {"x": 1, "a": "[object]"}]));
    let thrown = session.run(&["evaluate", "report('ran'); nonsense()"]).fails("script_error", 3);
    assert_eq!((&thrown["effect_state"], desk.server.take_reports()), (&json!("committed"), vec!["ran".to_owned()]));
    assert_eq!(session.ok(&["evaluate", "confirm('Sure?')"])["dialog"]["message"], "Sure?");
    session.ok(&["dialog", "dismiss"]);
    assert_eq!(session.ok(&["evaluate", "location.search = 'next'"])["url"], format!("{url}?next"));
    session.run(&["evaluate", "new Promise(() => {})", "--timeout", "300ms"]).fails("timeout", 6);
}

fn going_back_waits_for_a_slow_server(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let slow = desk.server.route("slow-to-return", |_| {
        std::thread::sleep(std::time::Duration::from_secs(2));
        Page::html("<title>Slow</title>").header("Cache-Control", "no-store")
    });
    session.navigate(&slow);
    session.navigate(&desk.server.url("core/form.html"));
    let back = session.ok(&["navigate-back"]);
    assert_eq!([&back["url"], &back["title"]], [&slow, "Slow"]);
}
