//! What React and Vue do to refs and values: index keys, controlled inputs and virtual lists.

use crate::support::{Browser, Desk, Session, until};
use crate::widgets::open;

on_both_browsers!(react_and_vue_cannot_turn_an_action_into_another, a_value_file_is_the_same_however_it_was_saved);

/// The ref on the first line of the snapshot that holds the text.
pub(super) fn ref_of(session: &Session, text: &str) -> String {
    let snapshot = session.text(&["snapshot", "--max-tokens", "0"]);
    let line = snapshot.lines().find(|line| line.contains(text) && line.trim_start().starts_with("@e"));
    line.and_then(|line| line.split_whitespace().next()).unwrap_or_else(|| panic!("{text} in {snapshot}")).to_owned()
}

fn react_and_vue_cannot_turn_an_action_into_another(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    for app in ["react-lists", "vue-lists"] {
        open(&desk, &session, app);
        session.ok(&["wait", "#orders"]);
        let spam = ref_of(&session, r#""Delete" in "Spam offer""#);
        let tax = ref_of(&session, r#""Delete" in "Tax letter""#);
        session.ok(&["click", "#sync"]);
        let refusal = session.run(&["click", &spam]).fails("stale_ref", 1);
        assert_eq!(refusal["now"], r#"button "Delete" in "Signed contract""#, "{app}");
        let heir = refusal["ref"].as_str().unwrap();
        session.run(&["click", &tax]).fails("stale_ref", 1);
        session.ok(&["click", heir]);
        session.run(&["click", heir]).fails("stale_ref", 1);

        let first_order = ref_of(&session, r#""Cancel" in "Order 1""#);
        assert_eq!(session.ok(&["snapshot"])["partial"][0]["total"], 500, "{app}");
        session.ok(&["evaluate", "orders.scrollTop = 3000"]);
        session.ok(&["wait", "--text", "Order 101"]);
        session.run(&["click", &first_order]).fails("stale_ref", 1);

        session.ok(&["fill", "#amount", "--value", "25"]);
        let lost = session.run(&["click", "#pay"]).fails("value_lost", 1);
        assert_eq!((&lost["lost"][0]["found"], &lost["effect_state"]), (&"100".into(), &"none".into()), "{app}");
        assert_eq!(desk.server.take_reports(), ["deleted Spam offer"], "{app}");

        let mut told = session.text(&["click", "#save"]);
        until("the toast to be told", || {
            told += &session.text(&["wait", "#save"]);
            told.contains("toast: Not saved")
        });
        assert_eq!(told.matches("request failed: PUT /no-such-api 404").count(), 1, "{told}");
    }
}

fn a_value_file_is_the_same_however_it_was_saved(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    open(&desk, &session, "react-form");
    let fill = |field, bytes: &[u8]| {
        desk.write("work/value.txt", bytes);
        session.run(&["fill", field, "--value-file", "value.txt"])
    };
    let utf16 = Vec::from_iter("\u{feff}Zoë\r\n".encode_utf16().flat_map(u16::to_le_bytes));
    for saved in ["\u{feff}Zoë".as_bytes(), "Zoë\r\n\r\n \r\n".as_bytes(), &utf16] {
        assert_eq!(fill("#name", saved).ok()["value"], "Zoë");
    }
    assert_eq!(fill("#note", b"one\r\n\r\n").ok()["value"], "one\n");
    fill("#name", b"one\ntwo\n").fails("value_not_accepted", 1);
    fill("#name", b"Zo\xeb").fails("invalid_argument", 1);
}
