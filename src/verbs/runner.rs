//! Runs a command from its words to its outcome: queue, clock, cancellation, receipt and trace.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use clap::ArgMatches;
use futures_util::FutureExt;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::operations::{Begun, Operations};
use super::scope::session_required;
use super::{Invocation, Outcome, Reach, Request, Row, remote};
use crate::bidi::trace::{self, Trace};
use crate::caller::Caller;
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::page;
use crate::session::{Call, EffectState, Intent, Library, Sessions, audit};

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
        })
    }

    pub async fn run(self: &Arc<Self>, invocation: Invocation, caller: Caller, cancel: CancellationToken) -> Finished {
        self.run_as(std::convert::identity, invocation, caller, cancel).await
    }

    /// Runs a command like any other, but inside the turn of one that holds its session's queue.
    pub(super) async fn run_step(
        self: &Arc<Self>,
        step: Invocation,
        caller: Caller,
        cancel: CancellationToken,
    ) -> Outcome {
        self.run_as(Call::into_step, step, caller, cancel).await.outcome
    }

    async fn run_as(
        self: &Arc<Self>,
        cast: fn(Call) -> Call,
        invocation: Invocation,
        caller: Caller,
        cancel: CancellationToken,
    ) -> Finished {
        let Invocation { row, options, op_id, .. } = &invocation;
        let caller = caller.overwriting_if(options.overwrite);
        let call = Arc::new(cast(Call::new(op_id.clone(), caller, options.timeout.unwrap_or(row.timeout))));
        let intent = Intent { verb: row.name, class: row.class, tab: options.tab_id };
        let request =
            Request { runner: self.clone(), call: call.clone(), options: options.clone(), intent, session: None };
        let row = *row;
        let outcome = self.begin(invocation, request, cancel).await;
        Finished { outcome: outcome.unwrap_or_else(|error| conclude(row, &call, Err(error))), call }
    }

    async fn begin(&self, invocation: Invocation, mut request: Request, cancel: CancellationToken) -> Result<Outcome> {
        let (row, call) = (invocation.row, request.call.clone());
        remote::admit(&invocation, &call.caller.principal)?;
        if row.reach != Reach::Daemon {
            let id = request.session_id().ok_or_else(|| session_required(row.name))?;
            request.session = Some(self.sessions.get(id, &call.caller.principal)?);
        }
        let trace_file = match &request.options.trace {
            Some(path) => Some(call.caller.destination(path).await?),
            None => None,
        };
        let mut kept = None;
        if row.class.is_action() || row.awaits_person {
            let own =
                request.options.op_id.as_ref().map(|_| request.session.as_deref().ok_or_else(|| own_id_refused(row)));
            let own = own.transpose()?.map(|session| (session, invocation.fingerprint()));
            match self.operations.begin(&call, row.class, own)? {
                Begun::Earlier(operation) => return Ok(operation.wait(None).await),
                Begun::New(operation, receipt) => kept = Some((operation, receipt)),
            }
        }
        let (operation, receipt) = kept.unzip();

        let trace = trace_file.as_ref().map(|_| Trace::start());
        let _listening = trace.clone().zip(request.session.clone()).map(|(trace, session)| session.trace_events(trace));
        // A task, so that a wait for the person goes on after its caller has been told `pending`.
        let running = tokio::spawn(trace::recording(trace.clone(), async move {
            let (noted, started) = (request.clone(), Instant::now());
            let result = tokio::select! {
                biased;
                result = AssertUnwindSafe(execute(row, invocation.matches, request)).catch_unwind() => {
                    result.unwrap_or_else(|_| Err(Code::Internal.because(format!("`{}` failed inside the daemon", row.name))))
                }
                () = cancel.cancelled() => Err(Code::Cancelled.because("the command was interrupted")),
            };
            let outcome = conclude(row, &noted.call, result);
            note(&noted, &outcome, started.elapsed());
            receipt.into_iter().for_each(|receipt| receipt.write(&outcome));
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
            Some(told).filter(|told| told.field("code") == Some(Code::Pending.name()))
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

async fn execute(row: &'static Row, matches: ArgMatches, request: Request) -> Result<Outcome> {
    let Some(session) = request.session.clone() else { return on_the_clock(row, matches, request).await };
    let _ticket = session.queue.ticket()?;
    let (mut cut_offs, call) = (session.cut_offs(), request.call.clone());
    let in_turn = async {
        let _front = match (row.queued && !request.call.is_step, request.options.timeout) {
            (false, _) => None,
            (true, None) => Some(session.queue.reach_front().await),
            (true, Some(_)) => {
                let front = async { Ok(session.queue.reach_front().await) };
                Some(request.call.within("the session's earlier commands", front).await?)
            }
        };
        request.call.start_clock();
        on_the_clock(row, matches, request).await
    };
    tokio::select! {
        biased;
        _ = cut_offs.changed() => Err(cut_offs.borrow().clone()),
        result = in_turn => result,
        never = session.stop_clock_while_asking(&call), if row.queued && row.class.is_action() => never,
    }
}

async fn on_the_clock(row: &'static Row, matches: ArgMatches, request: Request) -> Result<Outcome> {
    let call = request.call.clone();
    let floor = if request.options.timeout.is_some() { Duration::ZERO } else { MIN_DEFAULT_LIMIT };
    let limit = (call.timeout + GRACE).max(floor);
    tokio::select! {
        biased;
        result = (row.run)(matches, request) => result,
        () = call.limit(limit, std::future::pending::<()>()).then(|_| call.caller.transfers_at_rest()) => Err(call.timed_out()),
    }
}

fn conclude(row: &Row, call: &Call, result: Result<Outcome>) -> Outcome {
    let effect = call.effect.state();
    let is_action = row.class.is_action() || effect != EffectState::None;
    let result = result.map_err(|error| call.with_how_far(error));
    let outcome = Outcome::new(result, is_action.then_some((&call.op_id, effect)));
    // Only the verb and the code: arguments and messages may hold what the person typed or the page showed.
    tracing::debug!(verb = row.name, code = outcome.field("code"), effect = outcome.field("effect_state"));
    outcome
}

fn note(request: &Request, outcome: &Outcome, duration: Duration) {
    let (Intent { verb, tab, .. }, Some(session)) = (request.intent, &request.session) else { return };
    let (code, effect_state) = (outcome.field("code"), outcome.field("effect_state"));
    request.runner.sessions.note(session, audit::Done { verb, tab, code, effect_state, duration });
}
