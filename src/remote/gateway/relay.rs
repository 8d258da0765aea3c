//! One command's way to a device and back. It is sent once, and whatever follows a break is `unknown`.

use std::path::Path;
use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::allowance::Allowance;
use super::device::{Device, Exchange};
use crate::caller::{Caller, Environment, Progress};
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::ipc::{Served, ToClient, ToDaemon};
use crate::remote::wire::{Run, sanitize, skew};
use crate::session::{EffectState, PREFIX_LENGTH};
use crate::util::{one_line, printable};
use crate::verbs::{Invocation, Outcome, Reach};

/// How long a command waits for a device that is offline, unless `--timeout` says otherwise.
const RECONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// How long a device has to say what an interrupted command had done.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_NOTICES: usize = 200;
const BETWEEN_STEPS: Duration = Duration::from_millis(50);

pub struct Relay<'a> {
    pub device: &'a Device,
    pub invocation: &'a Invocation,
    pub caller: &'a Caller,
    pub cancel: &'a CancellationToken,
    pub home: &'a Home,
}

impl Relay<'_> {
    pub async fn run(&self) -> Served {
        let (mut exchange, allowance) = match self.cancel.run_until_cancelled(self.send()).await {
            Some(Ok(sent)) => sent,
            Some(Err(error)) => return self.failure(error, EffectState::None),
            None => return self.failure(interrupted(), EffectState::None),
        };
        let followed = tokio::select! {
            biased;
            why = self.device.unpaired() => Err(why),
            followed = self.follow(&mut exchange, allowance) => followed,
        };
        match followed {
            Ok(outcome) => {
                let confirm = |heard| {
                    if heard {
                        tokio::spawn(async move { exchange.send(ToDaemon::Heard).await });
                    }
                };
                Served { outcome: self.take_in(outcome), settle: Box::new(confirm) }
            }
            Err(error) => self.failure(error, EffectState::Unknown),
        }
    }

    async fn send(&self) -> Result<(Exchange, Allowance)> {
        let Invocation { row, options, op_id, words, .. } = self.invocation;
        let connection = self.device.reach(options.timeout.unwrap_or(RECONNECT_PATIENCE)).await?;
        if !connection.verbs.iter().any(|verb| verb == row.name) {
            let (id, version) = (&self.device.id, &connection.version);
            return Err(skew(format!("{id} runs tabvalet {version}, which has no `{}`", row.name)));
        }
        let allowance = Allowance::of(self.invocation, self.caller, self.device.browser, self.home).await?;
        let ours = &self.caller.environment;
        // Another device's session id is not this one's to see.
        let session = ours.session.clone().filter(|id| self.device.sessions.any(|known| known == id.trim()));
        let environment = Environment { session, display: Default::default(), ..ours.clone() };
        if options.op_id.is_none() && (row.class.is_action() || row.awaits_person) {
            self.device.operations.learn(op_id);
        }
        Ok((connection.begin(Run { op_id: op_id.clone(), words: words.clone(), environment }).await?, allowance))
    }

    async fn follow(&self, exchange: &mut Exchange, mut allowance: Allowance) -> Result<Outcome> {
        let (mut notices, mut next_step) = (0, Instant::now());
        let mut give_up_at = None;
        loop {
            let message = tokio::select! {
                biased;
                () = self.cancel.cancelled(), if give_up_at.is_none() => {
                    give_up_at = Some(Instant::now() + CANCEL_TIMEOUT);
                    exchange.send(ToDaemon::Cancel).await?;
                    continue;
                }
                Some(()) = OptionFuture::from(give_up_at.map(sleep_until)) => return Err(interrupted()),
                message = exchange.receive() => message?,
            };
            match message {
                ToClient::Done(outcome) if self.may_believe(&outcome, &allowance) => return Ok(outcome),
                ToClient::Done(_) => return Err(skew("the device is not understood")),
                ToClient::File(request) => exchange.send(ToDaemon::File(allowance.serve(request).await)).await?,
                // The caller's queue has no bound of its own.
                ToClient::Progress(Progress::Notice(notice)) if notices < MAX_NOTICES => {
                    notices += 1;
                    self.caller.tell(Progress::Notice(one_line(&notice, 1000)));
                }
                ToClient::Progress(Progress::Step { what, done, total }) if Instant::now() >= next_step => {
                    next_step = Instant::now() + BETWEEN_STEPS;
                    self.caller.tell(Progress::Step { what: sanitize(&what), done, total });
                }
                ToClient::Progress(_) | ToClient::Hello(_) => {}
            }
        }
    }

    /// Front ends put a session's id into further commands, and read the file that a screenshot names.
    fn may_believe(&self, outcome: &Outcome, allowance: &Allowance) -> bool {
        let is_id = |id: &str| id.len() > PREFIX_LENGTH && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_picture = self.invocation.row.name == "screenshot" && outcome.is_ok();
        outcome.field("session_id").is_none_or(is_id)
            && (!is_picture || outcome.field("path").is_some_and(|path| allowance.has_written(Path::new(path))))
    }

    /// Learns the ids in a reply, by which later commands will name this device.
    fn take_in(&self, outcome: Outcome) -> Outcome {
        if self.invocation.row.reach == Reach::Daemon {
            outcome.field("session_id").inspect(|id| self.device.sessions.learn(id));
        }
        Outcome { text: printable(&outcome.text), ..outcome }
    }

    fn failure(&self, error: Error, effect: EffectState) -> Served {
        let Invocation { row, op_id, .. } = self.invocation;
        let has_receipt = error.code == Code::ConnectionLost && effect == EffectState::Unknown && row.class.is_action();
        let message = match has_receipt {
            true => format!("{}; once it is back, `tabvalet receipt {op_id} --wait` tells how it ended", error.message),
            false => error.message.clone(),
        };
        let error = error.code.because(message).with_hint(error.hint());
        Outcome::new(Err(error), row.class.is_action().then_some((op_id, effect))).into()
    }
}

fn interrupted() -> Error {
    Code::Cancelled.because("the command was interrupted")
}
