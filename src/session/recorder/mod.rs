//! What an owned tab's console and network have done, in buffers of a fixed size.

mod buffer;
mod console;
mod network;

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

pub use buffer::{Numbered, Since};
pub use console::{Level, Message};
pub use network::{Header, Request};

use super::{HeldTab, Holding};
use crate::bidi::network::{AddDataCollector, Bytes, DataType, DisownData, GetData, RemoveDataCollector};
use crate::bidi::{Client, Event};
use crate::error::{Code, Result};
use crate::util::Locked;
use buffer::Buffer;

const MOST_MESSAGES: usize = 1000;
const MOST_REQUESTS: usize = 500;
const MOST_SECRETS: usize = 32;
/// The browser keeps no larger body.
const LARGEST_BODY: u64 = 2 << 20;

#[derive(Default)]
pub struct Recorder {
    messages: Mutex<Buffer<Message, MOST_MESSAGES>>,
    requests: Mutex<Buffer<Request, MOST_REQUESTS>>,
    /// Set when recording starts. It holds nothing in a browser that cannot keep bodies.
    bodies: OnceLock<Option<Bodies>>,
    typed_secrets: Mutex<Vec<String>>,
    /// When the tab last had an event, or an action that did something.
    stirred_at: Mutex<Option<Instant>>,
}

/// The bodies stay in the browser until they are asked for.
#[derive(Clone)]
struct Bodies {
    client: Client,
    collector: String,
}

impl Recorder {
    pub fn messages(&self, cursor: u64) -> Result<Since<Message>> {
        self.ensure_recording()?;
        Ok(self.messages.locked().since(cursor))
    }

    pub fn requests(&self, cursor: u64) -> Result<Since<Request>> {
        self.ensure_recording()?;
        Ok(self.requests.locked().since(cursor))
    }

    /// A body, if the request had one and the browser still has it.
    pub async fn body(&self, request: &Request, data_type: DataType) -> Option<Bytes> {
        let Bodies { client, collector } = self.bodies.get()?.as_ref()?;
        let expected = match data_type {
            DataType::Request => !matches!(request.method.as_str(), "GET" | "HEAD"),
            // A redirect shares its id with the request that follows it, and a running one would be waited for.
            DataType::Response => request.status.is_some() && !request.redirected,
        };
        let get = GetData { data_type, collector, request: &request.browser_id };
        if expected { client.send(&get).await.ok().map(|data| data.bytes) } else { None }
    }

    /// Notes a secret that was typed into the page, which the page may go on to log or send.
    pub fn note_secret(&self, value: &str) {
        let mut secrets = self.typed_secrets.locked();
        secrets.retain(|known| known != value);
        secrets.insert(0, value.to_owned());
        secrets.truncate(MOST_SECRETS);
    }

    pub fn typed_secrets(&self) -> Vec<String> {
        self.typed_secrets.locked().clone()
    }

    pub fn note_stir(&self) {
        *self.stirred_at.locked() = Some(Instant::now());
    }

    /// Nothing while a request is under way, and in a borrowed tab, whose requests are not known.
    pub fn quiet_for(&self) -> Option<Duration> {
        self.bodies.get()?;
        let is_loading = self.requests.locked().has(|request| request.duration_ms.is_none());
        self.stirred_at.locked().filter(|_| !is_loading).map(|at| at.elapsed())
    }

    fn ensure_recording(&self) -> Result<()> {
        let refusal = || Code::NotRecorded.because("the console and network of a borrowed tab are not recorded");
        self.bodies.get().map(drop).ok_or_else(refusal)
    }

    /// Runs on the connection's task, so it must not block.
    pub(super) fn observe(&self, event: &Event) {
        let Some(bodies) = self.bodies.get() else { return };
        self.note_stir();
        match event {
            Event::LogEntry(entry) => drop(self.messages.locked().push(Message::from(entry))),
            Event::BeforeRequestSent(step) | Event::ResponseCompleted(step) | Event::FetchError(step) => {
                let ended = !matches!(event, Event::BeforeRequestSent(_));
                let dropped = network::record(&mut self.requests.locked(), step, ended);
                if let (Some(request), Some(bodies)) = (dropped.filter(|request| !request.redirected), bodies) {
                    tokio::spawn(bodies.clone().forget(request.browser_id));
                }
            }
            _ => {}
        }
    }
}

impl Bodies {
    async fn forget(self, request: String) {
        for data_type in [DataType::Request, DataType::Response] {
            // It fails for a request without such a body.
            let _ = self.client.send(&DisownData { data_type, collector: &self.collector, request: &request }).await;
        }
    }
}

pub(super) async fn start(client: &Client, tab: &HeldTab) -> Result<()> {
    if matches!(tab.holding, Holding::Created | Holding::Popup { .. }) && tab.recorder.bodies.get().is_none() {
        let data_types = [DataType::Request, DataType::Response];
        let add = AddDataCollector { data_types, max_encoded_data_size: LARGEST_BODY, contexts: [tab.context.clone()] };
        let collector = client.send(&add).await.ok().map(|added| added.collector);
        tab.recorder.bodies.get_or_init(|| collector.map(|collector| Bodies { client: client.clone(), collector }));
    }
    Ok(())
}

pub(super) async fn stop(client: &Client, tab: &HeldTab) {
    if let Some(Some(bodies)) = tab.recorder.bodies.get() {
        let _ = client.send(&RemoveDataCollector { collector: &bodies.collector }).await;
    }
}
