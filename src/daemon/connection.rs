//! The daemon's side of one command's connection.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::caller::{Caller, Environment, ToCaller};
use crate::error::{Code, Result};
use crate::ipc::{Hello, Lines, MAX_REQUEST_BYTES, PROTOCOL, Stream, ToClient, ToDaemon};
use crate::verbs::{Invocation, Outcome, Reply, Runner};

/// How long a client may take to send its request, and to confirm the reply.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);

/// Returns the connection, so that the daemon decides when the caller is hung up on.
pub async fn serve(stream: Stream, runner: Arc<Runner>) -> Lines {
    let mut lines = Lines::new(stream, MAX_REQUEST_BYTES);
    match read_request(&mut lines).await {
        Ok(Some((invocation, environment))) => {
            let (reply, caller_is_there) = run(&mut lines, &runner, invocation, environment).await;
            if !(caller_is_there && deliver(&mut lines, reply.outcome.clone()).await) {
                reply.went_unheard();
            }
        }
        Ok(None) => {}
        Err(error) => drop(lines.send(&ToClient::Done(error.into())).await),
    }
    lines
}

async fn read_request(lines: &mut Lines) -> Result<Option<(Invocation, Environment)>> {
    lines.send(&ToClient::Hello(Hello::of_this_process())).await?;
    match tokio::time::timeout(CLIENT_TIMEOUT, lines.receive()).await.unwrap_or(Ok(None))? {
        Some(ToDaemon::Run { protocol: PROTOCOL, words, environment }) => {
            // The client has parsed these words already, so it must be of another version.
            let invocation = Invocation::parse(&words).map_err(|error| {
                Code::VersionSkew.because(format!(
                    "daemon {} does not know this: {}",
                    env!("CARGO_PKG_VERSION"),
                    error.message
                ))
            })?;
            Ok(Some((invocation, environment)))
        }
        Some(_) => Err(Code::VersionSkew.because(format!("the daemon speaks protocol {PROTOCOL}"))),
        None => Ok(None),
    }
}

/// Relays between the running command and its caller. Also returns whether the caller is still there.
async fn run(
    lines: &mut Lines,
    runner: &Arc<Runner>,
    invocation: Invocation,
    environment: Environment,
) -> (Reply, bool) {
    let (caller, mut requests) = Caller::new(environment);
    let cancel = CancellationToken::new();
    let mut running = std::pin::pin!(runner.run(invocation, caller, cancel.clone()));
    let mut awaiting_files = VecDeque::new();
    loop {
        let still_there = tokio::select! {
            biased;
            Some(request) = requests.recv() => {
                let message = match request {
                    ToCaller::Progress(progress) => ToClient::Progress(progress),
                    ToCaller::File(request, reply) => {
                        awaiting_files.push_back(reply);
                        ToClient::File(request)
                    }
                };
                lines.send(&message).await.is_ok()
            }
            reply = &mut running => {
                while let Ok(ToCaller::Progress(progress)) = requests.try_recv() {
                    let _ = lines.send(&ToClient::Progress(progress)).await;
                }
                return (reply, true);
            }
            message = lines.receive() => match message {
                Ok(Some(ToDaemon::File(reply))) => awaiting_files.pop_front().map(|asker| asker.send(reply)).is_some(),
                Ok(Some(ToDaemon::Cancel)) => {
                    cancel.cancel();
                    true
                }
                _ => false,
            },
        };
        if !still_there {
            cancel.cancel();
            drop((requests, awaiting_files));
            return (running.await, false);
        }
    }
}

/// Returns whether the caller confirmed it.
async fn deliver(lines: &mut Lines, outcome: Outcome) -> bool {
    let confirmed = async {
        lines.send(&ToClient::Done(outcome)).await.ok()?;
        while !matches!(lines.receive().await.ok()??, ToDaemon::Heard) {}
        Some(())
    };
    matches!(tokio::time::timeout(CLIENT_TIMEOUT, confirmed).await, Ok(Some(())))
}
