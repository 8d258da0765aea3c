//! The commands that a server has sent on one connection.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, mpsc};

use super::uplink::Uplink;
use crate::caller::{Caller, Environment, FileReply};
use crate::error::{Code, Result};
use crate::ipc::{Peer, Served, ToClient, ToDaemon, attend};
use crate::remote::line::Outbox;
use crate::remote::wire::{CALL_BACKLOG, Run, ToGateway, skew};
use crate::verbs::{Outcome, Reach, Request};

/// A message that waits to be read, and its share of the memory that a server may fill.
type Queued = (ToDaemon, OwnedSemaphorePermit);

/// Dropping it leaves the commands to run to their ends, so that their receipts tell what became of them.
pub struct Calls {
    uplink: Arc<Uplink>,
    outbox: Outbox,
    inboxes: HashMap<u64, mpsc::Sender<Queued>>,
}

struct Gateway {
    number: u64,
    outbox: Outbox,
    inbox: mpsc::Receiver<Queued>,
}

impl Calls {
    pub fn new(uplink: Arc<Uplink>, outbox: Outbox) -> Calls {
        Calls { uplink, outbox, inboxes: HashMap::new() }
    }

    pub async fn begin(&mut self, number: u64, run: Run) -> Result<()> {
        self.inboxes.retain(|_, inbox| !inbox.is_closed());
        let (request, (room, cancel)) = match decode(&run).and_then(|it| Ok((it, self.uplink.new_command()?))) {
            Ok(admitted) => admitted,
            Err(error) => {
                return self.outbox.send(&ToGateway::Call(number, ToClient::Done(Box::new(error.into())))).await;
            }
        };
        let (sender, inbox) = mpsc::channel(CALL_BACKLOG);
        self.inboxes.insert(number, sender);
        let mut gateway = Gateway { number, outbox: self.outbox.clone(), inbox };
        let uplink = self.uplink.clone();
        let environment = Environment { display: Default::default(), ..run.environment };
        tokio::spawn(async move {
            let run = async |caller: Caller| {
                let tells_of_the_machine = request.row.reach == Reach::Daemon;
                let caller = caller.acting_for(uplink.principal.clone());
                let mut served = Served::from(uplink.runner().run(request, caller, cancel.clone()).await);
                if tells_of_the_machine || !served.outcome.is_ok() {
                    redact_paths(&mut served.outcome, &uplink);
                }
                served
            };
            attend(&mut gateway, environment, &cancel, run).await;
            drop(room);
        });
        Ok(())
    }

    pub async fn deliver(&self, number: u64, message: ToDaemon) {
        let bytes = match &message {
            ToDaemon::File(FileReply::Contents { base64 }) => base64.len(),
            ToDaemon::File(FileReply::Failed { code, message }) => code.len() + message.len(),
            ToDaemon::Run { .. } => return,
            _ => 0,
        };
        if let Some(inbox) = self.inboxes.get(&number)
            && let Ok(room) = self.uplink.backlog.clone().acquire_many_owned(bytes as u32).await
        {
            let _ = inbox.send((message, room)).await;
        }
    }

    pub fn hang_up(&mut self, number: u64) {
        self.inboxes.remove(&number);
    }
}

fn decode(run: &Run) -> Result<Request> {
    run.request.decode().map_err(|error| match error.code {
        Code::VersionSkew => skew(format!("the device's {}", error.message)),
        _ => error,
    })
}

/// Takes this machine's folders out of an outcome, and calls the browser what the server calls it.
fn redact_paths(outcome: &mut Outcome, uplink: &Uplink) {
    let summary = uplink.summary();
    let replacements = [
        (uplink.pairing.profile.display().to_string(), "the paired profile"),
        (uplink.runner().sessions.home.path().display().to_string(), "the device's TABVALET_HOME"),
        (dirs::home_dir().map(|home| home.join("").display().to_string()).unwrap_or_default(), "~/"),
        (summary.browser_id, &summary.device_id),
    ];
    let replacements = Vec::from_iter(replacements.into_iter().filter(|(own, _)| own.len() > 1));
    outcome.rewrite(|text| replacements.iter().for_each(|(own, told)| *text = text.replace(own, told)));
}

impl Peer for Gateway {
    const LEAVING_CANCELS: bool = false;

    async fn tell(&mut self, message: ToClient) -> bool {
        let message = ToGateway::Call(self.number, message);
        match (self.outbox.send(&message).await, message) {
            (Err(too_large), ToGateway::Call(_, ToClient::Done(outcome))) if too_large.code == Code::LimitExceeded => {
                let mut instead = Outcome::from(too_large);
                if let Some((op_id, effect)) = outcome.op_id.zip(outcome.effect) {
                    instead = instead.of_action(&op_id, effect);
                }
                self.outbox.send(&ToGateway::Call(self.number, ToClient::Done(Box::new(instead)))).await.is_ok()
            }
            (sent, _) => sent.is_ok(),
        }
    }

    async fn listen(&mut self) -> Option<ToDaemon> {
        self.inbox.recv().await.map(|(message, _room)| message)
    }
}
