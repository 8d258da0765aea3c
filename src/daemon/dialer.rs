//! Sends a front end's commands to the daemon, each on a connection of its own.

use tokio_util::sync::CancellationToken;

use super::reach;
use crate::caller::Environment;
use crate::error::{Code, Result};
use crate::home::Home;
use crate::ipc::{Client, Observer};
use crate::session::EffectState;
use crate::verbs::operations::GetReceipt;
use crate::verbs::{Outcome, Request, Verb};

#[derive(Clone)]
pub struct Dialer {
    pub home: Home,
    /// Whether to start a daemon if none is running.
    pub may_start: bool,
}

impl Dialer {
    pub fn from_env() -> Result<Dialer> {
        let may_start = !matches!(std::env::var("TABVALET_AUTO_START").as_deref(), Ok("0" | "false" | "no" | "off"));
        Ok(Dialer { home: Home::from_env()?, may_start })
    }

    /// A connection for this command, or else its outcome: it failed, and certainly did nothing.
    pub async fn connect(&self, request: &Request) -> Result<Client, Box<Outcome>> {
        let unsent = |error| Box::new(request.failed(error, EffectState::None));
        request.check().map_err(unsent)?;
        reach(&self.home, self.may_start).await.map_err(unsent)
    }

    /// Runs a command that names its own session: `TABVALET_SESSION` is not passed on, nor is standard input.
    pub async fn run(&self, request: &Request, observer: Observer<'_>, cancel: &CancellationToken) -> Outcome {
        let mut client = match self.connect(request).await {
            Ok(client) => client,
            Err(unsent) => return *unsent,
        };
        let environment = Environment { session: None, without_input: true, ..Environment::of_this_process() };
        let outcome = client.run(request, environment, observer, cancel).await;
        client.heard().await;
        outcome
    }

    /// The same, but it waits on where the daemon answers `pending`.
    pub async fn run_to_end(&self, request: &Request, observer: Observer<'_>, cancel: &CancellationToken) -> Outcome {
        let mut outcome = self.run(request, observer, cancel).await;
        while let (Some(Code::Pending), Some(operation)) = (outcome.code(), outcome.op_id.clone()) {
            let receipt = Request::new(GetReceipt { operation, wait: true });
            outcome = self.run(&receipt.in_session(request.options.session.as_deref()), observer, cancel).await;
        }
        outcome
    }

    /// Runs a verb that needs no session, with no progress shown and no way to cancel it.
    pub async fn ask(&self, verb: impl Verb) -> Outcome {
        self.run(&Request::new(verb), &mut drop, &CancellationToken::new()).await
    }
}
