//! A run as JUnit XML: a suite for each browser, and a case for each step.

use std::io;
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Lane, Run};
use crate::util::printable;
use crate::verbs::Outcome;

impl Run {
    pub fn to_junit(&self) -> io::Result<Vec<u8>> {
        let mut report = Report::new(in_xml(&self.name));
        report.set_time(self.lanes.iter().map(Lane::took).max().unwrap_or_default());
        report.add_test_suites(self.lanes.iter().map(|lane| self.suite_of(lane)));
        report.to_string().map(String::into_bytes).map_err(io::Error::other)
    }

    fn suite_of(&self, lane: &Lane) -> TestSuite {
        let suite_name = in_xml(&format!("{} [{}]", self.name, lane.label));
        let mut suite = TestSuite::new(&suite_name);
        suite.set_time(lane.took());
        let mut add = |name: &str, took, status| {
            let mut case = TestCase::new(in_xml(name), status);
            case.set_classname(&suite_name).set_time(took);
            suite.add_test_case(case);
        };
        // A browser that did not start counts as one more case, which is an error.
        if let Some(failure) = &lane.not_started {
            add("session start", Duration::ZERO, failed(NonSuccessKind::Error, failure));
        }
        for (index, step) in self.flow.steps.iter().enumerate() {
            let played = lane.steps.get(index);
            let status = match played.map(|played| &played.outcome) {
                Some(outcome) if outcome.is_ok() => TestCaseStatus::success(),
                Some(failure) => failed(NonSuccessKind::Failure, failure),
                None => TestCaseStatus::skipped(),
            };
            let took = played.map_or(Duration::ZERO, |played| played.took);
            add(&format!("line {}: {}", step.line, self.title_of(step)), took, status);
        }
        suite
    }
}

fn failed(kind: NonSuccessKind, outcome: &Outcome) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    if let Some(failure) = &outcome.failure {
        status.set_type(failure.code.name()).set_message(in_xml(&failure.message));
    }
    status.set_description(in_xml(&outcome.to_text()));
    status
}

/// Without the characters that XML cannot hold in any form.
fn in_xml(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "")
}
