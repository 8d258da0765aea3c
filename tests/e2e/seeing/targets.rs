//! Refs and locators.

use super::{evaluate, ref_of, seen, session_at, visit};
use crate::support::{Browser, Desk};

on_both_browsers!(a_ref_means_one_node_for_ever, locators_reach_every_frame_and_root, a_label_names_a_custom_element);

fn a_ref_means_one_node_for_ever(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "look-alikes.html");
    let refs =
        || ["Ada", "Bob"].map(|name| ref_of(&seen(&session, &["snapshot"]), &format!("\"Delete\" in \"{name}\"")));
    let [ada, bob] = refs();
    evaluate(
        &session,
        "const {rows} = document.querySelector('table'); rows[1].before(rows[2]); rows[2].innerHTML += ''",
    );
    let [new_ada, moved_bob] = refs();
    assert!(moved_bob == bob && new_ada != ada);
    session.run(&["get-html", &ada]).fails("stale_ref", 1);

    visit(&desk, &session, "look-alikes.html?again");
    session.run(&["get-html", &bob]).fails("stale_ref", 1);
    assert!(refs().iter().all(|fresh| ![&ada, &bob, &new_ada].contains(&fresh)));
    session.run(&["get-html", &bob]).fails("stale_ref", 1);
    session.run(&["get-html", "@e99999"]).fails("unknown_ref", 1);
}

fn locators_reach_every_frame_and_root(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "roots-and-frames.html");
    let finds = |cases: &[(&str, &str)]| {
        for (target, line) in cases {
            let found = seen(&session, &["snapshot", target]);
            assert!(found.lines().next().unwrap().contains(line), "{target}: {found}");
        }
    };
    finds(&[
        (r#"role=button[name="Deep and sealed"]"#, "button \"Deep and sealed\""),
        (r#"role=button[name="sealed TWICE"]"#, "button \"Sealed twice\""),
        ("role=link[name*=Framed]", "link \"Framed link\""),
        ("label=Code", "textbox \"Code\""),
        ("text=beside a", "button \"Beside a slot\""),
        ("text=Slotted", "button \"Slotted\""),
        ("text=Body text", "\"Body text\""),
    ]);
    let candidates = session.run(&["snapshot", "text=Pay"]).fails("target_ambiguous", 1)["candidates"].take();
    assert_eq!(candidates.as_array().unwrap().len(), 2);
    assert!(seen(&session, &["get-html", &ref_of(candidates[1].as_str().unwrap(), "Pay")]).contains("'deep'"));
    for target in [r#"role=button[name="Sealed"]"#, r#"text="Beside""#, "text=attachShadow", "text=Tracker", "#absent"]
    {
        session.run(&["snapshot", target]).fails("target_not_found", 1);
    }
    for target in ["div[", "role=button[name=", "@x"] {
        session.run(&["snapshot", target]).fails("invalid_selector", 1);
    }

    visit(&desk, &session, "modals.html?native");
    finds(&[("text=Save", "focused")]);
    session.run(&["snapshot", "text=Accept"]).fails("target_hidden", 1);
    visit(&desk, &session, "look-alikes.html");
    let refusal = session.run(&["snapshot", "tr button"]).fails("target_ambiguous", 1);
    assert!(refusal["message"].as_str().unwrap().contains("Paid | Bob"), "{refusal}");
}

fn a_label_names_a_custom_element(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "custom-fields.html");
    let page = seen(&session, &["snapshot"]);
    assert!(page.starts_with("@e1 switch \"Alerts\"\n") && page.contains("Rating Three stars"), "{page}");
    assert!(seen(&session, &["get-html", "label=Alerts"]).contains("id=\"alerts\""));
}
