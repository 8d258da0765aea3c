//! Operation ids and receipts.

use crate::support::{Browser, Desk, Page, eventually, signal};

const PAGE: &str = r#"<button id="buy" onclick="report('bought')">Buy</button>
<a id="next" href="/core/form.html">Next</a>"#;

on_both_browsers!(an_action_is_done_once_and_its_receipt_kept);

fn an_action_is_done_once_and_its_receipt_kept(browser: Browser) {
    let desk = Desk::shared(browser);
    let (session, other) = (desk.session(), desk.session());
    session.navigate(&desk.server.page("shop", Page::html(PAGE)));

    let buy = ["click", "#buy", "--op-id", "order-1"];
    let [first, second] = [session.spawn(&buy), session.spawn(&buy)].map(|running| running.finish().ok());
    assert_eq!((&first["effect_state"], &first["op_id"]), (&"committed".into(), &"order-1".into()));
    let left = session.ok(&["click", "#next"]);
    assert_eq!([&second, &session.ok(&buy), &session.ok(&["receipt", "order-1"])], [&first; 3]);
    assert_eq!(desk.run(&["receipt", left["op_id"].as_str().unwrap()]).ok(), left);
    session.run(&["click", "#next", "--op-id", "order-1"]).fails("op_id_reused", 1);
    other.run(&["receipt", "order-1"]).fails("unknown_operation", 1);
    assert_eq!(desk.server.take_reports(), ["bought"]);

    let endless = "report('running'); new Promise(() => {})";
    let running = session.spawn(&["evaluate", endless, "--op-id", "slow", "--timeout", "5m"]);
    desk.server.await_report("running");
    assert_eq!(session.run(&["receipt", "slow"]).fails("pending", 4)["op_id"], "slow");
    let behind = session.run(&["evaluate", "report('too late')", "--timeout", "200ms"]).fails("timeout", 4);
    assert_eq!(behind["effect_state"], "none");
    signal("INT", running.0.id());
    let interrupted = running.finish().fails("cancelled", 6);
    assert!(
        interrupted["effect_state"] == "unknown" && interrupted["hint"].to_string().contains("before acting again")
    );
    assert_eq!(session.run(&["receipt", "slow", "--wait"]).fails("cancelled", 6), interrupted);

    let timed_out = eventually("a script to be sent before its time is up", || {
        Some(session.run(&["evaluate", endless, "--timeout", "1s"]))
            .filter(|reply| reply.json["effect_state"] != "none")
    });
    timed_out.fails("timeout", 6);
    assert!(!desk.server.take_reports().contains(&"too late".to_owned()));
}
