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
use crate::verbs::Outcome;
use crate::verbs::flows::format::{Flow, Step};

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
    fn failure(&self) -> Option<&Outcome> {
        self.not_started.as_ref().or(self.steps.last().map(|last| &last.outcome).filter(|last| !last.is_ok()))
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

    /// Where and why a lane failed.
    fn trouble_in(&self, lane: &Lane) -> Option<String> {
        let step = lane.steps.len().checked_sub(1).map(|last| &self.flow.steps[last]);
        let place = step.map_or("did not start".to_owned(), |step| format!("failed at line {}", step.line));
        Some(format!("{} {place}: {}", lane.label, lane.failure()?.field("message").unwrap_or_default()))
    }

    /// It fails as its first failing browser did, unless a step's effect is unknown in another.
    pub fn outcome(&self) -> Outcome {
        let failures = Vec::from_iter(self.lanes.iter().filter_map(|lane| Some((lane, lane.failure()?))));
        let in_doubt = failures.iter().find(|(_, failure)| failure.status == Exit::EffectUnknown as u8);
        let decisive = in_doubt.or(failures.first());
        let mut json = Map::from_iter([("ok".to_owned(), decisive.is_none().into())]);
        if let Some((lane, failure)) = decisive {
            let message = self.trouble_in(lane);
            let fields =
                [("code", failure.field("code")), ("message", message.as_deref()), ("hint", failure.field("hint"))];
            json.extend(fields.map(|(name, text)| (name.to_owned(), text.into())));
        }
        json.insert("browsers".to_owned(), self.lanes.iter().map(|lane| self.lane_as_json(lane)).collect());
        let explain = |(lane, failure): &(&Lane, &Outcome)| {
            let [code, hint] = ["code", "hint"].map(|name| failure.field(name).unwrap_or_default());
            format!("error: {code}: {}\nhint: {hint}", self.trouble_in(lane).unwrap_or_default())
        };
        let text = crate::util::printable(&Vec::from_iter(failures.iter().map(explain)).join("\n"));
        Outcome { status: decisive.map_or(Exit::Done as u8, |(_, failure)| failure.status), json, text }
    }

    fn lane_as_json(&self, lane: &Lane) -> Value {
        let step_as_json = |(index, step): (usize, &Step)| {
            let played = lane.steps.get(index);
            json!({
                "line": step.line,
                "step": self.title_of(step),
                "status": Verdict::of(played).name(),
                "ms": played.map(|played| played.took.as_millis()),
                "reply": played.map(|played| &played.outcome.json),
            })
        };
        json!({
            "browser": lane.label,
            "version": lane.version,
            "ok": lane.failure().is_none(),
            "not_started": lane.not_started.as_ref().map(|failure| &failure.json),
            "steps": Value::from_iter(self.flow.steps.iter().enumerate().map(step_as_json)),
        })
    }
}
