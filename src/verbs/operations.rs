//! Receipts: what each action and each wait for the person came to, kept to be asked for again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::{Addressee, Class, Daemon, Outcome, Row};
use crate::caller::Principal;
use crate::error::{Code, Error, Result};
use crate::session::{Call, EffectState, Session};
use crate::util::{Locked, one_line};

pub(super) const MAX_RECEIPTS: usize = 2000;
/// A larger receipt is kept without what the page showed.
const MAX_RECEIPT_BYTES: usize = 4096;
const MAX_OWN_IDS: usize = 100_000;
/// Harnesses kill commands that run for much longer.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub struct Operation {
    id: String,
    /// Whose it is. An id that a caller chose can be guessed, so only its session may ask for it.
    owner: Option<String>,
    /// Of its command, if the caller chose the id.
    fingerprint: Option<Vec<u8>>,
    principal: Principal,
    is_action: bool,
    call: std::sync::Weak<Call>,
    outcome: watch::Receiver<Option<Outcome>>,
}

#[derive(Default)]
pub struct Operations(Mutex<VecDeque<Operation>>);

pub enum Begun {
    New(Operation, Receipt),
    Earlier(Operation),
    /// It ran before, and its receipt has made room for newer ones.
    Forgotten,
}

/// The writing end of an operation.
pub struct Receipt(watch::Sender<Option<Outcome>>);

impl Receipt {
    pub fn write(self, outcome: &Outcome) {
        let mut kept = outcome.clone();
        if outcome.to_text().len() > MAX_RECEIPT_BYTES {
            kept.fields.retain(|_, value| value.to_string().len() < MAX_RECEIPT_BYTES / 4);
            kept.fields.insert("abridged".to_owned(), true.into());
            kept.news.meanwhile.take_if(|told| told.len() > MAX_RECEIPT_BYTES / 4);
            kept.failure.iter_mut().for_each(|failure| failure.message = one_line(&failure.message, 1000));
            kept.wording = format!("{}\n(abridged)", one_line(kept.to_text().lines().next().unwrap_or_default(), 300));
        }
        self.0.send_replace(Some(kept));
    }
}

impl Operations {
    /// `own` is the session and the command's fingerprint, if the caller chose the id.
    pub fn begin(&self, call: &Arc<Call>, class: Class, own: Option<(&Session, Vec<u8>)>) -> Result<Begun> {
        let mut operations = self.0.locked();
        let (owner, fingerprint) = own.clone().map(|(session, asked)| (session.id().to_owned(), asked)).unzip();
        if let Some((session, fingerprint)) = own {
            let mut own_ids = session.state.op_ids.locked();
            match own_ids.get(&call.op_id) {
                Some(first) if *first != fingerprint => {
                    return Err(Code::OpIdReused.because(format!("{} named another action before", call.op_id)));
                }
                Some(_) => {
                    let earlier = operations.iter().find(|known| known.id == call.op_id && known.owner == owner);
                    return Ok(earlier.cloned().map_or(Begun::Forgotten, Begun::Earlier));
                }
                None if own_ids.len() >= MAX_OWN_IDS => {
                    return Err(
                        Code::LimitExceeded.because(format!("a session has at most {MAX_OWN_IDS} ids of its own"))
                    );
                }
                None => own_ids.insert(call.op_id.clone(), fingerprint),
            };
        }
        let (receipt, outcome) = watch::channel(None);
        let (id, is_action) = (call.op_id.clone(), class.is_action());
        let operation = Operation {
            id,
            owner,
            fingerprint,
            principal: call.caller.principal.clone(),
            is_action,
            call: Arc::downgrade(call),
            outcome,
        };
        if operations.len() >= MAX_RECEIPTS {
            let oldest_done = operations.iter().position(|known| known.outcome.borrow().is_some());
            oldest_done.map(|index| operations.remove(index));
        }
        operations.push_back(operation.clone());
        Ok(Begun::New(operation, Receipt(receipt)))
    }

    /// Answers an action with the caller's own id, whose session is gone. It may be a repeat, and must not deny the first.
    pub async fn recall(&self, call: &Call, session: &str, fingerprint: Vec<u8>, why_gone: Error) -> Result<Outcome> {
        let may_be_forgotten = why_gone.code == Code::UnknownSession || self.0.locked().len() >= MAX_RECEIPTS;
        match self.find(&call.op_id, Some(session), &call.caller.principal) {
            Some(earlier) if earlier.fingerprint == Some(fingerprint) => Ok(earlier.wait(None).await),
            None if may_be_forgotten => Ok(Outcome::from(why_gone).of_action(&call.op_id, EffectState::Unknown)),
            _ => Err(why_gone),
        }
    }

    fn find(&self, id: &str, session: Option<&str>, principal: &Principal) -> Option<Operation> {
        let is_meant =
            |known: &&Operation| known.id == id && (known.owner.is_none() || known.owner.as_deref() == session);
        self.0.locked().iter().rev().filter(|known| known.principal == *principal).find(is_meant).cloned()
    }
}

/// The answer to a repeat whose first try may have had its effect.
pub fn forgotten(op_id: &str) -> Outcome {
    let error = Code::OpIdReused.because(format!("{op_id} ran so long ago that its receipt is gone"));
    Outcome::from(error).of_action(op_id, EffectState::Unknown)
}

impl Operation {
    /// Its outcome, or `pending` if it has none after `patience` (by default a minute).
    pub async fn wait(mut self, patience: Option<Duration>) -> Outcome {
        let done = tokio::time::timeout(patience.unwrap_or(PATIENCE), self.outcome.wait_for(Option::is_some)).await;
        done.ok().and_then(|outcome| outcome.ok()?.clone()).unwrap_or_else(|| self.pending())
    }

    fn pending(&self) -> Outcome {
        let status = self.call.upgrade().and_then(|call| call.status());
        let message = status.map_or("still running".to_owned(), |what| format!("still waiting for {what}"));
        let hint = format!("Take up the wait with `tabvalet receipt {} --wait`.", self.id);
        Outcome::pending(message, hint, &self.id, self.is_action)
    }
}

pub static VERBS: &[Row] = &[super::row::<GetReceipt>().open_to_servers().default_tool()];

/// Get the reply of an earlier action, or of a command that answered `pending`
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct GetReceipt {
    /// The op_id of that reply, or your own --op-id
    #[arg(value_name = "OP")]
    #[serde(rename = "op")]
    pub operation: String,
    /// Wait for it to finish
    #[arg(long)]
    #[serde(default)]
    pub wait: bool,
}

impl super::Verb for GetReceipt {
    const NAME: &str = "receipt";
    const EXAMPLE: &str = "receipt 7k2m9x4q1z --wait";
    const CLASS: Class = Class::Read;
    const TIMEOUT: Duration = PATIENCE;
    type On = Daemon;
    type Output = Outcome;

    fn addressee(&self, session: Option<String>) -> Addressee {
        Addressee::Operation { id: self.operation.trim().to_owned(), session }
    }

    async fn run(self, daemon: Daemon) -> Result<Outcome> {
        let operation =
            daemon.runner.operations.find(&self.operation, daemon.session_id(), &daemon.call.caller.principal);
        let unknown = || Code::UnknownOperation.because(format!("no receipt {:?} is kept", self.operation));
        let patience = if self.wait { daemon.call.timeout } else { Duration::ZERO };
        Ok(operation.ok_or_else(unknown)?.wait(Some(patience)).await)
    }
}
