//! Runs the evaluation corpus, with its scripted solutions or with any agent. docs/evaluation.md describes it.

mod attempt;
mod case;
mod coverage;
mod evidence;
mod forms;
mod person;

use serde::Serialize;

pub use attempt::Solver;
pub use case::{Case, find_cases};
pub use coverage::Coverage;
pub use evidence::{Evidence, Verdict};

use crate::support::{Browser, Desk, Setup};

/// How one case went in one browser.
#[derive(Serialize)]
pub struct Trial {
    pub case: String,
    pub browser: &'static str,
    pub verdict: Verdict,
    /// What the page saw.
    pub page: Evidence,
    /// What the agent answered, and the files that it left.
    pub response: Evidence,
    /// What the agent asked of tabvalet.
    pub adapter: Evidence,
    pub seconds: f32,
    /// The agent's standard output and standard error.
    pub output: String,
}

/// Gives each trial to `told` as it ends.
pub fn evaluate(cases: &[Case], browser: Browser, solver: &Solver, mut told: impl FnMut(&Trial)) -> Vec<Trial> {
    let tabs_on_sites = cases.iter().filter_map(Case::person_tab).collect();
    let desk = Desk::with(browser, Setup { tabs_on_sites, ..Setup::default() });
    desk.keep_settings(serde_json::json!({"audit": true, "activity": true}));
    let try_case = |case: &Case| {
        let attempt = attempt::make(&desk, case, solver);
        let [page, response, adapter] = evidence::weigh(case, &attempt, solver);
        let trial = Trial {
            case: case.name.clone(),
            browser: browser.name(),
            verdict: Verdict::of_all([&page, &response, &adapter]),
            page,
            response,
            adapter,
            seconds: attempt.took.as_secs_f32(),
            output: attempt.stdout + &attempt.stderr,
        };
        told(&trial);
        trial
    };
    cases.iter().map(try_case).collect()
}

impl std::fmt::Display for Trial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kinds = [("page", &self.page), ("response", &self.response), ("adapter", &self.adapter)];
        write!(f, "{:22} {:8} {:11}", self.case, self.browser, self.verdict.name())?;
        kinds.iter().try_for_each(|(kind, evidence)| write!(f, " {kind}={:11}", evidence.verdict.name()))?;
        write!(f, " {:.1}s", self.seconds)?;
        let mut remarks = kinds.iter().filter_map(|(kind, evidence)| Some((kind, evidence.why.as_ref()?)));
        remarks.try_for_each(|(kind, why)| write!(f, "\n    {kind}: {why}"))
    }
}
