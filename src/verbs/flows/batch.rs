//! `batch`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::format::{Flow, Given, Playback, Step, name_of};
use crate::argument::exactly_one;
use crate::caller::{Caller, Progress};
use crate::error::{Code, Result};
use crate::session::{EffectState, Turn};
use crate::verbs::scope::Conductor;
use crate::verbs::{Class, Failure, NamedFile, Outcome, Request, Verb};

/// Run several steps in one call, and stop at the first that does not complete
///
/// A step is a command without `tabvalet` and `--session`. No other command of the session comes between them.
/// --timeout is for all of them together, and --tab-id for each that names no tab itself.
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Batch {
    /// The steps, one to an argument or one to a line
    #[arg(value_name = "STEP")]
    #[serde(default, rename = "step")]
    steps: Vec<String>,
    /// Take the steps from a flow file, or with - from standard input
    #[arg(short, long, value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    variables: Given,
}

impl Verb for Batch {
    const NAME: &str = "batch";
    const EXAMPLE: &str = "batch 'fill @e1 --value Ada' 'click @e2' 'wait --text Saved'";
    /// It sends no input itself; each step passes the gate in its own class.
    const CLASS: Class = Class::Arrange;
    const TIMEOUT: Duration = Duration::from_secs(10 * 60);
    type On = Conductor;
    type Output = Outcome;

    fn check(&self) -> Result<()> {
        exactly_one(&[("STEP", !self.steps.is_empty()), ("--file", self.file.is_some())])
    }

    fn files(&self) -> Vec<NamedFile> {
        [NamedFile::read(&self.file), NamedFile::read(&self.variables.var_file)].concat()
    }

    async fn run(self, conductor: Conductor) -> Result<Outcome> {
        let Turn { call, session, .. } = &conductor.turn;
        let flow = call.within("the steps to be read", self.read(&call.caller)).await?;
        let mut playback = Playback::new(&flow, &session.host.kind().to_string());
        let mut tally = Tally { flow: &flow, outcomes: Vec::new() };
        for step in &flow.steps {
            let (done, total) = (tally.outcomes.len() as u64, flow.steps.len() as u64);
            call.caller.tell(Progress::Step { what: step.verb.to_owned(), done, total });
            call.got_so_far(format!("during step {} of {total}; those before it completed", done + 1), tally.details());
            let outcome = match playback.request(step) {
                Ok(request) => conductor.perform(request).await,
                Err(error) => error.into(),
            };
            let outcome = playback.conclude(step, outcome);
            let goes_on = outcome.is_ok();
            tally.outcomes.push(outcome);
            if !goes_on {
                break;
            }
        }
        Ok(tally.into_outcome())
    }
}

impl Batch {
    pub(in crate::verbs) async fn read(&self, caller: &Caller) -> Result<Flow> {
        let variables = self.variables.gather(BTreeMap::new(), async |path| caller.read(path).await).await?;
        let Some(path) = &self.file else {
            return Flow::parse("the batch", self.steps.join("\n").as_bytes(), variables);
        };
        Flow::parse(&name_of(path), &caller.read(path).await?, variables)
    }
}

impl Conductor {
    /// Runs one step, whose effect becomes the batch's.
    async fn perform(&self, mut step: Request) -> Outcome {
        let Turn { call, session, intent } = &self.turn;
        step.options.session = Some(session.id().to_owned());
        step.options.tab_id = step.options.tab_id.or(intent.tab);
        if step.row.class.is_action() {
            call.effect.dispatching();
        }
        // The step runs in a task of its own, which must not outlive an interrupted batch.
        let cancel = CancellationToken::new();
        let interrupted = cancel.clone().drop_guard();
        let mut running = std::pin::pin!(self.daemon.runner.run_step(step, call.caller.clone(), cancel.clone()));
        let outcome = match call.limit(call.remaining(), &mut running).await {
            Some(outcome) => outcome,
            None => {
                cancel.cancel();
                self.out_of_time(running.await)
            }
        };
        // A question to the person that is `pending` stays up.
        interrupted.disarm();
        match outcome.effect {
            Some(EffectState::Committed) => call.effect.committed(),
            Some(EffectState::Unknown) => call.effect.dispatching(),
            Some(EffectState::None) | None => call.effect.came_to_nothing(),
        }
        outcome
    }

    /// Gives the true cause for a step that was cancelled because the batch's time ran out.
    fn out_of_time(&self, cancelled: Outcome) -> Outcome {
        if cancelled.code() != Some(Code::Cancelled) {
            return cancelled;
        }
        self.turn.call.waiting_for("the batch to finish");
        let timed_out = cancelled.failing(self.turn.call.timed_out());
        match timed_out.op_id.clone().zip(timed_out.effect) {
            Some((op_id, effect)) => timed_out.of_action(&op_id, effect),
            None => timed_out,
        }
    }
}

/// What the steps have come to so far.
struct Tally<'f> {
    flow: &'f Flow,
    outcomes: Vec<Outcome>,
}

impl Tally<'_> {
    fn completed(&self) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.is_ok()).count()
    }

    fn details(&self) -> Map<String, Value> {
        let entry = |(step, outcome): (&Step, &Outcome)| {
            let place = [("line".to_owned(), step.line.into()), ("verb".to_owned(), step.verb.into())];
            Value::Object(outcome.to_json().into_iter().chain(place).collect())
        };
        let steps = self.flow.steps.iter().zip(&self.outcomes).map(entry).collect();
        let details =
            [("completed", self.completed().into()), ("total", self.flow.steps.len().into()), ("steps", steps)];
        Map::from_iter(details.map(|(name, value)| (name.to_owned(), value)))
    }

    /// A batch fails as its last step did.
    fn into_outcome(self) -> Outcome {
        let (completed, total) = (self.completed(), self.flow.steps.len());
        let told = self.flow.steps.iter().zip(&self.outcomes).zip(1..);
        let mut lines =
            Vec::from_iter(told.map(|((step, outcome), n)| format!("{n}. {}: {}", step.verb, outcome.to_text())));
        let stopped = format!("stopped at step {} of {total}", completed + 1);
        let failure = self.outcomes.last().and_then(|last| last.failure.clone()).map(|failure| Failure {
            message: format!("{stopped}: {}", failure.message),
            hint: failure.hint + if completed > 0 { " Do not repeat the steps that completed." } else { "" },
            ..failure
        });
        lines.push(match failure {
            None => format!("completed {total} of {total} steps"),
            Some(_) if completed > 0 => format!("{stopped}; do not repeat the steps before it"),
            Some(_) => stopped,
        });
        Outcome { failure, fields: self.details(), wording: lines.join("\n"), ..Outcome::default() }
    }
}
