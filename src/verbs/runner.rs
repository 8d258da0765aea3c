//! Runs a command from its request to its outcome: queue, clock, cancellation, receipt and trace.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::operations::{Begun, Operations, forgotten};
use super::row::AnyVerb;
use super::scope::session_required;
use super::{Class, Daemon, Outcome, Reach, Request, Row, hang, remote};
use crate::argument::Time;
use crate::bidi::trace::{self, Trace};
use crate::caller::Caller;
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::page;
use crate::session::feed::Ending;
use crate::session::{Call, EffectState, Intent, Library, Sessions, audit};
use crate::util::one_line;

/// How long past its deadline a verb has to say, in its own words, what it was waiting for.
const GRACE: Duration = Duration::from_secs(2);
/// A verb's default timeout is for its target; the input itself may take this long on a slow page.
const MIN_DEFAULT_LIMIT: Duration = Duration::from_secs(30);

pub struct Runner {
    pub sessions: Arc<Sessions>,
    /// Cancelled to make the daemon exit.
    pub exit: CancellationToken,
    pub started: Instant,
    /// Set by the daemon as it starts.
    pub remote: OnceLock<Arc<dyn remote::Control>>,
    pub(super) operations: Operations,
    pub(super) videos: super::video::Videos,
}

pub struct Finished {
    pub outcome: Outcome,
    call: Arc<Call>,
}

impl Finished {
    /// Tell it when the caller left without confirming that it has the outcome.
    pub fn went_unheard(self) {
        self.call.went_unheard();
    }
}

impl Runner {
    pub fn new(home: Home) -> Arc<Runner> {
        let verbs = super::table().filter(|row| row.reach != Reach::Daemon).map(|row| row.name.to_owned()).collect();
        let sessions = Sessions::new(home, Library::new(page::BUNDLE), verbs);
        Arc::new(Runner {
            sessions,
            exit: CancellationToken::new(),
            started: Instant::now(),
            remote: OnceLock::new(),
            operations: Operations::default(),
            videos: Default::default(),
        })
    }

    pub async fn run(self: &Arc<Self>, request: Request, caller: Caller, cancel: CancellationToken) -> Finished {
        self.run_as(std::convert::identity, request, caller, cancel).await
    }

    /// Runs a command like any other, but inside the turn of one that holds its session's queue.
    pub(super) async fn run_step(
        self: &Arc<Self>,
        step: Request,
        caller: Caller,
        cancel: CancellationToken,
    ) -> Outcome {
        self.run_as(Call::into_step, step, caller, cancel).await.outcome
    }

    async fn run_as(
        self: &Arc<Self>,
        cast: fn(Call) -> Call,
        request: Request,
        caller: Caller,
        cancel: CancellationToken,
    ) -> Finished {
        let Request { row, options, .. } = &request;
        let caller = caller.overwriting_if(options.overwrite);
        let call = Call::new(request.op_id().to_string(), caller, row.timeout);
        let call = Arc::new(cast(call.with_own_timeout(options.timeout.map(Time::get))));
        let intent = Intent { verb: row.name, class: row.class, tab: options.tab_id };
        let daemon =
            Daemon { runner: self.clone(), call: call.clone(), options: options.clone(), intent, session: None };
        let row = *row;
        let outcome = self.begin(request, daemon, cancel).await;
        Finished { outcome: outcome.unwrap_or_else(|error| conclude(row, &call, Err(error))), call }
    }

    async fn begin(&self, request: Request, mut daemon: Daemon, cancel: CancellationToken) -> Result<Outcome> {
        let (row, call) = (request.row, daemon.call.clone());
        remote::admit(&request, &call.caller.principal)?;
        request.check()?;
        if row.reach != Reach::Daemon {
            let id = daemon.session_id().ok_or_else(|| session_required(row.name))?;
            match self.sessions.get(id, &call.caller.principal) {
                Err(why) if row.class.is_action() && daemon.options.op_id.is_some() => {
                    return self.operations.recall(&call, id, request.fingerprint()?, why).await;
                }
                session => daemon.session = Some(session?),
            }
        }
        let trace_file = match &daemon.options.trace {
            Some(path) => Some(call.caller.destination(path).await?),
            None => None,
        };
        let mut kept = None;
        if row.class.is_action() || row.awaits_person {
            let own =
                daemon.options.op_id.as_ref().map(|_| daemon.session.as_deref().ok_or_else(|| own_id_refused(row)));
            let own =
                own.transpose()?.map(|session| request.fingerprint().map(|asked| (session, asked))).transpose()?;
            match self.operations.begin(&call, row.class, own)? {
                Begun::Earlier(operation) => return Ok(operation.wait(None).await),
                Begun::Forgotten => return Ok(forgotten(&call.op_id)),
                Begun::New(operation, receipt) => kept = Some((operation, receipt)),
            }
        }
        let (operation, receipt) = kept.unzip();

        let trace = trace_file.as_ref().map(|_| Trace::start());
        let _listening = trace.clone().zip(daemon.session.clone()).map(|(trace, session)| session.trace_events(trace));
        // A task, so that a wait for the person goes on after its caller has been told `pending`.
        let running = tokio::spawn(trace::recording(trace.clone(), async move {
            let (noted, started) = (daemon.clone(), Instant::now());
            let listed = daemon.session.clone().map(|session| (session.feed.begin(row.name), session));
            let result = tokio::select! {
                biased;
                result = AssertUnwindSafe(execute(row, request.verb, daemon)).catch_unwind() => {
                    result.unwrap_or_else(|_| Err(Code::Internal.because(format!("`{}` failed inside the daemon", row.name))))
                }
                () = cancel.cancelled() => Err(Code::Cancelled.because("the command was interrupted")),
            };
            let outcome = conclude(row, &noted.call, result);
            note(&noted, &outcome, started.elapsed());
            receipt.into_iter().for_each(|receipt| receipt.write(&outcome));
            if let Some((number, session)) = listed {
                session.feed.end(number, ending_of(&outcome));
                cancel.run_until_cancelled(page::video::cue(&session, None)).await;
            }
            outcome
        }));
        let pending = async {
            // Any action may meet a question on its way, but a batch sees that through for its step.
            let operation = operation.filter(|_| row.awaits_person || !call.is_step)?;
            let mut told = operation.clone().wait(None).await;
            if !row.awaits_person {
                call.awaiting_person().await;
                told = operation.wait(Some(Duration::ZERO)).await;
            }
            Some(told).filter(|told| told.code() == Some(Code::Pending))
        };
        let outcome = tokio::select! {
            outcome = running => outcome.map_err(|_| Code::Cancelled.because("the daemon is stopping"))?,
            Some(pending) = pending => pending,
        };
        if let Some((file, trace)) = trace_file.zip(trace)
            && let Err(error) = file.save(trace.to_json_lines().as_bytes()).await
        {
            call.caller.tell(crate::caller::Progress::Notice(format!("The trace was not written: {}", error.message)));
        }
        Ok(outcome)
    }
}

fn own_id_refused(row: &Row) -> Error {
    Code::InvalidArgument.because(format!("--op-id does not apply to `{}`", row.name))
}

async fn execute(row: &'static Row, verb: Box<dyn AnyVerb>, daemon: Daemon) -> Result<Outcome> {
    let Some(session) = daemon.session.clone() else { return on_the_clock(verb, daemon).await };
    let _ticket = session.queue.ticket()?;
    let (mut cut_offs, call) = (session.cut_offs(), daemon.call.clone());
    let in_turn = async {
        let _front = match (row.queued && !daemon.call.is_step, daemon.options.timeout) {
            (false, _) => None,
            (true, None) => Some(session.queue.reach_front().await),
            (true, Some(_)) => {
                let front = async { Ok(session.queue.reach_front().await) };
                Some(daemon.call.within("the session's earlier commands", front).await?)
            }
        };
        daemon.call.start_clock();
        // A page that is being left does not answer either.
        let uses_page = row.reach >= Reach::Tab && row.class != Class::Navigate;
        match on_the_clock(verb, daemon.clone()).await {
            Err(error) if uses_page && error.code == Code::Timeout => Ok(hang::explain(error.into(), daemon).await),
            Ok(outcome) if uses_page && outcome.code() == Some(Code::Timeout) => {
                Ok(hang::explain(outcome, daemon).await)
            }
            result => result,
        }
    };
    tokio::select! {
        biased;
        _ = cut_offs.changed() => Err(cut_offs.borrow().clone()),
        result = in_turn => result,
        never = session.stop_clock_while_asking(&call), if row.queued && row.class.is_action() => never,
    }
}

async fn on_the_clock(verb: Box<dyn AnyVerb>, daemon: Daemon) -> Result<Outcome> {
    let call = daemon.call.clone();
    let floor = if daemon.options.timeout.is_some() { Duration::ZERO } else { MIN_DEFAULT_LIMIT };
    let limit = (call.timeout + GRACE).max(floor);
    tokio::select! {
        biased;
        result = verb.execute(daemon) => result,
        () = call.limit(limit, std::future::pending::<()>()).then(|_| call.caller.transfers_at_rest()) => Err(call.timed_out()),
    }
}

fn conclude(row: &Row, call: &Call, result: Result<Outcome>) -> Outcome {
    let effect = call.effect.state();
    let is_action = row.class.is_action() || effect != EffectState::None;
    let mut outcome = result.unwrap_or_else(|error| call.with_how_far(error).into());
    if is_action {
        outcome = outcome.of_action(&call.op_id, effect);
    }
    // Only the verb and the code: arguments and messages may hold what the person typed or the page showed.
    tracing::debug!(
        verb = row.name,
        code = outcome.code().map(Code::name),
        effect = outcome.effect.map(tracing::field::display)
    );
    outcome
}

/// Of an address only the host, since the rest may hold a flow's secret.
fn ending_of(outcome: &Outcome) -> Ending {
    let text = |name| outcome.fields.get(name)?.as_str();
    let host = || Some(url::Url::parse(text("url")?).ok()?.host_str()?.to_owned());
    let subject = text("target").map(|target| one_line(target, 100)).or_else(host).unwrap_or_default();
    Ending { subject, failure: outcome.code().map(|code| code.name().to_owned()), effect: outcome.effect }
}

fn note(daemon: &Daemon, outcome: &Outcome, duration: Duration) {
    let (Intent { verb, tab, .. }, Some(session)) = (daemon.intent, &daemon.session) else { return };
    let effect = outcome.effect.map(|effect| effect.to_string());
    let (code, effect_state) = (outcome.code().map(Code::name), effect.as_deref());
    daemon.runner.sessions.note(session, audit::Done { verb, tab, code, effect_state, duration });
}

#[cfg(test)]
#[path = "runner_tests.rs"]
mod tests;
