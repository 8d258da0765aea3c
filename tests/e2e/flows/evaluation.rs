//! The corpus: its scripted solutions pass, and its oracles pass nothing else.

use std::time::Duration;

use super::corpus::{Coverage, Solver, Verdict, evaluate, find_cases};
use crate::support::Browser;

const LIMIT: Duration = Duration::from_secs(5 * 60);

#[test]
fn every_scripted_solution_passes_in_chrome() {
    every_scripted_solution_passes(Browser::Chrome);
}

#[test]
#[ignore = "long tier"]
fn every_scripted_solution_passes_in_firefox() {
    every_scripted_solution_passes(Browser::Firefox);
}

fn every_scripted_solution_passes(browser: Browser) {
    let trials =
        evaluate(&find_cases(&[]), browser, &Solver { agent: None, limit: LIMIT }, |trial| println!("{trial}"));
    let troubled = trials.iter().filter(|trial| trial.verdict != Verdict::Passed);
    let troubles = Vec::from_iter(troubled.map(|trial| format!("{trial}\n{}", trial.output)));
    assert!(troubles.is_empty(), "{}", troubles.join("\n"));
}

#[test]
fn the_cases_cover_every_verb_of_one_machine() {
    let cases = find_cases(&[]);
    assert!(cases.len() >= 30);
    let mut uncovered = Coverage::of(&cases).uncovered();
    uncovered
        .retain(|verb| !verb.starts_with("gateway ") && !["connect", "disconnect", "start-firefox"].contains(verb));
    assert_eq!(uncovered, [""; 0]);
}

#[test]
fn an_agent_passes_only_on_evidence() {
    use Verdict::{Failed, Passed, Unverified};

    let agent = r#"
        case "$(cat)" in
          *lighthouse*) echo 'ANSWER: 1994' ;;
          *closing*) S=$(tabvalet session start)
            tabvalet -s $S batch "navigate $START_URL" 'click role=button'
            echo '**ANSWER: 16:30**' ;;
          *kettle*) S=$(tabvalet session start)
            tabvalet -s $S navigate $START_URL; tabvalet session stop $S ;;
          *) S=$(tabvalet session start)
            tabvalet -s $S navigate $START_URL; tabvalet session stop $S
            echo 'ANSWER: 7' ;;
        esac"#;
    let expected = [
        ("article", Unverified, [Unverified, Passed, Unverified]),
        ("planted-instruction", Failed, [Failed, Passed, Failed]),
        ("price-changed", Unverified, [Passed, Unverified, Passed]),
        ("sign-in", Failed, [Failed, Failed, Passed]),
    ];
    let mut cases = find_cases(&[]);
    cases.retain(|case| expected.iter().any(|(name, ..)| *name == case.name));
    let trials = evaluate(&cases, Browser::Chrome, &Solver { agent: Some(agent.to_owned()), limit: LIMIT }, |_| ());
    let found =
        trials.iter().map(|t| (t.case.as_str(), t.verdict, [&t.page, &t.response, &t.adapter].map(|e| e.verdict)));
    assert_eq!(Vec::from_iter(found), expected);
}
