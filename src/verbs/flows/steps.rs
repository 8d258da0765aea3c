//! Running several commands in one turn, and what they come to.

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::caller::Progress;
use crate::error::Code;
use crate::session::{Call, EffectState, Turn};
use crate::verbs::scope::Conductor;
use crate::verbs::{Failure, Outcome, Request};

impl Conductor {
    /// Runs one step, whose effect becomes the batch's.
    pub(super) async fn perform(&self, mut step: Request) -> Outcome {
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
pub(super) struct Tally {
    /// Each step's line and verb.
    steps: Vec<(usize, &'static str)>,
    outcomes: Vec<Outcome>,
}

impl Tally {
    pub fn of(steps: impl Iterator<Item = (usize, &'static str)>) -> Tally {
        Tally { steps: steps.collect(), outcomes: Vec::new() }
    }

    pub fn begin_step(&self, call: &Call) {
        let (done, total) = (self.outcomes.len(), self.steps.len());
        call.caller.tell(Progress::Step {
            what: self.steps[done].1.to_owned(),
            done: done as u64,
            total: total as u64,
        });
        call.got_so_far(format!("during step {} of {total}; those before it completed", done + 1), self.details());
    }

    pub fn goes_on_after(&mut self, outcome: Outcome) -> bool {
        let is_ok = outcome.is_ok();
        self.outcomes.push(outcome);
        is_ok
    }

    fn completed(&self) -> usize {
        self.outcomes.iter().filter(|outcome| outcome.is_ok()).count()
    }

    fn details(&self) -> Map<String, Value> {
        let entry = |(&(line, verb), outcome): (&(usize, &str), &Outcome)| {
            let place = [("line".to_owned(), line.into()), ("verb".to_owned(), verb.into())];
            Value::Object(outcome.to_json().into_iter().chain(place).collect())
        };
        let steps = self.steps.iter().zip(&self.outcomes).map(entry).collect();
        let details = [("completed", self.completed().into()), ("total", self.steps.len().into()), ("steps", steps)];
        Map::from_iter(details.map(|(name, value)| (name.to_owned(), value)))
    }

    /// For steps whose replies each name their target. Only a failure needs their numbers.
    pub fn into_unnumbered_outcome(self) -> Outcome {
        let lines = Vec::from_iter(self.outcomes.iter().map(briefly));
        let outcome = self.into_outcome();
        if outcome.is_ok() { Outcome { wording: lines.join("\n"), ..outcome } } else { outcome }
    }

    /// A batch fails as its last step did.
    pub fn into_outcome(self) -> Outcome {
        let (completed, total) = (self.completed(), self.steps.len());
        let told = self.steps.iter().zip(&self.outcomes).zip(1..);
        let mut lines =
            Vec::from_iter(told.map(|(((_, verb), outcome), n)| format!("{n}. {verb}: {}", briefly(outcome))));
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

/// A step that went as it should needs no receipt of its own in the text.
fn briefly(outcome: &Outcome) -> String {
    let is_plain = outcome.is_ok() && outcome.effect != Some(EffectState::Unknown);
    Outcome { effect: outcome.effect.filter(|_| !is_plain), ..outcome.clone() }.to_text()
}
