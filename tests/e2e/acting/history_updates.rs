//! Navigating while a page uses the History API.

use std::net::TcpListener;
use std::time::Duration;

use crate::support::{Browser, Desk, Page, Session};

on_both_browsers!(a_navigation_ends_on_its_loaded_page, a_navigation_that_reaches_no_page_says_so);

const UPDATE: &str = "() => history.replaceState(null, '')";

fn serve_late(desk: &Desk, path: &str, page: Page) -> String {
    desk.server.route(path, move |_| {
        std::thread::sleep(Duration::from_millis(500));
        page.clone().header("Cache-Control", "no-store")
    })
}

fn open_with(desk: &Desk, session: &Session, script: &str) -> String {
    let url = desk.server.page("updating", Page::html(&format!("<title>Old</title><script>{script}</script>")));
    session.navigate(&url);
    url
}

fn a_navigation_ends_on_its_loaded_page(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let picture = serve_late(&desk, "late.svg", Page::new("image/svg+xml", "<svg/>"));
    let routed =
        format!(r#"<script>({UPDATE})(); onload = () => document.title = 'Loaded'</script><img src="{picture}">"#);
    let next = serve_late(&desk, "routed", Page::html(&routed));
    for script in ["", &format!("setInterval({UPDATE}, 100)"), &format!("onbeforeunload = {UPDATE}")] {
        open_with(&desk, &session, script);
        let reply = session.ok(&["navigate", &next]);
        assert!(reply["url"] == next && reply["title"] == "Loaded", "{script}: {reply}");
    }
    assert_eq!(session.ok(&["reload"])["title"], "Loaded");

    let part = open_with(&desk, &session, &format!("onhashchange = {UPDATE}; setInterval({UPDATE}, 100)")) + "#part";
    assert_eq!(session.ok(&["navigate", &part])["url"], part);
}

fn a_navigation_that_reaches_no_page_says_so(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let script = format!("setInterval({UPDATE}, 100)");
    let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let broken = format!("http://{}/", hangs_up.local_addr().unwrap());
    std::thread::spawn(move || hangs_up.incoming().for_each(|_open| std::thread::sleep(Duration::from_millis(300))));
    open_with(&desk, &session, &script);
    session.run(&["navigate", &broken]).fails("navigation_failed", 3);

    let file = Page::new("text/csv", "1,2").header("Content-Disposition", "attachment; filename=late.csv");
    open_with(&desk, &session, &script);
    let reply = session.ok(&["navigate", &serve_late(&desk, "late.csv", file)]);
    assert_eq!(reply["download"]["name"], "late.csv", "{reply}");
}
