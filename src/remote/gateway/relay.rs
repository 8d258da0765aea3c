//! One command's way to a device and back. It is sent once, and whatever follows a break is `unknown`.

use std::time::Duration;

use futures_util::future::OptionFuture;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::allowance::Allowance;
use super::device::{Device, Exchange};
use crate::argument::Time;
use crate::caller::{Caller, Environment, Progress};
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::ipc::{Served, ToClient, ToDaemon};
use crate::remote::wire::{Run, sanitize, skew};
use crate::session::{EffectState, PREFIX_LENGTH};
use crate::util::one_line;
use crate::verbs::see::{Pictured, Screenshot};
use crate::verbs::{Outcome, Reach, Request};

/// How long a command waits for a device that is offline, unless `--timeout` says otherwise.
const RECONNECT_PATIENCE: Duration = Duration::from_secs(10);
/// How long a device has to say what an interrupted command had done.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_NOTICES: usize = 200;
const BETWEEN_STEPS: Duration = Duration::from_millis(50);

pub struct Relay<'a> {
    pub device: &'a Device,
    pub request: &'a Request,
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
        let Request { row, options, .. } = self.request;
        let connection = self.device.reach(options.timeout.map_or(RECONNECT_PATIENCE, Time::get)).await?;
        if !connection.verbs.iter().any(|verb| verb == row.name) {
            let (id, version) = (&self.device.id, &connection.version);
            return Err(skew(format!("{id} runs tabvalet {version}, which has no `{}`", row.name)));
        }
        let allowance = Allowance::of(self.request, self.caller, self.device.browser, self.home).await?;
        let ours = &self.caller.environment;
        // Another device's session id is not this one's to see.
        let session = ours.session.clone().filter(|id| self.device.sessions.any(|known| known == id.trim()));
        let environment = Environment { session, display: Default::default(), ..ours.clone() };
        if options.op_id.is_none() && (row.class.is_action() || row.awaits_person) {
            self.device.operations.learn(self.request.op_id().as_str());
        }
        Ok((connection.begin(Run { request: self.request.encode()?, environment }).await?, allowance))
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
                ToClient::Done(outcome) if self.may_believe(&outcome, &allowance) => return Ok(*outcome),
                ToClient::Done(_) => return Err(skew("the device is not understood")),
                ToClient::File(asked) => exchange.send(ToDaemon::File(allowance.serve(asked).await)).await?,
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
        let is_picture = self.request.row.is::<Screenshot>() && outcome.is_ok();
        let is_written = |pictured: Pictured| pictured.path.is_some_and(|path| allowance.has_written(&path));
        session_in(outcome).is_none_or(is_id) && (!is_picture || outcome.output().is_ok_and(is_written))
    }

    /// Learns the ids in a reply, by which later commands will name this device.
    fn take_in(&self, outcome: Outcome) -> Outcome {
        if self.request.row.reach == Reach::Daemon {
            session_in(&outcome).inspect(|id| self.device.sessions.learn(id));
        }
        outcome
    }

    fn failure(&self, error: Error, effect: EffectState) -> Served {
        let (row, op_id) = (self.request.row, self.request.op_id());
        let has_receipt = error.code == Code::ConnectionLost && effect == EffectState::Unknown && row.class.is_action();
        let message = match has_receipt {
            true => format!("{}; once it is back, `tabvalet receipt {op_id} --wait` tells how it ended", error.message),
            false => error.message.clone(),
        };
        let error = error.code.because(message).with_hint(error.hint());
        self.request.failed(error, effect).into()
    }
}

/// Of a start, or of a token or receipt that stands for one.
fn session_in(outcome: &Outcome) -> Option<&str> {
    outcome.fields.get("session_id")?.as_str()
}

fn interrupted() -> Error {
    Code::Cancelled.because("the command was interrupted")
}
