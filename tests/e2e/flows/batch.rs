//! `batch` and `assert`.

use std::fs::File;

use serde_json::{Value, json};

use super::{ORDER_FLOW, ORDERED, base_of};
use crate::support::{Browser, Desk, Page, Running, signal};

on_both_browsers!(
    steps_run_in_order_until_one_fails,
    a_batch_holds_the_queue_and_ends_when_it_is_told_to,
    assertions_say_what_they_found,
);

const BUTTONS: &str = r#"<button id=a onclick="report('a')">A</button><button id=b onclick="report('b')">B</button>
<button id=off disabled>Off</button><a id=new target=_blank href="/flows/thanks.html#Ada">New</a>"#;

fn column(reply: &Value, field: &str) -> Value {
    reply["steps"].as_array().unwrap().iter().map(|step| step[field].clone()).collect()
}

fn steps_run_in_order_until_one_fails(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let secrets = desk.write("work/secrets", "PASSWORD=open-sesame\n");
    let from_file =
        session.run(&["batch", "-f", ORDER_FLOW, &base_of(&desk.server), "--var-file", secrets.to_str().unwrap()]);
    assert!(!from_file.stdout.contains("open-sesame"));
    assert_eq!(from_file.ok()["completed"], 12);
    assert_eq!(desk.server.take_reports(), [ORDERED]);

    let page = desk.server.page("buttons", Page::html(BUTTONS));
    session.navigate(&page);
    let stopped =
        session.run(&["batch", "click #a", "click #off --timeout 200ms", "click #b"]).fails("target_disabled", 1);
    assert_eq!((&stopped["completed"], &stopped["effect_state"]), (&json!(1), &json!("committed")));
    assert_eq!(column(&stopped, "effect_state"), json!(["committed", "none"]));
    assert_eq!(session.ok(&["receipt", stopped["steps"][0]["op_id"].as_str().unwrap()])["effect_state"], "committed");
    let unmet = r##"click #a --expect '[{"target":"#b","field":"text","equals":"C"}]'"##;
    assert_eq!(session.run(&["batch", unmet]).fails("expectation_failed", 1)["effect_state"], "none");
    let faulty = session.run(&["batch", "click #b", "clik #a"]).fails("invalid_flow", 1);
    assert_eq!((&faulty["line"], &faulty["effect_state"]), (&json!(2), &json!("none")));
    assert_eq!(desk.server.take_reports(), ["a"]);

    for _ in 0..2 {
        session.ok(&["batch", "click #a", "click #b", "--op-id", "once"]);
    }
    assert_eq!(desk.server.take_reports(), ["a", "b"]);

    let piped = desk.write(
        "work/steps",
        "\u{feff}CLICK #new\r\nkeep TAB opened_tabs.0.tab_id\r\nassert --text Ada --tab-id $TAB --timeout 1m\r\n",
    );
    let mut command = desk.tabvalet(&["batch", "--file", "-", "-s", &session.id]);
    let told = Running::start(command.stdin(File::open(piped).unwrap())).finish();
    assert!(told.status == 0 && told.stdout.contains("completed 2 of 2 steps"), "{told:?}");

    let looking = desk.session_with(&["--read-only"]);
    let refused = looking.run(&["batch", &format!("navigate {page}"), "snapshot", "click #a"]).fails("read_only", 1);
    assert_eq!(column(&refused, "ok"), json!([true, true, false]));
    looking.run(&["batch", "click #a", "--tab-id", &session.first_tab]).fails("tab_not_owned", 1);
    assert_eq!(desk.server.take_reports(), [""; 0]);
}

fn a_batch_holds_the_queue_and_ends_when_it_is_told_to(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    session.navigate(&desk.server.page("buttons", Page::html(BUTTONS)));

    let running = session.spawn(&["batch", "click #a", "wait-ms 1000", "click #a"]);
    desk.server.await_report("a");
    session.ok(&["click", "#b"]);
    running.finish().ok();
    assert_eq!(desk.server.take_reports(), ["a", "b"]);

    let late =
        session.run(&["batch", "wait --text Never --timeout 1h", "click #b", "--timeout", "1s"]).fails("timeout", 4);
    assert_eq!((&late["completed"], &late["effect_state"]), (&json!(0), &json!("none")));

    let running = session.spawn(&["batch", "click #a --op-id first", "wait --text Never --timeout 1h", "click #b"]);
    desk.server.await_report("a");
    session.ok(&["receipt", "first", "--wait"]);
    signal("INT", running.0.id());
    let interrupted = running.finish().fails("cancelled", 1);
    assert_eq!((column(&interrupted, "op_id"), &interrupted["effect_state"]), (json!(["first"]), &json!("committed")));
    session.ok(&["evaluate", "document.body.append('Never')"]);
    session.ok(&["click", "#a"]);
    assert_eq!(desk.server.take_reports(), ["a"]);
}

fn assertions_say_what_they_found(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let page = r#"<title>Basket</title><ul><li>Milk<li>Eggs</ul><p id=sum class=due>Total: <b>5</b></p><p id=gone hidden>Gone
        <p><input id=name value=Ada><input id=pin type=password value=open-sesame><input id=box type=checkbox checked>
        <select id=size><option value=l>Large</select>
        <button onclick="setTimeout(() => sum.textContent = 'Paid', 700)">Pay</button>"#;
    session.navigate(&desk.server.page("basket", Page::html(page)));
    let true_claims = "assert #sum --text Total --no-text Paid --exact-text 'Total: 5' --attribute class=due
        assert --title Bask --url */basket --text Eggs --no-text Gone
        assert role=listitem --count 2
        assert text=Bread --count 0
        assert #name --value Ada
        assert #size --value Large
        assert #box --state checked
        assert #gone --state hidden";
    session.ok(&["batch", true_claims]);
    let untrue: [(&[&str], &str); 9] = [
        (&["#sum", "--exact-text", "Total"], "\"Total: 5\""),
        (&["#sum", "--attribute", "role=status"], "no such attribute"),
        (&["#name", "--value", "Ad"], "\"Ada\""),
        (&["li", "--count", "3"], "2"),
        (&["#gone"], "that it is not"),
        (&["#gone", "--text", "Gone"], "\"\""),
        (&["#nothing", "--no-text", "x"], "no such element"),
        (&["--title", "Till"], "\"Basket\""),
        (&["--text", "Bread"], "no such text"),
    ];
    for (claim, found) in untrue {
        let refusal = session.run(&[&["assert", "--timeout", "1s"], claim].concat()).fails("expectation_failed", 1);
        assert_eq!(refusal["actual"], found, "{claim:?}");
    }
    session.run(&["assert", "#pin", "--value", "open-sesame"]).fails("wrong_target", 1);
    session.ok(&["batch", "click button", "assert #sum --text Paid --timeout 1m"]);
}

on_both_browsers!(one_command_fills_fields_of_any_kind);

fn one_command_fills_fields_of_any_kind(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let page = r#"<form><input name="who"><select name="size"><option>Small<option>Large</select>
        <input name="gift" type="checkbox"><input name="day" type="date"><input name="change" type="number"></form>
        <button onclick="report(new URLSearchParams(new FormData(document.forms[0])).toString())">Send</button>"#;
    session.navigate(&desk.server.page("any-kind", crate::support::Page::html(page)));
    let fields = [
        "[name=who]",
        "true",
        "select",
        "Large",
        "[name=gift]",
        "True",
        "[name=day]",
        "2027-03-04",
        "[name=change]",
        "-5",
    ];
    let said = session.text(&[&["fill-form"][..], &fields].concat());
    assert_eq!(said.lines().count(), 6, "a line for each field, and one receipt: {said}");
    session.ok(&["click", "button"]);
    desk.server.await_report("who=true&size=Large&gift=on&day=2027-03-04&change=-5");

    let stopped = session
        .run(&["fill-form", "[name=who]", "Ada", "[name=gift]", "maybe", "select", "Small"])
        .fails("wrong_target", 1);
    assert!(stopped["completed"] == 1 && stopped["effect_state"] == "committed", "{stopped}");
    session.run(&["fill-form", "[name=who]", "Ada", "Lovelace"]).fails("invalid_argument", 1);
    session.ok(&["batch", "fill-form [name=gift] false", "click button"]);
    desk.server.await_report("who=Ada&size=Large&day=2027-03-04&change=-5");
}
