//! Every way by which a tab gets to a site waits for the person.

use super::*;

on_both_browsers!(no_cookie_leaves_before_the_answer, the_domain_rules_hold_for_popups_and_sockets);

fn no_cookie_leaves_before_the_answer(browser: Browser) {
    let customer = Customer::at(browser);
    customer.sign_in_to("bank.test");
    let account = customer.url("www.bank.test", "account");
    let detour = customer.server.page("detour", Page::redirect(&format!("{account}?redirect")));
    let links = format!(
        r#"<a id="link" href="{account}?link">Link</a> <a id="blank" href="{account}?blank" target="_blank">Blank</a>
        <form method="post" action="{account}?form"><button id="form">Form</button></form>
        <button id="popup" onclick="window.open('{account}?popup')">Popup</button>
        <button id="detour" onclick="window.open('{detour}')">Detour</button>"#
    );
    customer.server.page("links", Page::html(&links));
    let (session, news) = (customer.session(), customer.url("news.test", "links"));
    let script = format!("location = '{account}?script'");

    for (words, query) in [
        (&["navigate", &format!("{account}?navigate")][..], "navigate"),
        (&["navigate", &detour], "redirect"),
        (&["click", "#link"], "link"),
        (&["click", "#form"], "form"),
        (&["evaluate", &script], "script"),
        (&["click", "#popup"], "popup"),
        (&["click", "#blank"], "blank"),
        (&["click", "#detour"], "redirect"),
        (&["click", "#link", "--modifiers", "ctrl"], "link"),
        (&["tab", "create", &format!("{account}?create"), "--no-active"], "create"),
    ] {
        session.navigate(&news);
        let reply = customer.decide(session.spawn(words), YES).ok();
        customer.await_signed_in(&format!("www.bank.test?{query}"));
        let opened = &reply["opened_tabs"][0];
        let reached = opened["url"].as_str().or(reply["url"].as_str());
        assert_eq!(reached, Some(format!("{account}?{query}").as_str()), "{reply}");
        if !opened.is_null() {
            session.ok(&["wait", "--text", "Balance of Ada", "--tab-id", &opened["tab_id"].to_string()]);
            session.ok(&["tab", "close", &opened["tab_id"].to_string()]);
        }
        session.ok(&["site", "return", "bank.test"]);
    }

    // The history leads to a site that has been returned. A page from the cache sends nothing, and cannot be read.
    customer.decide(session.spawn(&["navigate", &format!("{account}?history")]), YES).ok();
    session.navigate(&news);
    session.ok(&["site", "return", "bank.test"]);
    customer.take_signed_in();
    let mut back = session.spawn(&["navigate-back"]);
    until("the tab to go back or ask", || customer.has_question() || back.0.try_wait().unwrap().is_some());
    if customer.has_question() {
        customer.decide(back, YES).ok();
        customer.await_signed_in("www.bank.test?history");
        session.ok(&["site", "return", "bank.test"]);
    } else {
        let reply = back.finish();
        assert!(!reply.stdout.contains("Ada") && !reply.stdout.contains("about:blank"), "{reply:?}");
    }
    session.run(&["snapshot"]).fails("site_not_lent", 1);

    // A service worker would fetch the page where no intercept sees it.
    let worker = "onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request));";
    customer.server.page("worker.js", Page::new("text/javascript", worker));
    let install =
        "navigator.serviceWorker.register('/worker.js'); navigator.serviceWorker.ready.then(() => report('ready'))";
    customer.server.page("install", Page::html(&format!("<script>{install}</script>")));
    customer.visit(&customer.url("www.bank.test", "install"), "ready");
    session.navigate(&news);
    let following = session.spawn(&["click", "#link"]);
    customer.answer(SIGN_IN, NO);
    let followed = following.finish();
    assert!(!followed.stdout.contains("Ada") && !session.run(&["snapshot"]).stdout.contains("Ada"), "{followed:?}");
    // Firefox can neither bypass the worker nor hold its request. docs/security.md says so.
    if browser == Browser::Chrome {
        assert_eq!(followed.ok()["blocked"], "the person did not lend bank.test");
        customer.assert_no_cookie_was_sent();
    }
}

fn the_domain_rules_hold_for_popups_and_sockets(browser: Browser) {
    let customer = Customer::at(browser);
    let forbidden = customer.url("www.bank.test", "forbidden");
    // No script in the page sees where a redirect leads.
    let detour = customer.server.page("detour", Page::redirect(&forbidden));
    let page = format!(
        r#"<button onclick="window.open('{detour}')">Popup</button><script>
        const knock = (name, host) => new WebSocket(`ws://${{host}}:${{location.port}}/${{name}}`).onclose = () => report(name);
        const inWorker = `new WebSocket('ws://bank.test:${{location.port}}/worker').onclose = () => postMessage(0)`;
        const work = () => new Worker(URL.createObjectURL(new Blob([inWorker]))).onmessage = () => report('worker');
        </script>"#
    );
    customer.server.page("sockets", Page::html(&page));
    let on_one_port = format!("news.test:{},127.0.0.1", customer.server.port);
    for rule in [["--deny-domain", "bank.test"], ["--allow-domain", &on_one_port]] {
        let session = customer.session_with(&rule);
        session.navigate(&customer.url("news.test", "sockets"));
        // Going back online replaces Chrome's network conditions, which are what stops a socket.
        session.ok(&["emulate", "--offline"]);
        session.ok(&["emulate", "--off"]);
        for (script, report) in
            [("knock('away', 'www.bank.test')", "away"), ("work()", "worker"), ("knock('home', 'news.test')", "home")]
        {
            session.ok(&["evaluate", &format!("void {script}")]);
            customer.server.await_report(report);
        }
        let reply = session.ok(&["click", "button"]);
        assert!(reply["blocked"].as_str().is_some_and(|why| why.contains("without access")), "{reply}");
        assert!(reply["loading"] != true, "{reply}");
        let requests = customer.server.take_requests();
        assert!(
            requests.contains(&"news.test/home".into()) && requests.contains(&"127.0.0.1/detour".into()),
            "{requests:?}"
        );
        assert!(!requests.iter().any(|request| request.contains("bank.test")), "{requests:?}");
    }
}
