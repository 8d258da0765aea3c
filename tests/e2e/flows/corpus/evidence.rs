//! Weighs an attempt against its oracle. What was not seen is never counted as passed.

use serde::Serialize;

use super::attempt::{Attempt, Solver};
use super::case::Case;
use super::coverage::verbs_in;

/// The verbs that run others, which the adapter does not see.
const OPAQUE_VERBS: [&str; 3] = ["batch", "run", "mcp"];

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The case asks for no evidence of this kind.
    NotAsked,
    Passed,
    Unverified,
    Failed,
}

#[derive(Serialize)]
pub struct Evidence {
    pub verdict: Verdict,
    pub why: Option<String>,
}

impl Verdict {
    pub fn of_all(kinds: [&Evidence; 3]) -> Verdict {
        kinds.iter().map(|evidence| evidence.verdict).max().unwrap()
    }

    pub fn name(self) -> &'static str {
        match self {
            Verdict::NotAsked => "-",
            Verdict::Passed => "passed",
            Verdict::Unverified => "unverified",
            Verdict::Failed => "failed",
        }
    }

    fn because(self, why: impl Into<String>) -> Evidence {
        Evidence { verdict: self, why: Some(why.into()) }
    }
}

const PASSED: Evidence = Evidence { verdict: Verdict::Passed, why: None };

/// The page's evidence, the response's and the adapter's.
pub fn weigh(case: &Case, attempt: &Attempt, solver: &Solver) -> [Evidence; 3] {
    [of_page(case, attempt), of_response(case, attempt), of_adapter(case, attempt, solver)]
}

fn of_page(case: &Case, Attempt { reports, opened_page, .. }: &Attempt) -> Evidence {
    if !opened_page && reports.is_empty() {
        Verdict::Unverified.because("the page was never opened")
    } else if *reports != case.oracle.reports {
        Verdict::Failed.because(format!("it reported {reports:?}, not {:?}", case.oracle.reports))
    } else {
        PASSED
    }
}

fn of_response(Case { oracle, .. }: &Case, attempt: &Attempt) -> Evidence {
    let answer = oracle.answer.iter().map(|expected| match answer_in(&attempt.stdout) {
        None => Verdict::Unverified.because("there is no line with ANSWER:"),
        Some(answer) if answer.eq_ignore_ascii_case(expected) => PASSED,
        Some(answer) => Verdict::Failed.because(format!("the answer is {answer:?}, not {expected:?}")),
    });
    let files = oracle.files.iter().map(|(name, text)| match std::fs::read(attempt.folder.join(name)) {
        Err(_) => Verdict::Unverified.because(format!("there is no {name}")),
        Ok(bytes) if String::from_utf8_lossy(&bytes).contains(text) => PASSED,
        Ok(_) => Verdict::Failed.because(format!("{name} does not hold {text:?}")),
    });
    let worst = answer.chain(files).max_by_key(|evidence| evidence.verdict);
    worst.unwrap_or(Evidence { verdict: Verdict::NotAsked, why: None })
}

/// The last one given, without the Markdown that a model puts around it.
fn answer_in(output: &str) -> Option<&str> {
    let (_, answer) = output.lines().rev().find_map(|line| line.split_once("ANSWER:"))?;
    Some(answer.trim_matches([' ', '*', '`', '"', '.', '\r']))
}

fn of_adapter(case: &Case, attempt: &Attempt, solver: &Solver) -> Evidence {
    let is_scripted = solver.agent.is_none();
    let was_run = |verb: &str| attempt.verbs.iter().any(|run| run == verb);
    // Coverage is read off the solutions, so each must really run the verbs that it names.
    let scripted = if is_scripted { verbs_in(&case.solution) } else { Vec::new() };
    let unseen = case.oracle.uses.iter().chain(&scripted).find(|verb| !was_run(verb));
    match (attempt.status, unseen) {
        (None, _) => Verdict::Failed.because("it was stopped at the time limit"),
        (Some(status), _) if is_scripted && status != 0 => {
            Verdict::Failed.because(format!("the solution exited {status}"))
        }
        _ if attempt.verbs.is_empty() => Verdict::Unverified.because("tabvalet was never called"),
        _ if attempt.sessions_left > 0 => Verdict::Failed.because("it left a session open"),
        (_, Some(verb)) if OPAQUE_VERBS.into_iter().any(was_run) => {
            Verdict::Unverified.because(format!("`{verb}` was not seen, but may have run inside another command"))
        }
        (_, Some(verb)) => Verdict::Failed.because(format!("`{verb}` was never run")),
        (_, None) => PASSED,
    }
}
