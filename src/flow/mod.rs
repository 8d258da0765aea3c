//! Runs one flow in several browsers side by side, and reports how they compare. It knows nothing of browsers.

mod differences;
mod html;
mod junit;
mod lane;
mod table;

use std::time::Duration;

use serde_json::{Map, Value, json};

pub use lane::{Driver, Seat};

use crate::error::Exit;
use crate::verbs::flows::format::{Flow, Step};
use crate::verbs::{Failure, Outcome};

/// What a flow came to in each browser.
pub struct Run {
    pub name: String,
    pub flow: Flow,
    pub lanes: Vec<Lane>,
}

/// One browser's part of a run.
pub struct Lane {
    /// The heading of its column.
    pub label: String,
    pub version: String,
    /// Why no step could run.
    pub not_started: Option<Outcome>,
    /// Up to the first that failed.
    pub steps: Vec<Played>,
    /// A WebM of all of them, if one was asked for.
    pub video: Option<Vec<u8>>,
}

pub struct Played {
    pub outcome: Outcome,
    pub took: Duration,
    /// The viewport afterwards, as a PNG.
    pub picture: Option<Vec<u8>>,
    /// The snapshot afterwards, without what differs between any two sessions.
    pub outline: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Passed,
    Failed,
    Skipped,
}

impl Verdict {
    fn of(played: Option<&Played>) -> Verdict {
        match played {
            Some(played) if played.outcome.is_ok() => Verdict::Passed,
            Some(_) => Verdict::Failed,
            None => Verdict::Skipped,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Verdict::Passed => "passed",
            Verdict::Failed => "failed",
            Verdict::Skipped => "skipped",
        }
    }
}

impl Lane {
    fn failure(&self) -> Option<&Failure> {
        self.not_started.as_ref().or(self.steps.last().map(|last| &last.outcome))?.failure.as_ref()
    }

    fn took(&self) -> Duration {
        self.steps.iter().map(|played| played.took).sum()
    }
}

impl Run {
    /// Columns that would have one heading are numbered.
    pub fn new(name: String, flow: Flow, mut lanes: Vec<Lane>) -> Run {
        let labels = Vec::from_iter(lanes.iter().map(|lane| lane.label.clone()));
        for (index, lane) in lanes.iter_mut().enumerate() {
            if labels.iter().filter(|label| **label == lane.label).count() > 1 {
                lane.label = format!("{}-{}", lane.label, index + 1);
            }
        }
        Run { name, flow, lanes }
    }

    /// The step as a report shows it.
    fn title_of(&self, step: &Step) -> String {
        self.flow.mask(&step.source)
    }

    /// A lane's failure, with where it happened.
    fn trouble_in(&self, lane: &Lane) -> Option<Failure> {
        let step = lane.steps.len().checked_sub(1).map(|last| &self.flow.steps[last]);
        let place = step.map_or("did not start".to_owned(), |step| format!("failed at line {}", step.line));
        let failure = lane.failure()?.clone();
        Some(Failure { message: format!("{} {place}: {}", lane.label, failure.message), ..failure })
    }

    /// It fails as its first failing browser did, unless a step's effect is unknown in another.
    pub fn outcome(&self) -> Outcome {
        let failures = Vec::from_iter(self.lanes.iter().filter_map(|lane| self.trouble_in(lane)));
        let in_doubt = failures.iter().find(|failure| failure.exit == Exit::EffectUnknown);
        let browsers = self.lanes.iter().map(|lane| self.lane_as_json(lane)).collect();
        Outcome {
            failure: in_doubt.or(failures.first()).cloned(),
            fields: Map::from_iter([("browsers".to_owned(), browsers)]),
            wording: Vec::from_iter(failures.iter().map(Failure::to_string)).join("\n"),
            ..Outcome::default()
        }
    }

    fn lane_as_json(&self, lane: &Lane) -> Value {
        let step_as_json = |(index, step): (usize, &Step)| {
            let played = lane.steps.get(index);
            json!({
                "line": step.line,
                "step": self.title_of(step),
                "status": Verdict::of(played).name(),
                "ms": played.map(|played| played.took.as_millis()),
                "reply": played.map(|played| played.outcome.to_json()),
            })
        };
        json!({
            "browser": lane.label,
            "version": lane.version,
            "ok": lane.failure().is_none(),
            "not_started": lane.not_started.as_ref().map(Outcome::to_json),
            "steps": Value::from_iter(self.flow.steps.iter().enumerate().map(step_as_json)),
        })
    }
}
