//! What one command carries on its way: its caller, its deadline, what it is waiting for and what it has done.

use std::fmt;
use std::sync::Mutex;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};
use tokio::time::Instant;

use super::clock::Clock;
use crate::caller::{Caller, Progress};
use crate::error::{Code, Error, Result};
use crate::util::Locked;

/// A command is stopped by dropping its future. What must happen all the same belongs in a drop guard or a task.
pub struct Call {
    pub op_id: String,
    pub caller: Caller,
    /// `--timeout`, or the verb's default.
    pub timeout: Duration,
    /// Whether the caller gave `--timeout`.
    pub has_own_timeout: bool,
    pub effect: Effect,
    /// Whether it is a step of a command that is at the front of the session's queue already.
    pub is_step: bool,
    so_far: Mutex<Option<(String, Map<String, Value>)>>,
    clock: Clock,
    /// By `clock`, which does not count the time spent waiting for the person.
    started: Mutex<Instant>,
    waiting_for: Mutex<Option<String>>,
    undo: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

impl Call {
    pub fn new(op_id: String, caller: Caller, timeout: Duration) -> Call {
        let started = Mutex::new(Instant::now());
        let (so_far, clock, waiting_for, undo) = Default::default();
        Call {
            op_id,
            caller,
            timeout,
            has_own_timeout: false,
            effect: Effect::default(),
            is_step: false,
            so_far,
            clock,
            started,
            waiting_for,
            undo,
        }
    }

    pub fn with_own_timeout(self, timeout: Option<Duration>) -> Call {
        Call { timeout: timeout.unwrap_or(self.timeout), has_own_timeout: timeout.is_some(), ..self }
    }

    pub fn into_step(self) -> Call {
        Call { is_step: true, ..self }
    }

    /// What the caller is told, beside the cause, if the command is stopped from now on.
    pub fn got_so_far(&self, remark: String, details: Map<String, Value>) {
        *self.so_far.locked() = Some((remark, details));
    }

    pub fn with_how_far(&self, mut error: Error) -> Error {
        if let Some((remark, details)) = self.so_far.locked().take() {
            error.message = format!("{} ({remark})", error.message);
            error.details.extend(details);
        }
        error
    }

    /// Time spent behind the session's other commands does not count against this one.
    pub fn start_clock(&self) {
        *self.started.locked() = self.clock.now();
    }

    /// When to give up waiting. A verb that overruns it is stopped a little later. It moves on in `await_person`.
    pub fn deadline(&self) -> Instant {
        *self.started.locked() + self.timeout + self.clock.lost()
    }

    pub fn remaining(&self) -> Duration {
        self.deadline().saturating_duration_since(Instant::now())
    }

    /// Names the step that a timeout would interrupt, such as "the page to load".
    pub fn waiting_for(&self, what: impl Into<String>) {
        *self.waiting_for.locked() = Some(what.into());
    }

    /// Names a step for as long as it runs.
    pub async fn during<T>(&self, waiting_for: &str, step: impl Future<Output = T>) -> T {
        self.waiting_for(waiting_for);
        let result = step.await;
        *self.waiting_for.locked() = None;
        result
    }

    /// Runs a step until the deadline.
    pub async fn within<T>(&self, waiting_for: &str, step: impl Future<Output = Result<T>>) -> Result<T> {
        self.limit(self.remaining(), self.during(waiting_for, step)).await.ok_or_else(|| self.timed_out())?
    }

    /// Gives up on a step after this long, not counting the time in `await_person`.
    pub async fn limit<T>(&self, length: Duration, step: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            result = step => Some(result),
            () = self.clock.sleep(length) => None,
        }
    }

    /// Waits for an answer that the command turns out to need. That time does not count against its timeout.
    pub async fn await_person<T>(&self, notice: impl Into<String>, answer: impl Future<Output = T>) -> T {
        let (_stopped, step) = (self.clock.stop(), self.status());
        self.waiting_for_person(notice);
        let answer = answer.await;
        *self.waiting_for.locked() = step;
        answer
    }

    /// Returns once the command is in `await_person`.
    pub async fn awaiting_person(&self) {
        self.clock.stopped().await;
    }

    pub fn timed_out(&self) -> Error {
        let waiting_for = self.waiting_for.locked().clone().unwrap_or_else(|| "the browser to answer".to_owned());
        Code::Timeout.because(format!("waited {} for {waiting_for}", humantime::format_duration(self.timeout)))
    }

    /// Tells the caller at once, and again in a `pending` reply, what the person has to do.
    pub fn waiting_for_person(&self, notice: impl Into<String>) {
        let notice = notice.into();
        self.waiting_for(format!("the person: {notice}"));
        self.caller.tell(Progress::Notice(notice));
    }

    pub fn status(&self) -> Option<String> {
        self.waiting_for.locked().clone()
    }

    /// Registers an undo that runs if the reply never reaches the caller, such as stopping a new session.
    pub fn undo_if_unheard(&self, undo: impl FnOnce() + Send + 'static) {
        *self.undo.locked() = Some(Box::new(undo));
    }

    pub fn went_unheard(&self) {
        let undo = self.undo.locked().take();
        undo.into_iter().for_each(|undo| undo());
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EffectState {
    /// No input reached the page, though it may have been scrolled, hovered or focused. Safe to retry.
    #[default]
    None,
    /// Seen to reach its target.
    Committed,
    Unknown,
}

impl fmt::Display for EffectState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            EffectState::None => "none",
            EffectState::Committed => "committed",
            EffectState::Unknown => "unknown",
        })
    }
}

/// What a command has done so far. Whenever the command is stopped, this is what its caller is told.
#[derive(Default)]
pub struct Effect(Mutex<Steps>);

#[derive(Default)]
struct Steps {
    in_doubt: bool,
    committed: bool,
}

impl Effect {
    /// Call before sending anything that could have an effect.
    pub fn dispatching(&self) {
        self.0.locked().in_doubt = true;
    }

    /// What was dispatched was seen to reach its target. A protocol acknowledgement is not evidence.
    pub fn committed(&self) {
        *self.0.locked() = Steps { in_doubt: false, committed: true };
    }

    /// What was last dispatched certainly did nothing. Earlier steps that were committed stay so.
    pub fn came_to_nothing(&self) {
        self.0.locked().in_doubt = false;
    }

    pub fn state(&self) -> EffectState {
        match *self.0.locked() {
            Steps { in_doubt: true, .. } => EffectState::Unknown,
            Steps { committed: true, .. } => EffectState::Committed,
            _ => EffectState::None,
        }
    }
}
