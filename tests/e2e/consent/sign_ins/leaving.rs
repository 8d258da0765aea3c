//! What a page sends in its last moments.

use super::*;

on_both_browsers!(no_cookie_leaves_as_a_page_goes);

fn no_cookie_leaves_as_a_page_goes(browser: Browser) {
    let customer = Customer::at(browser);
    customer.sign_in_to("bank.test");
    let account = customer.url("www.bank.test", "account");
    let script = format!(
        r#"<h1>Restless</h1><script>
        const way = location.search.slice(1);
        const knock = (kind) => `{account}?${{way}}-${{kind}}`;
        setInterval(() => fetch(knock('fetch'), {{ credentials: 'include', mode: 'no-cors' }}).catch(() => {{}}), 30);
        addEventListener('pagehide', () => {{
          navigator.sendBeacon(knock('beacon'));
          new Image().src = knock('image');
          navigator.sendBeacon(`/report?saved-${{way}}`);
        }});
        </script>"#
    );
    customer.server.page("restless", Page::html(&script));
    let (session, page) = (customer.session(), |path| customer.url("news.test", path));
    let close = |path, script| {
        let tab = session.ok(&["tab", "create", &page(path)])["tab_id"].to_string();
        session.ok(&["click", "h1"]);
        session.run(&["evaluate", script]);
        session.ok(&["tab", "close", &tab]);
    };

    session.navigate(&page("restless?navigate"));
    session.navigate(&page("restless?stop"));
    customer.server.await_report("saved-navigate");
    for (path, script, saved) in [
        ("restless?close", "1", "saved-close"),
        ("restless?guarded", "onbeforeunload = () => true", "saved-guarded"),
        ("restless?alert", "alert(1)", "saved-alert"),
    ] {
        close(path, script);
        customer.server.await_report(saved);
    }
    // A page's last request and its tab's closing are only moments apart, so one try proves little.
    for _ in 0..10 {
        close("restless?again", "1");
    }
    customer.run(&["session", "stop", &session.id]).ok();
    customer.server.await_report("saved-stop");
    // A beacon of the page's would be at the server before this later request.
    customer.visit(&page("enter?news.test"), "entered");
    customer.assert_no_cookie_was_sent();
}
