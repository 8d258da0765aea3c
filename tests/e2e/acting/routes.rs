//! `route`.

use serde_json::json;

use crate::consent::person::Person;
use crate::support::{Browser, Page};

on_both_browsers!(requests_of_a_sessions_own_tabs_are_answered_delayed_and_failed);

fn requests_of_a_sessions_own_tabs_are_answered_delayed_and_failed(browser: Browser) {
    let person = Person::shared(browser);
    let (tab, server) = (person.open("lent"), &person.server);
    let (session, other) = (person.session(), person.session());
    server.page("orders", Page::new("text/plain", "real").header("Cache-Control", "no-store"));
    let fetch = |session: &crate::support::Session, url: &str, options: &str| {
        let script = format!(
            "fetch('{url}', {{{options}}}).then(async (reply) => `${{reply.status}} ${{await reply.text()}}`, () => 'failed')"
        );
        session.ok(&["evaluate", &script])["value"].take()
    };
    let reached_server = || server.take_requests().iter().filter(|request| request.contains("/orders")).count();
    [&session, &other].iter().for_each(|session| drop(session.navigate(&server.url("core/form.html"))));
    assert_eq!((fetch(&session, "/orders", "credentials: 'omit'"), reached_server()), (json!("200 real"), 1));

    session.ok(&["route", "/orders", "--status", "503", "--body", "down €", "--times", "2"]);
    assert_eq!([0; 2].map(|_| fetch(&session, "/orders?page=2", "credentials: 'omit'")), ["503 down €"; 2]);
    assert_eq!(reached_server(), 0);
    assert_eq!(fetch(&session, "/orders", ""), "200 real");

    // Another origin, and a request that needs a preflight.
    person.write("work/order.json", r#"{"id": 7}"#);
    session.ok(&["route", "*localhost*/orders", "--method", "put", "--body-file", "order.json"]);
    reached_server();
    assert_eq!(
        fetch(&session, &server.other_origin_url("orders"), "method: 'PUT', headers: {'X-Token': 'a'}"),
        r#"200 {"id": 7}"#
    );
    assert_eq!(reached_server(), 0);

    session.ok(&["route", "/orders", "--delay", "1500ms"]);
    let slow = "(async (began) => [await (await fetch('/orders')).text(), performance.now() - began > 1400])(performance.now())";
    assert_eq!(session.ok(&["evaluate", slow])["value"], json!(["real", true]));
    session.ok(&["route", "/routed", "--body", "<title>Routed</title>", "--content-type", "text/html"]);
    session.ok(&["tab", "create", &server.url("routed"), "--signed-out"]);
    assert_eq!(session.ok(&["snapshot"])["title"], "Routed");

    let listed = session.ok(&["route", "/orders", "--fail"])["routes"].take();
    assert_eq!(json!([listed[0]["hits"], listed[2]["fail"], listed[3]]), json!([1, true, null]));
    assert_eq!([fetch(&session, "/orders", ""), fetch(&other, "/orders", "")], ["failed", "200 real"]);
    let lent = person.lend(&session, &tab, &[]);
    session.ok(&["snapshot", "--tab-id", &lent]);
    assert_eq!(fetch(&session, "/orders", ""), "200 real");
    session.ok(&["tab", "select", &session.first_tab]);
    assert_eq!(session.ok(&["route", "--off"])["routes"], json!([]));
    assert_eq!(fetch(&session, "/orders", ""), "200 real");
    person.session_with(&["--read-only"]).run(&["route", "/orders", "--fail"]).fails("read_only", 1);
}
