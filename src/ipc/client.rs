//! A front end's side of the connection.

use std::io;
use std::time::Duration;

use serde::de::IgnoredAny;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{Hello, Lines, PROTOCOL, ToClient, ToDaemon, endpoint};
use crate::caller::{Environment, LocalFiles, Progress};
use crate::error::{Code, Context, Result};
use crate::home::Home;
use crate::session::EffectState;
use crate::verbs::{Outcome, Request, StopDaemon};

const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the daemon has to say what an interrupted command had done.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(3);
/// The daemon keeps a command's own time, and may first have it queue; this catches a daemon that has frozen.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(25 * 60 * 60);

pub type Observer<'a> = &'a mut (dyn FnMut(Progress) + Send);

/// A connection, good for one command.
pub struct Client {
    lines: Lines,
    pub daemon: Hello,
}

impl Client {
    /// Nothing if no daemon listens. Only the socket decides that, never a process id, which a sandbox may hide.
    pub async fn connect(home: &Home) -> Result<Option<Client>> {
        let greet = async {
            let mut lines = match endpoint::connect(home).await {
                Ok(stream) => Lines::new(stream, usize::MAX),
                Err(error) if is_absence(&error) => return Ok(None),
                Err(error) => return Err(error).or_code(Code::DaemonUnreachable, "cannot reach the daemon"),
            };
            match lines.receive().await? {
                Some(ToClient::Hello(daemon)) => Ok(Some(Client { lines, daemon })),
                Some(_) => Err(Code::VersionSkew.because("the daemon did not introduce itself")),
                None => Ok(None),
            }
        };
        tokio::time::timeout(HELLO_TIMEOUT, greet).await.unwrap_or_else(|_| {
            Err(Code::DaemonUnreachable
                .because("the daemon is there but does not answer")
                .with_hint("If it stays so, end the `tabvalet daemon` process; the next daemon clears what it left."))
        })
    }

    /// Runs a command. Call `heard` once the outcome is in the caller's hands.
    pub async fn run(
        &mut self,
        request: &Request,
        environment: Environment,
        observer: Observer<'_>,
        cancel: &CancellationToken,
    ) -> Outcome {
        let send = async {
            self.lines.send(&ToDaemon::Run { protocol: PROTOCOL, request: request.encode()?, environment }).await
        };
        if let Err(error) = send.await {
            return request.failed(error, EffectState::None);
        }
        self.follow(observer, cancel).await.unwrap_or_else(|error| request.failed(error, EffectState::Unknown))
    }

    async fn follow(&mut self, observer: Observer<'_>, cancel: &CancellationToken) -> Result<Outcome> {
        let mut files = LocalFiles::of_this_process();
        let mut cancelled = false;
        loop {
            let patience = if cancelled { CANCEL_TIMEOUT } else { SILENCE_TIMEOUT };
            let message = tokio::select! {
                message = tokio::time::timeout(patience, self.lines.receive()) => message,
                () = cancel.cancelled(), if !cancelled => {
                    cancelled = true;
                    self.lines.send(&ToDaemon::Cancel).await?;
                    continue;
                }
            };
            match message.map_err(|_| Code::DaemonUnreachable.because("the daemon stopped answering"))?? {
                Some(ToClient::Done(outcome)) => return Ok(*outcome),
                Some(ToClient::Progress(progress)) => observer(progress),
                Some(ToClient::File(request)) => self.lines.send(&ToDaemon::File(files.serve(request))).await?,
                Some(ToClient::Hello(_)) => {}
                None => return Err(Code::DaemonUnreachable.because("the daemon went away during the command")),
            }
        }
    }

    pub async fn heard(&mut self) {
        let _ = self.lines.send(&ToDaemon::Heard).await;
    }

    /// Has a daemon of an earlier version exit, unless it has sessions.
    pub async fn retire(mut self) {
        if self.daemon.protocol == PROTOCOL {
            let stop = Request::new(StopDaemon { if_idle: true });
            self.run(&stop, Environment::default(), &mut drop, &CancellationToken::new()).await;
        } else {
            // Protocol 1 took a command as words.
            let words = ["daemon", "stop", "--if-idle"];
            let run = json!({"run": {"protocol": 1, "words": words, "environment": Environment::default()}});
            let _ = self.lines.send(&run).await;
            let _ = self.lines.receive::<IgnoredAny>().await;
        }
        self.heard().await;
        self.hung_up().await;
    }

    /// Waits for the daemon to hang up, which after `daemon stop` it does only as it exits.
    pub async fn hung_up(&mut self) {
        while let Ok(Some(_)) = self.lines.receive::<ToClient>().await {}
    }
}

fn is_absence(error: &io::Error) -> bool {
    use io::ErrorKind::{ConnectionRefused, ConnectionReset, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | ConnectionRefused | ConnectionReset)
}
