//! The daemon's side of one command, whatever carries it: runs it, and relays between it and its caller.

use std::collections::VecDeque;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{ToClient, ToDaemon};
use crate::caller::{Caller, Environment, ToCaller};
use crate::verbs::{Finished, Outcome};

/// How long a caller may take to confirm the reply.
const CONFIRM_TIMEOUT: Duration = Duration::from_secs(60);

/// The far end of one command.
pub trait Peer: Send {
    /// Whether its going means that it has lost interest, rather than that a link broke.
    const LEAVING_CANCELS: bool;

    /// Returns whether it is still there.
    fn tell(&mut self, message: ToClient) -> impl Future<Output = bool> + Send;
    /// Nothing once it has gone.
    fn listen(&mut self) -> impl Future<Output = Option<ToDaemon>> + Send;
}

pub struct Served {
    pub outcome: Outcome,
    /// Told whether the caller confirmed that it has the outcome.
    pub settle: Box<dyn FnOnce(bool) + Send>,
}

impl From<Finished> for Served {
    fn from(reply: Finished) -> Served {
        let outcome = reply.outcome.clone();
        Served { outcome, settle: Box::new(|heard| _ = (!heard).then(|| reply.went_unheard())) }
    }
}

impl From<Outcome> for Served {
    fn from(outcome: Outcome) -> Served {
        Served { outcome, settle: Box::new(drop) }
    }
}

/// `run` must end soon after `cancel` is cancelled.
pub async fn attend<P: Peer, Running: Future<Output = Served>>(
    peer: &mut P,
    environment: Environment,
    cancel: &CancellationToken,
    run: impl FnOnce(Caller) -> Running,
) {
    let (caller, mut requests) = Caller::new(environment);
    let mut running = std::pin::pin!(run(caller));
    let mut awaiting_files = VecDeque::new();
    let served = loop {
        let still_there = tokio::select! {
            biased;
            Some(request) = requests.recv() => match request {
                ToCaller::Progress(progress) => peer.tell(ToClient::Progress(progress)).await,
                ToCaller::File(request, reply) => {
                    awaiting_files.push_back(reply);
                    peer.tell(ToClient::File(request)).await
                }
            },
            served = &mut running => break served,
            message = peer.listen() => match message {
                Some(ToDaemon::File(reply)) => awaiting_files.pop_front().map(|asker| asker.send(reply)).is_some(),
                Some(ToDaemon::Cancel) => {
                    cancel.cancel();
                    true
                }
                _ => false,
            },
        };
        if !still_there {
            if P::LEAVING_CANCELS {
                cancel.cancel();
            }
            drop((requests, awaiting_files));
            return (running.await.settle)(false);
        }
    };
    while let Ok(ToCaller::Progress(progress)) = requests.try_recv() {
        peer.tell(ToClient::Progress(progress)).await;
    }
    drop((requests, awaiting_files));
    let confirmed = async {
        peer.tell(ToClient::Done(Box::new(served.outcome))).await.then_some(())?;
        while !matches!(peer.listen().await?, ToDaemon::Heard) {}
        Some(())
    };
    (served.settle)(matches!(tokio::time::timeout(CONFIRM_TIMEOUT, confirmed).await, Ok(Some(()))));
}
