//! A paired browser as the gateway knows it: its connection of the moment, and what is routed to it.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::registry::Record;
use crate::browser::Kind;
use crate::error::{Code, Error, Result};
use crate::ipc::{ToClient, ToDaemon};
use crate::remote::line::{Outbox, lost};
use crate::remote::wire::{CALL_BACKLOG, Hello, MAX_CALLS, Run, ToDevice, sanitize};
use crate::util::Locked;

const REMEMBERED_IDS: usize = 2048;
const MAX_ID_BYTES: usize = 128;

pub struct Device {
    pub id: String,
    pub browser: Kind,
    pub sessions: Ids,
    pub operations: Ids,
    pub tokens: Ids,
    connection: watch::Sender<Option<Arc<Connection>>>,
    why_unpaired: watch::Sender<Option<Error>>,
}

/// The latest ids of one kind that belong to a device.
#[derive(Default)]
pub struct Ids(Mutex<VecDeque<String>>);

pub struct Connection {
    pub version: String,
    pub verbs: Vec<String>,
    pub closed: CancellationToken,
    outbox: Outbox,
    calls: Mutex<HashMap<u64, mpsc::Sender<ToClient>>>,
    last_number: AtomicU64,
}

/// One command on a connection. Dropping it hangs up.
pub struct Exchange {
    connection: Arc<Connection>,
    number: u64,
    inbox: mpsc::Receiver<ToClient>,
}

impl Device {
    pub fn new(record: &Record) -> Arc<Device> {
        let (sessions, operations, tokens, connection, why_unpaired) = Default::default();
        Arc::new(Device {
            id: record.id.clone(),
            browser: record.browser,
            sessions,
            operations,
            tokens,
            connection,
            why_unpaired,
        })
    }

    /// Closes the connection that it replaces. This one is closed when the guard is dropped.
    pub fn attach(&self, connection: Arc<Connection>) -> DropGuard {
        let guard = connection.closed.clone().drop_guard();
        self.connection.send_replace(Some(connection)).inspect(|replaced| replaced.closed.cancel());
        guard
    }

    pub fn connection(&self) -> Option<Arc<Connection>> {
        self.connection.borrow().clone().filter(|connection| !connection.closed.is_cancelled())
    }

    /// Gives a device that is offline some time to come back.
    pub async fn reach(&self, patience: Duration) -> Result<Arc<Connection>> {
        let mut changes = self.connection.subscribe();
        let connected = async {
            loop {
                match self.connection() {
                    Some(connection) => return connection,
                    None => drop(changes.changed().await),
                }
            }
        };
        tokio::select! {
            biased;
            why = self.unpaired() => Err(why),
            connected = tokio::time::timeout(patience, connected) => {
                connected.map_err(|_| Code::DeviceOffline.because(format!("{} is not connected", self.id)))
            }
        }
    }

    pub fn unpair(&self, why: Error) {
        self.why_unpaired.send_modify(|first| _ = first.get_or_insert(why));
    }

    pub async fn unpaired(&self) -> Error {
        let mut why = self.why_unpaired.subscribe();
        let why = why.wait_for(Option::is_some).await.ok().and_then(|why| why.clone());
        why.expect("the sender is this device's own")
    }
}

impl Ids {
    pub fn learn(&self, id: &str) {
        let mut ids = self.0.locked();
        if id.len() <= MAX_ID_BYTES && !ids.iter().any(|known| known == id) {
            ids.push_front(id.to_owned());
            ids.truncate(REMEMBERED_IDS);
        }
    }

    pub fn forget(&self, id: &str) {
        self.0.locked().retain(|known| known != id);
    }

    pub fn any(&self, is_meant: impl Fn(&str) -> bool) -> bool {
        self.0.locked().iter().any(|known| is_meant(known))
    }
}

impl Connection {
    pub fn new(outbox: Outbox, hello: Hello) -> Arc<Connection> {
        let (closed, calls, last_number) = Default::default();
        Arc::new(Connection {
            version: sanitize(&hello.version),
            verbs: hello.verbs,
            closed,
            outbox,
            calls,
            last_number,
        })
    }

    /// The command has not been sent if this fails.
    pub async fn begin(self: Arc<Self>, run: Run) -> Result<Exchange> {
        let (number, (sender, inbox)) = (self.last_number.fetch_add(1, Ordering::Relaxed), mpsc::channel(CALL_BACKLOG));
        {
            let mut calls = self.calls.locked();
            if calls.len() >= MAX_CALLS {
                return Err(Code::LimitExceeded.because(format!("{MAX_CALLS} commands are under way on that device")));
            }
            calls.insert(number, sender);
        }
        let exchange = Exchange { connection: self, number, inbox };
        exchange.connection.outbox.send(&ToDevice::Run(number, run)).await?;
        Ok(exchange)
    }

    /// A device can answer only the calls of its own connection.
    pub async fn deliver(&self, number: u64, message: ToClient) {
        let call = self.calls.locked().get(&number).cloned();
        if let Some(call) = call {
            let _ = call.send(message).await;
        }
    }
}

impl Exchange {
    pub async fn send(&self, message: ToDaemon) -> Result<()> {
        self.connection.outbox.send(&ToDevice::Call(self.number, message)).await
    }

    pub async fn receive(&mut self) -> Result<ToClient> {
        let message = tokio::select! {
            biased;
            message = self.inbox.recv() => message,
            () = self.connection.closed.cancelled() => None,
        };
        message.ok_or_else(|| lost("the device went away during the command"))
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.connection.calls.locked().remove(&self.number);
        let (outbox, hang_up) = (self.connection.outbox.clone(), ToDevice::HangUp(self.number));
        tokio::spawn(async move { outbox.send(&hang_up).await });
    }
}
