//! What a snapshot says. Both browsers are held to the same text.

use serde_json::json;

use super::{evaluate, ref_of, seen, session_at, unfenced, visit};
use crate::support::{Browser, Desk, Page, eventually};

on_both_browsers!(
    fixtures_read_the_same_in_every_browser,
    cases_read_the_same_in_every_browser,
    a_hostile_page_neither_notices_nor_forges,
    a_large_page_is_handed_out_from_the_screen_onwards,
    a_first_part_that_skips_the_rest_is_the_same_and_leads_on,
    code_reads_the_same_on_a_large_page,
    a_diff_shows_only_what_changed,
    extreme_pages_get_an_answer,
    hover_menus_are_marked,
);

fn fixtures_read_the_same_in_every_browser(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let modals = ["native", "aria", "plain", "banner"].map(|kind| format!("modals.html?{kind}"));
    for fixture in ["controls.html", "look-alikes.html", "roots-and-frames.html"]
        .into_iter()
        .chain(modals.iter().map(String::as_str))
    {
        visit(&desk, &session, fixture);
        insta::assert_snapshot!(fixture.replace(".html", "").replace('?', "-"), seen(&session, &["snapshot"]));
    }
}

fn cases_read_the_same_in_every_browser(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let cases: serde_json::Value = serde_json::from_str(include_str!("../../../fixtures/cases/cases.json")).unwrap();
    let mut all = String::new();
    for case in cases.as_array().unwrap() {
        let id = case["id"].as_str().unwrap();
        session.navigate(&desk.server.url(&format!("cases/{id}.html")));
        let snapshot = seen(&session, &["snapshot"]);
        for step in case["steps"].as_array().unwrap() {
            match (step["do"].as_str().unwrap(), step["on"].as_str()) {
                ("see", Some(text)) => assert!(snapshot.contains(text), "{id}: {snapshot}"),
                ("hide", Some(text)) => assert!(!snapshot.contains(text), "{id}: {snapshot}"),
                (_, Some(name)) if !name.starts_with(['#', '@']) => drop(ref_of(&snapshot, name)),
                _ => {}
            }
        }
        all += &format!("# {id}\n{snapshot}\n");
    }
    insta::assert_snapshot!("cases", all);
}

fn a_hostile_page_neither_notices_nor_forges(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "hostile.html");
    insta::assert_snapshot!("hostile", seen(&session, &["snapshot"]));
    for words in [&["observe"][..], &["find", "book"], &["read"], &["get-html", "text=Book"]] {
        assert!(seen(&session, words).contains("Book"), "{words:?}");
    }
    let fence = || session.text(&["snapshot"]).lines().next().unwrap().to_owned();
    assert_ne!(fence(), fence());
    assert_eq!(evaluate(&session, "noticed.join()"), "");
}

fn a_large_page_is_handed_out_from_the_screen_onwards(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "generated.html?rows=600");
    evaluate(&session, "document.querySelector('table').rows[300].scrollIntoView()");
    let saved = desk.path("whole.txt");
    let mut reply = session.ok(&["snapshot", "--save", saved.to_str().unwrap()]);
    let first = reply["text"].as_str().unwrap().to_owned();
    assert!(first.contains("\"Select order 300\"") && !first.contains("\"Select order 1\""), "{first}");
    assert!(first.contains("button \"Delete\"\n"), "in a long table, the row gives the context");
    assert!((20_000..30_000).contains(&first.len()), "{}", first.len());

    let controls = |text: &str| text.lines().filter(|line| line.trim_start().starts_with("@e")).count();
    let (mut listed, first_cursor) = (controls(&first), reply["cursor"].as_str().unwrap().to_owned());
    while let Some(cursor) = reply["cursor"].as_str() {
        reply = session.ok(&["snapshot", "--cursor", cursor]);
        listed += controls(reply["text"].as_str().unwrap());
    }
    assert_eq!(listed, 1800);
    assert_eq!(controls(&seen(&session, &["snapshot", "--max-tokens", "0"])), 1800);
    assert_eq!(controls(&unfenced(&std::fs::read_to_string(saved).unwrap())), 1800);

    let small = session.text(&["snapshot", "--interactive", "--max-tokens", "400"]);
    assert!(small.len() < 1600 && small.contains("--cursor") && !small.contains("Customer"), "{small}");
    assert!(small.contains(r#"button "Delete" in "Order 300""#), "{small}");
    session.run(&["snapshot", "--cursor", &first_cursor]).fails("stale_cursor", 1);
    insta::assert_snapshot!("one-row", seen(&session, &["snapshot", "--urls", "tr:nth-child(3)"]));
    insta::assert_snapshot!("found", seen(&session, &["find", "customer 4193"]));
    assert_eq!(session.ok(&["find", "no such words"])["matches"], 0);
}

fn a_first_part_that_skips_the_rest_is_the_same_and_leads_on(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "generated.html?rows=800");
    let extras =
        "document.body.insertAdjacentHTML('beforeend', `<style>tr:last-child button::after { content: ' last' }
        @media screen { aside > p { position: var(--place, fixed); bottom: 0 } }</style>
        <nav id='host'>Notices<p><button>Dismiss notice</button></nav>
        <aside>Help<p><button>Open chat</button></aside>
        <footer>The end<p style='position: fixed; top: 0'><button>Accept cookies</button></footer>`);
        host.attachShadow({mode: 'open'}).innerHTML = '<style>::slotted(p) { position: fixed; top: 50% }</style><slot>'";
    evaluate(&session, extras);
    let unnumbered = |text: &str| {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('…'));
        Vec::from_iter(lines.map(|line| line.replace(|c: char| c.is_ascii_digit(), "")))
    };
    for row in [0, 400] {
        evaluate(&session, &format!("document.querySelector('table').rows[{row}].scrollIntoView()"));
        let thorough = seen(&session, &["snapshot", "--save", "whole.txt"]);
        let mut reply = session.ok(&["snapshot"]);
        let mut all = unfenced(reply["text"].as_str().unwrap()).split_once('\n').unwrap().1.to_owned();
        assert!(
            ["… about ", "Accept cookies", "Open chat", "Dismiss notice"].iter().all(|text| all.contains(text)),
            "{all}"
        );
        assert_eq!(unnumbered(&all), unnumbered(&thorough));
        while let Some(cursor) = reply["cursor"].as_str() {
            reply = session.ok(&["snapshot", "--cursor", cursor]);
            all += reply["text"].as_str().unwrap();
        }
        assert_eq!((all.matches("checkbox \"Select").count(), all.matches("\"Delete last\"").count()), (800, 1));
    }
    session.ok(&["snapshot"]);
    evaluate(&session, "document.querySelector('tr:last-child input').checked = true");
    let changes = seen(&session, &["snapshot", "--diff"]);
    assert!(changes.lines().count() == 1 && changes.contains("\"Select order 800\" checked"), "{changes}");
}

fn code_reads_the_same_on_a_large_page(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "code.html");
    let whole = || seen(&session, &["snapshot", "--max-tokens", "0"]);
    evaluate(&session, "ballast.innerHTML = '<i></i>'.repeat(5000)");
    let on_a_large_page = whole();
    insta::assert_snapshot!("code", on_a_large_page);
    evaluate(&session, "ballast.remove()");
    assert_eq!(whole(), on_a_large_page);
}

fn a_diff_shows_only_what_changed(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "controls.html");
    assert!(session.ok(&["snapshot", "--diff"])["note"].as_str().unwrap().contains("no earlier view"));
    assert_eq!(session.ok(&["snapshot", "--diff"])["note"], json!("Nothing has changed."));
    let change = "document.querySelector('input').value = 'Bob'; document.querySelector('details').open = true;
                  document.querySelector('[role=alert]').remove()";
    evaluate(&session, change);
    insta::assert_snapshot!("diff", seen(&session, &["snapshot", "--diff"]));
}

fn extreme_pages_get_an_answer(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "generated.html?depth=5000");
    assert_eq!(seen(&session, &["snapshot"]), "@e1 button \"Innermost\"");
    assert_eq!(seen(&session, &["read"]), "Innermost");

    // A sandboxed frame of another site has a process of its own, which this keeps busy.
    desk.server.page("busy", Page::html("<script>onmessage = () => { report('busy'); for (;;); }</script>"));
    let frame =
        format!("<iframe title=Stuck src={}></iframe><button>Fine</button>", desk.server.other_origin_url("busy"));
    session.navigate(&desk.server.page("stuck", Page::html(&frame)));
    evaluate(&session, "frames[0].postMessage('', '*')");
    desk.server.await_report("busy");
    let snapshot = eventually("a snapshot", || {
        session.run(&["snapshot", "--timeout", "3s"]).json["text"].as_str().map(str::to_owned)
    });
    assert!(
        snapshot.contains("frame \"Stuck\" url=") && snapshot.contains("unreadable=") && snapshot.contains("\"Fine\""),
        "{snapshot}"
    );

    session.ok(&["tab", "create", &desk.server.url("seeing/generated.html")]);
    session.ok(&["tab", "close", &session.first_tab]);
    visit(&desk, &session, "generated.html?restless");
    evaluate(&session, "begin()");
    assert!(seen(&session, &["snapshot"]).contains("button \"Steady\""));
}

fn hover_menus_are_marked(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "hover.html");
    insta::assert_snapshot!("hover", seen(&session, &["observe"]));
    insta::assert_snapshot!("hover-probed", seen(&session, &["observe", "--probe-hover"]));
    assert_eq!(session.ok(&["snapshot", "--diff"])["note"], "Nothing has changed.", "the menus are shut again");

    let read_only = desk.session_with(&["--read-only"]);
    visit(&desk, &read_only, "hover.html");
    read_only.ok(&["observe"]);
    read_only.run(&["observe", "--probe-hover"]).fails("read_only", 1);
}
