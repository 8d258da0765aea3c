//! Several sessions at work, while something is killed or stalled. docs/performance.md tells how to run it.

mod checks;
mod dice;
mod errand;
mod fault;
mod site;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

pub use self::dice::Dice;
use self::errand::{ERRANDS, Errand, Report, Worker};
use self::fault::{FAULTS, Fault};
use self::site::Site;
use crate::consent::person::Person;
use crate::consent::sign_ins;
use crate::core::number_from_env;
use crate::support::{Browser, until};

const SESSIONS: usize = 3;

on_both_browsers!(
    #[ignore = "long tier"]
    no_fault_breaks_a_promise
);

/// All that is left to chance in one round. It follows from the seed and the round's number alone.
#[derive(Debug)]
struct Plan {
    errands: [Errand; SESSIONS],
    fault: Fault,
    /// The fault comes this long after the first session has started its command of this number, or else its last.
    command: usize,
    delay: Duration,
    stall: Duration,
    /// Which of several processes is hit.
    victim: usize,
}

impl Plan {
    fn of(seed: u64, round: u64) -> Plan {
        let mut dice = Dice::new(seed << 32 | round);
        let errands = [(); SESSIONS].map(|()| ERRANDS[dice.below(ERRANDS.len())]);
        let (fault, command) = (FAULTS[dice.below(FAULTS.len())], dice.below(errands[0].commands()));
        let [delay, stall] = [0.25, 0.6].map(|most| Duration::from_secs_f64(dice.roll() * most));
        Plan { errands, fault, command, delay, stall, victim: dice.below(64) }
    }
}

fn no_fault_breaks_a_promise(browser: Browser) {
    let (seed, first) = (number_from_env("TABVALET_FAULT_SEED", 1), number_from_env("TABVALET_FAULT_FIRST", 0));
    let (mut stage, mut tally, mut failed) = (None, BTreeMap::new(), Vec::new());
    for round in (first..).take(number_from_env("TABVALET_FAULT_ROUNDS", 30) as usize) {
        let plan = Plan::of(seed, round);
        println!("{browser:?}, seed {seed}, round {round}: {plan:?}");
        // After a failure the desk is dropped, and the later rounds get a new one.
        let mut current: Stage = stage.take().unwrap_or_else(|| Stage::at(browser));
        let play = || {
            for count in current.play(round, &plan) {
                *tally.entry(count).or_insert(0) += 1;
            }
            current
        };
        stage = catch_unwind(AssertUnwindSafe(play)).inspect_err(|_| failed.push(round)).ok();
    }
    println!("{browser:?}: {tally:#?}");
    assert_eq!(failed, [0; 0], "these rounds of seed {seed} failed");
}

struct Stage {
    person: Person,
    site: Site,
    /// The tab that the sessions borrow.
    lent: Value,
    seats: Vec<Value>,
    /// Each session's id and first tab. One lasts for as long as nothing goes wrong in it.
    sessions: [Option<(String, String)>; SESSIONS],
    /// What was said of each action so far, since one may take effect in a later round.
    claims: BTreeMap<String, errand::Claim>,
}

impl Stage {
    fn at(browser: Browser) -> Stage {
        let mut setup = sign_ins::setup(browser);
        if browser == Browser::Firefox {
            setup.preferences += r#"user_pref("extensions.webextensions.crash.threshold", 100000);"#;
        }
        let person = Person::with(browser, setup);
        let answers = json!({site::LENT: "always", site::WITHHELD: "never"});
        person
            .keep_settings(json!({"confirm_borrows": false, "show_titles": true, "audit": true, "sign_ins": answers}));
        let site = Site::signed_in_to_by(&person);
        let [_, lent, _] = ["left", "lent", "right"].map(|name| person.open(name));
        Stage { seats: person.strip(), person, site, lent, sessions: Default::default(), claims: BTreeMap::new() }
    }

    /// Returns what there is to count of the round.
    fn play(&mut self, round: u64, plan: &Plan) -> Vec<String> {
        let began = SystemTime::now();
        self.start_missing_sessions();
        let (desk, daemon) = (&self.person.desk, self.person.daemon_pid());
        let reports: Vec<Report> = std::thread::scope(|threads| {
            let (cue, cued) = mpsc::channel();
            let mut cue = Some((plan.command, cue));
            let workers = Vec::from_iter((0..SESSIONS).map(|index| {
                let (session, mark) = (self.sessions[index].take(), format!("r{round}s{index}"));
                let worker = Worker::new(desk, &self.site, session.unwrap(), mark, cue.take());
                threads.spawn(move || worker.run(plan.errands[index]))
            }));
            let command = cued.recv().unwrap();
            std::thread::sleep(plan.delay);
            plan.fault.strike(&self.person, plan, daemon, &command);
            drop(command);
            workers.into_iter().map(|worker| worker.join().unwrap()).collect()
        });
        let mut counts = vec![format!("fault: {:?}", plan.fault)];
        for (index, report) in reports.into_iter().enumerate() {
            self.sessions[index] = report.session;
            self.claims.extend(report.claims);
            counts.extend(report.counts);
        }
        self.wake_persons_tabs(plan.fault);
        let has_lost_connection = self.forget_dead_sessions() && plan.fault.may_end_connection();
        checks::tabs_and_windows(self);
        checks::actions(self);
        counts.extend(checks::cookies(self, has_lost_connection));
        checks::stored_files(self, began);
        counts
    }

    fn start_missing_sessions(&mut self) {
        for session in self.sessions.iter_mut().filter(|session| session.is_none()) {
            let started = self.person.run(&["session", "start"]).ok();
            *session = Some((started["session_id"].as_str().unwrap().to_owned(), started["tab_id"].to_string()));
        }
    }

    /// Starts a session if none is left, since the daemon clears what was left as it connects. Returns whether it did.
    fn forget_dead_sessions(&mut self) -> bool {
        for session in &mut self.sessions {
            session.take_if(|(id, _)| self.person.run(&["tab", "list", "-s", id]).status != 0);
        }
        let is_none_left = self.sessions.iter().all(Option::is_none);
        if is_none_left {
            self.start_missing_sessions();
        }
        is_none_left
    }

    /// As the person would, on finding that their pages have crashed.
    fn wake_persons_tabs(&self, fault: Fault) {
        if fault == Fault::KillRenderer {
            let reload = || self.person.hands.call("tabs.reload", json!([self.lent]));
            reload();
            until("their tab to load", || {
                let status = self.person.tab(&self.lent)["status"].take();
                // Until Chrome has noticed the kill, a reload goes to the dead process and is lost with it.
                if status == "unloaded" {
                    reload();
                }
                status == "complete"
            });
        }
    }
}
