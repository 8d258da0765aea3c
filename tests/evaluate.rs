//! The evaluation corpus's command line, which `scripts/evaluate` builds and starts.

#[allow(dead_code, unused_imports, unused_macros, reason = "it is the end-to-end tests' own, and they use the rest")]
#[path = "e2e/support/mod.rs"]
mod support;

#[path = "e2e/flows/corpus/mod.rs"]
mod corpus;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use corpus::{Coverage, Solver, Trial, Verdict, evaluate, find_cases};
use support::Browser;

/// Run the evaluation corpus on a virtual screen, in browsers with scratch profiles
#[derive(Parser)]
#[command(bin_name = "scripts/evaluate")]
struct Evaluate {
    /// Only the cases whose names hold one of these
    cases: Vec<String>,
    /// A shell command that gets each goal on standard input and in $GOAL [default: the scripted solutions]
    #[arg(long, value_name = "COMMAND")]
    agent: Option<String>,
    #[arg(long, value_delimiter = ',', default_value = "chrome,firefox", value_parser = ["chrome", "firefox"])]
    browser: Vec<String>,
    /// Generate the forms from these seeds instead
    #[arg(long, value_name = "N", value_delimiter = ',')]
    seed: Vec<u64>,
    /// How long one case may take
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = humantime::parse_duration)]
    limit: Duration,
    /// Also write all results, with each attempt's output, to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Show the goals and the coverage, and run nothing
    #[arg(long)]
    list: bool,
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let Evaluate { cases: wanted, agent, browser, seed, limit, json, list } = Evaluate::parse();
    let mut cases = find_cases(&seed);
    cases.retain(|case| wanted.is_empty() || wanted.iter().any(|part| case.name.contains(part)));
    if cases.is_empty() {
        return Err("no case has such a name; --list shows them".into());
    }
    let coverage = Coverage::of(&cases);
    let (verbs, uncovered) = (coverage.cases_by_verb.len(), coverage.uncovered());
    println!("cases: {}\ncoverage: {} of {verbs} verbs", cases.len(), verbs - uncovered.len());
    if list {
        println!("not covered: {uncovered:?}");
        cases.iter().for_each(|case| println!("{:22} {}", case.name, case.goal));
        return Ok(ExitCode::SUCCESS);
    }
    let (file, solver) = (json.map(std::fs::File::create).transpose()?, Solver { agent, limit });
    let browsers =
        [Browser::Chrome, Browser::Firefox].into_iter().filter(|it| browser.iter().any(|name| name == it.name()));
    let trials: Vec<Trial> =
        browsers.flat_map(|it| evaluate(&cases, it, &solver, |trial| println!("{trial}"))).collect();
    let count = |verdict| trials.iter().filter(|trial| trial.verdict == verdict).count();
    let [passed, unverified, failed] = [Verdict::Passed, Verdict::Unverified, Verdict::Failed].map(count);
    println!("{passed} passed, {unverified} unverified, {failed} failed");
    if let Some(file) = file {
        serde_json::to_writer_pretty(file, &serde_json::json!({"version": 1, "coverage": coverage, "trials": trials}))?;
    }
    Ok(if passed == trials.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
