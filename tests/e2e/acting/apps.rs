//! A controlled React form, judged by React's own state.

use serde_json::{Value, json};

use crate::support::{Browser, Desk, Session};
use crate::widgets::open;

on_both_browsers!(react_state_follows_every_control);

fn state(desk: &Desk, session: &Session) -> String {
    session.ok(&["click", "#done"]);
    desk.server.take_reports().pop().unwrap()
}

fn react_state_follows_every_control(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    open(&desk, &session, "react-form");
    session.ok(&["fill", "#name", "--value", ""]);
    session.ok(&["type", "Ada", "--selector", "#name"]);
    assert_eq!(session.ok(&["fill", "#phone", "--value", "5551234"])["value"], "555-1234");
    session.ok(&["fill", "#note", "--value", "one\ntwo"]);
    session.ok(&["fill", "#due", "--value", "2027-03-04"]);
    session.ok(&["select", "#size", "--value", "Large"]);
    session.ok(&["check", "#gift"]);
    assert_eq!(session.run(&["fill", "#frozen", "--value", "x"]).fails("fill_value_mismatch", 1)["actual"], "fixed");
    let wanted = json!({"name": "Ada", "phone": "555-1234", "note": "one\ntwo", "due": "2027-03-04", "size": "l", "gift": true, "visits": 1});
    assert_eq!(serde_json::from_str::<Value>(&state(&desk, &session)).unwrap(), wanted);
}
