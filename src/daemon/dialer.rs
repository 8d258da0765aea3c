//! Sends a front end's commands to the daemon, each on a connection of its own.

use tokio_util::sync::CancellationToken;

use super::reach;
use crate::caller::Environment;
use crate::error::Result;
use crate::home::Home;
use crate::ipc::{Client, Observer};
use crate::session::EffectState;
use crate::util::random_id;
use crate::verbs::{Invocation, Outcome};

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
    pub async fn connect(&self, invocation: &Invocation) -> Result<Client, Outcome> {
        reach(&self.home, self.may_start).await.map_err(|error| {
            let op_id = invocation.options.op_id.clone().unwrap_or_else(|| random_id(10));
            Outcome::new(Err(error), invocation.row.class.is_action().then_some((&op_id, EffectState::None)))
        })
    }

    /// Runs a command that names its own session: `TABVALET_SESSION` is not passed on, nor is standard input.
    pub async fn run(&self, words: &[String], observer: Observer<'_>, cancel: &CancellationToken) -> Outcome {
        let run = async {
            let invocation = Invocation::parse(words)?;
            let mut client = self.connect(&invocation).await?;
            let environment = Environment { session: None, without_input: true, ..Environment::of_this_process() };
            let outcome = client.run(words, &invocation, environment, observer, cancel).await;
            client.heard().await;
            Ok(outcome)
        };
        run.await.unwrap_or_else(|refused| refused)
    }

    /// Runs a command of tabvalet's own making, whose words hold no spaces.
    pub async fn run_line(&self, line: &str) -> Outcome {
        self.run(&Vec::from_iter(line.split(' ').map(String::from)), &mut drop, &CancellationToken::new()).await
    }
}
