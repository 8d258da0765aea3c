//! Recoverable starts.

use serde_json::Value;

use super::token_lasting;
use crate::support::{Browser, Desk, Reply, Running, until};

fn request(desk: &Desk, token: &str, flags: &[&str]) -> Reply {
    desk.run(&[&["session", "request", token], flags].concat())
}

fn start(desk: &Desk, token: &str) -> Running {
    desk.spawn(&["session", "start", "--request-id", token])
}

fn sessions(desk: &Desk) -> Vec<Value> {
    desk.run(&["session", "list"]).ok()["sessions"].as_array().unwrap().clone()
}

on_both_browsers!(a_token_opens_one_window_and_only_when_it_may, what_no_one_claims_or_hears_of_is_cleaned_up);

fn a_token_opens_one_window_and_only_when_it_may(browser: Browser) {
    let desk = Desk::shared(browser);
    let [token, cancelled_early] = [(); 2].map(|()| token_lasting(500_000));
    start(&desk, "tomorrow").finish().fails("invalid_token", 1);
    request(&desk, &token_lasting(3_600_000), &["--prepare"]).fails("invalid_token", 1);
    request(&desk, &token_lasting(0), &["--prepare"]).fails("token_expired", 1);
    start(&desk, &token).finish().fails("token_not_prepared", 1);
    assert_eq!(request(&desk, &cancelled_early, &["--cancel"]).ok()["state"], "cancelled");
    request(&desk, &cancelled_early, &["--prepare"]).fails("token_cancelled", 1);
    start(&desk, &cancelled_early).finish().fails("token_cancelled", 1);
    assert_eq!(request(&desk, &token, &["--prepare"]).ok()["state"], "prepared");
    request(&desk, &token, &["--claim"]).fails("token_not_started", 1);
    assert_eq!(desk.screen.windows().len(), 1);

    let [first, second] = [start(&desk, &token), start(&desk, &token)].map(|start| start.finish().ok());
    assert_eq!(first, second);
    desk.run(&["session", "start", "--request-id", &token, "--read-only"]).fails("token_conflict", 1);
    let claimed = request(&desk, &token, &["--claim"]).ok();
    assert_eq!((&claimed["state"], &claimed["session_id"]), (&"active".into(), &first["session_id"]));
    assert_eq!(sessions(&desk).len(), 1);
    desk.screen.await_window_count(2);

    assert_eq!(request(&desk, &token, &["--cancel"]).ok()["state"], "cancelled");
    assert!(sessions(&desk).is_empty());
    start(&desk, &token).finish().fails("token_cancelled", 1);
}

fn what_no_one_claims_or_hears_of_is_cleaned_up(browser: Browser) {
    let desk = Desk::shared(browser);
    drop(desk.session());
    // A plain start whose reply has nowhere to go.
    let mut unheard = desk.spawn(&["session", "start"]);
    drop(unheard.0.stdout.take());
    unheard.0.wait().unwrap();
    until("the unheard session to end", || sessions(&desk).is_empty());

    // On a slow machine a short token may expire before its start is done, which must leave nothing either.
    for life_ms in [4000, 16_000, 64_000] {
        let token = token_lasting(life_ms);
        request(&desk, &token, &["--prepare"]);
        let started = start(&desk, &token).finish();
        until("the token to expire", || request(&desk, &token, &[]).ok()["state"] == "expired");
        request(&desk, &token, &["--claim"]).fails("token_expired", 1);
        if started.status == 0 {
            let ended = desk.adopt(&started.json).run(&["snapshot"]).fails("session_ended", 1);
            return assert!(ended["message"].to_string().contains("unclaimed"));
        }
        started.fails("token_expired", 1);
    }
    panic!("no start finished in a minute");
}
