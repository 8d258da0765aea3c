//! What replies leave out, and waits that are not made.

use std::time::Duration;

use crate::support::{Browser, Desk, Page};

on_both_browsers!(a_sites_bars_are_shown_once, only_a_page_at_rest_is_refused_without_the_whole_wait);

fn a_sites_bars_are_shown_once(browser: Browser) {
    let desk = Desk::shared(browser);
    desk.server.route("shop", |request| {
        let page = request.uri().query().unwrap();
        let links = ["Home", "Orders", "Returns", "Help"].map(|name| format!(r#"<a href="/shop?{name}">{name}</a> "#));
        let links = links.concat();
        Page::html(&format!(
            r#"<nav>{links}<a href="/shop?Basket">Basket of {page}</a> <input aria-label="Search"></nav>
            <main><h1>{page}</h1><p>Free delivery</p><button>Buy</button> <button>Ask</button></main>"#
        ))
    });
    let session = desk.session();
    let first = session.text(&["navigate", &desk.server.url("shop?Home"), "--observe"]);
    assert!(first.contains(r#"link "Returns""#) && !first.contains("last page"), "{first}");
    for page in ["Orders", "Help"] {
        let next = session.text(&["click", &format!("role=link[name={page}]"), "--observe"]);
        assert!(next.contains("navigation … 4 lines as on the last page") && !next.contains("Returns"), "{next}");
        let kept = [&format!(r#"link "Basket of {page}""#), r#"textbox "Search""#, "Free delivery", r#"button "Ask""#];
        assert!(kept.iter().all(|line| next.contains(line)), "{next}");
    }
    assert!(session.text(&["snapshot"]).contains(r#"link "Returns""#));
    let elsewhere = session.text(&["navigate", &desk.server.other_origin_url("shop?Home"), "--observe"]);
    assert!(elsewhere.contains(r#"link "Returns""#), "{elsewhere}");
}

/// A trace shows why a command gave up, where its time would depend on the machine.
fn only_a_page_at_rest_is_refused_without_the_whole_wait(browser: Browser) {
    const WAIT: Duration = Duration::from_millis(5500);
    let desk = Desk::shared(browser);
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    desk.server.route("slow", move |_| Page::new("text/plain", format!("{:?}", released.lock().unwrap().recv())));
    let page = r#"<button id="go" disabled onclick="report('gone')">Go</button>"#;
    let session = desk.session();
    session.navigate(&desk.server.page("still", Page::html(page)));
    let asks_about_rest = |flags: &[&str]| {
        session
            .run(&[&["click", "#go", "--trace", "click.jsonl", "--overwrite"], flags].concat())
            .fails("target_disabled", 1);
        let trace = std::fs::read_to_string(desk.path("work/click.jsonl")).unwrap();
        trace.lines().rfind(|line| line.contains(r#""direction":"sent""#)).unwrap().contains("stillFor")
    };
    std::thread::sleep(WAIT);
    assert!(asks_about_rest(&[]), "the refusal did not follow from the page's rest");
    assert!(!asks_about_rest(&["--timeout", "2s"]), "the caller's own timeout was cut short");

    session.ok(&["evaluate", "void fetch('/slow').then(() => (go.disabled = false))"]);
    std::thread::sleep(WAIT);
    assert!(!asks_about_rest(&[]), "a request was under way");
    release.send(()).unwrap();
    session.ok(&["click", "#go"]);
    desk.server.await_report("gone");
}
