//! Every verb in the table is refused on a tab that is not the session's.

use serde_json::json;
use tabvalet::verbs::{Reach, table};

use super::person::*;
use crate::support::{Browser, Page, until};

on_both_browsers!(every_verb_is_refused_on_a_foreign_tab, a_loan_gives_no_more_than_the_page);

fn every_verb_is_refused_on_a_foreign_tab(browser: Browser) {
    let person = Person::shared(browser);
    let tab = person.open("theirs");
    let (session, other) = (person.session(), person.session());
    other.navigate(&person.page("others"));
    let (strip, titles) = (person.strip(), [person.title(&tab), title_read_by(&other, &other.first_tab)]);
    person.server.take_reports();

    for foreign in [person.id_of(&session, &tab), other.first_tab.clone()] {
        for row in table() {
            let example = shlex::split(row.example).unwrap();
            let mut words: Vec<&str> = example.iter().map(String::as_str).collect();
            match row.name {
                // Asking is the one thing that may be done about a foreign tab.
                "tab borrow" => continue,
                "tab select" | "tab close" | "tab return" => words[2] = &foreign,
                _ => {}
            }
            let reply = session.run(&[&words[..], &["--tab-id", &foreign]].concat());
            let code = if row.reach == Reach::Daemon { "invalid_argument" } else { "tab_not_owned" };
            assert_eq!(reply.json["code"], code, "{words:?}: {}{}", reply.stdout, reply.stderr);
            assert!(reply.json.get("effect_state").is_none_or(|effect| effect == "none"), "{words:?}");
        }
    }
    assert_eq!(person.server.take_reports(), [""; 0]);
    assert_eq!((person.strip(), [person.title(&tab), title_read_by(&other, &other.first_tab)]), (strip, titles));
}

fn a_loan_gives_no_more_than_the_page(browser: Browser) {
    let person = Person::shared(browser);
    let onward = format!("<title>Bank</title><a href='{}'>Balance</a>", person.page("lent"));
    person.server.page("bank", Page::html(&format!("{onward}<style>a {{ display: block; height: 100vh }}</style>")));
    let url = person.server.other_origin_url("bank");
    // A window's only tab is lent in place. A move would empty its back-forward cache.
    let tab = person.hands.call("windows.create", json!([{"url": url}]))["tabs"][0]["id"].take();
    let window = person.screen.window("Bank");
    until("the page to be fit for the cache", || person.tab(&tab)["status"] == "complete");
    until("the person to follow the link", || {
        person.title(&tab).starts_with("lent") || {
            person.screen.click_at(&window, 300, 400);
            false
        }
    });
    let session = person.session_with(&["--deny-domain", "localhost"]);
    person.lend(&session, &tab, &[]);

    for verb in ["console", "network"] {
        session.run(&[verb]).fails("not_recorded", 1);
    }
    session.run(&["window", "resize", "--width", "700", "--height", "500"]).fails("tab_borrowed", 1);

    // A page from the back-forward cache makes no request, and Firefox does not announce it.
    session.ok(&["snapshot"]);
    // The reply waits for the tab to be back, or for the policy to stop a page that was not in the cache.
    session.run(&["evaluate", "history.back()", "--timeout", "20s"]);
    let read = session.run(&["snapshot"]);
    assert!(!read.stdout.contains("Balance"), "{read:?}");
}
