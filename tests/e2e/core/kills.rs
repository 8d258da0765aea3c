//! Kills the command or the daemon at random moments. `TABVALET_KILL_ROUNDS` and `TABVALET_KILL_SEED` change the run.

use std::time::Instant;

use serde_json::json;

use super::{number_from_env, token_lasting};
use crate::consent::person::{Person, ask_for};
use crate::faults::Dice;
use crate::support::{Browser, Running, until};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Step {
    Start,
    Borrow,
    Act,
    Stop,
}

const STEPS: [Step; 4] = [Step::Start, Step::Borrow, Step::Act, Step::Stop];

on_both_browsers!(
    #[ignore = "long tier"]
    no_kill_leaves_a_window_or_loses_a_tab
);

fn no_kill_leaves_a_window_or_loses_a_tab(browser: Browser) {
    let (rounds, seed) = (number_from_env("TABVALET_KILL_ROUNDS", 8), number_from_env("TABVALET_KILL_SEED", 1));
    let person = Person::at(browser);
    person.keep_settings(json!({"confirm_borrows": false, "show_titles": true}));
    let [_, lent, _] = ["left", "lent", "right"].map(|name| person.open(name));
    let seats = person.strip();
    // What a daemon leaves that dies early in a borrow. The first round's end finds it gone.
    let witness = json!([{"windowId": person.window, "url": "about:blank#tabvalet-witness-0", "active": false}]);
    person.hands.call("tabs.create", witness);
    let mut dice = Dice::new(seed);
    let mut usual_lengths = [std::time::Duration::ZERO; 4];

    // The first two rounds are not cut short: they warm up, and measure how long each step takes.
    for round in 0..rounds + 2 {
        let fatal_step = (round >= 2).then_some(STEPS[round as usize % 4]);
        let (kills_daemon, moment) = (round / 4 % 2 == 0, dice.roll() * 1.1);
        println!("seed {seed}, round {round}: {fatal_step:?}, daemon: {kills_daemon}, at {moment:.2}");
        let token = token_lasting(500_000);
        person.run(&["session", "request", &token, "--prepare"]).ok();
        let start = || person.spawn(&["session", "start", "--request-id", &token]);
        let mut session = None;
        for (index, step) in STEPS.into_iter().enumerate() {
            let daemon = person.daemon_pid();
            let mut running: Running = match (step, &session) {
                (Step::Borrow, Some(session)) => ask_for(session, &person.id_of(session, &lent), &[]),
                (Step::Act, Some(session)) => session.spawn(&["tab", "create", &person.server.url("core/form.html")]),
                (Step::Stop, Some(session)) => person.spawn(&["session", "stop", &session.id]),
                _ => start(),
            };
            let began = Instant::now();
            if fatal_step == Some(step) {
                std::thread::sleep(usual_lengths[index].mul_f64(moment));
                if kills_daemon {
                    person.kill_daemon_with_pid(daemon)
                } else {
                    running.0.kill().unwrap()
                }
                running.finish();
                break;
            }
            let reply = running.finish().ok();
            usual_lengths[index] = began.elapsed();
            session.get_or_insert_with(|| person.adopt(&reply));
        }
        if fatal_step.is_some() && kills_daemon && dice.roll() < 0.5 {
            // Recovery itself is cut short.
            person.run(&["daemon", "start"]).ok();
            std::thread::sleep(usual_lengths[0].mul_f64(dice.roll() * 2.0));
            person.kill_daemon();
        }

        // As a careful caller would: ask again, which must not open a second window, and then give the token up.
        let again = start().finish();
        assert!(again.status == 0 || again.json["code"] == "session_ended", "{again:?}");
        if let (Some(first), 0) = (&session, again.status) {
            assert_eq!(again.json["session_id"], *first.id);
        }
        assert!(person.run(&["session", "list"]).ok()["sessions"].as_array().unwrap().len() <= 1);
        person.run(&["session", "request", &token, "--cancel"]).ok();
        person.await_strip(&seats);
        until("no tab but the person's", || {
            person.hands.call("tabs.query", json!([{}])).as_array().unwrap().len() == seats.len()
        });
        person.screen.await_window_count(1);
    }
}
