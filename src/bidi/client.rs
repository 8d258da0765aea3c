//! Cheap handles to the one task that owns a connection's socket.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use futures_util::{SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use tokio_util::sync::CancellationToken;

use super::{Command, Event, json, trace};
use crate::error::{Code, Context, Error, Result};
use crate::net::Transport;
use crate::util::{Locked, one_line};

pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// The largest frame taken from a browser.
const MAX_FRAME_BYTES: usize = 256 << 20;

pub async fn open_socket(url: &str) -> Result<Socket, Box<tungstenite::Error>> {
    let limit = Some(MAX_FRAME_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    Ok(tokio_tungstenite::connect_async_with_config(url, Some(config), true).await?.0)
}

/// How BiDi frames travel on the socket, for a browser that carries them inside another protocol.
pub trait Framing: Send + 'static {
    fn wrap(&mut self, id: u64, method: &str, frame: String) -> String;
    fn unwrap(&mut self, message: &str) -> Unwrapped;
    /// Whether the browser sends no frame until TCP has acknowledged the one before (Nagle's algorithm).
    fn awaits_acknowledgement(&self) -> bool {
        false
    }
}

pub enum Unwrapped {
    Frame(String),
    /// A frame that is known to answer the command with this id.
    Reply(u64, String),
    /// The command with this id could not be delivered, for this reason.
    Undelivered(u64, String),
    Nothing,
    Closed(String),
}

/// Frames as the standard sends them.
pub struct Plain;

impl Framing for Plain {
    fn wrap(&mut self, _id: u64, _method: &str, frame: String) -> String {
        frame
    }

    fn unwrap(&mut self, message: &str) -> Unwrapped {
        Unwrapped::Frame(message.to_owned())
    }
}

type Listener = dyn Fn(&Arc<Event>, &str) + Send + Sync;

/// Keeps a listener registered for as long as it is held.
pub struct Listening(#[expect(dead_code, reason = "held, not read")] Arc<Listener>);

#[derive(Clone)]
pub struct Client {
    outgoing: mpsc::UnboundedSender<Outgoing>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    next_id: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Result<String>>>>,
    listeners: Mutex<Vec<Weak<Listener>>>,
    closed: CancellationToken,
    why_closed: OnceLock<String>,
}

struct Outgoing {
    id: u64,
    method: &'static str,
    frame: String,
}

#[derive(Serialize)]
struct Request<'a, C> {
    id: u64,
    method: &'a str,
    params: &'a C,
}

/// A frame's id or method. The payload is skipped, so that one which does not decode still fails the right request.
#[derive(Deserialize)]
struct Head {
    id: Option<u64>,
    method: Option<String>,
}

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<String>,
    #[serde(default)]
    message: String,
}

impl Client {
    pub fn new(socket: WebSocketStream<impl Transport + 'static>, framing: impl Framing) -> Client {
        let (outgoing, queue) = mpsc::unbounded_channel();
        let shared = Arc::<Shared>::default();
        tokio::spawn(run(socket, framing, queue, shared.clone()));
        Client { outgoing, shared }
    }

    /// Sends a command and waits for its reply. Any number may be in flight.
    pub async fn send<C: Command>(&self, command: &C) -> Result<C::Reply> {
        let reply = self.exchange(self.frame_of(command)?).await?;
        serde_json::from_str(result_of(&reply, C::METHOD)?).map_err(|_| undecodable(C::METHOD))
    }

    /// Sends a command whose reply is of no interest.
    pub fn send_and_forget<C: Command>(&self, command: &C) {
        let _ = self.frame_of(command).map(|request| self.outgoing.send(request));
    }

    fn frame_of<C: Command>(&self, command: &C) -> Result<Outgoing> {
        let id = self.shared.next_id.fetch_add(1, Ordering::Relaxed) + 1;
        let frame = serde_json::to_string(&Request { id, method: C::METHOD, params: command });
        Ok(Outgoing { id, method: C::METHOD, frame: frame.or_code(Code::Internal, C::METHOD)? })
    }

    async fn exchange(&self, request: Outgoing) -> Result<String> {
        trace::record_sent(&request.frame);
        let (sender, reply) = oneshot::channel();
        self.shared.waiting.locked().insert(request.id, sender);
        let _waiting = Waiting(&self.shared, request.id);
        self.outgoing.send(request).map_err(|_| self.shared.gone())?;
        let frame = tokio::select! {
            biased;
            reply = reply => reply.map_err(|_| self.shared.gone())??,
            error = self.closed() => return Err(error),
        };
        trace::record_received(&frame);
        Ok(frame)
    }

    /// Calls `listener` with each event and its frame. It runs on the connection's task, so whatever an event
    /// changes is in place before any later reply is delivered; it must not block.
    pub fn listen(&self, listener: impl Fn(&Arc<Event>, &str) + Send + Sync + 'static) -> Listening {
        let listener: Arc<Listener> = Arc::new(listener);
        let mut listeners = self.shared.listeners.locked();
        listeners.retain(|held| held.strong_count() > 0);
        listeners.push(Arc::downgrade(&listener));
        Listening(listener)
    }

    pub fn is_closed(&self) -> bool {
        self.shared.closed.is_cancelled()
    }

    /// Ends with the connection, which it does not keep open.
    pub fn closing(&self) -> impl Future<Output = ()> + use<> {
        self.shared.closed.clone().cancelled_owned()
    }

    /// Waits for the connection to end, and says why it did.
    pub async fn closed(&self) -> Error {
        self.shared.closed.cancelled().await;
        self.shared.gone()
    }

    pub fn close(&self) {
        self.shared.close("tabvalet let go of it".to_owned());
    }
}

/// Forgets a request whose caller has stopped waiting.
struct Waiting<'a>(&'a Shared, u64);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.waiting.locked().remove(&self.1);
    }
}

async fn run(
    socket: WebSocketStream<impl Transport>,
    mut framing: impl Framing,
    mut queue: mpsc::UnboundedReceiver<Outgoing>,
    shared: Arc<Shared>,
) {
    // Closes the client even if a listener panics, so that no request is left waiting.
    let _closing = shared.closed.clone().drop_guard();
    let (mut sink, mut stream) = socket.split();
    let mut owes_acknowledgement = false;
    let why = loop {
        tokio::select! {
            biased;
            () = shared.closed.cancelled() => return,
            request = queue.recv() => {
                let Some(Outgoing { id, method, frame }) = request else { return };
                owes_acknowledgement = false;
                if let Err(error) = sink.send(Message::text(framing.wrap(id, method, frame))).await {
                    break error.to_string();
                }
            }
            message = stream.next() => match message {
                Some(Ok(Message::Text(text))) => match framing.unwrap(&text) {
                    Unwrapped::Frame(frame) => {
                        shared.receive(&json::mend_surrogates(&frame));
                        owes_acknowledgement = framing.awaits_acknowledgement() && !shared.waiting.locked().is_empty();
                    }
                    Unwrapped::Reply(id, frame) => shared.answer(id, Ok(json::mend_surrogates(&frame).into_owned())),
                    Unwrapped::Undelivered(id, why) => shared.answer(id, Err(Code::ProtocolError.because(why))),
                    Unwrapped::Nothing => {}
                    Unwrapped::Closed(why) => break why,
                },
                Some(Ok(Message::Binary(_))) => shared.fail_all("a binary frame"),
                Some(Ok(Message::Close(Some(frame)))) => break format!("it closed the connection, code {}", frame.code),
                Some(Ok(Message::Close(None))) | None => break "it closed the connection".to_owned(),
                Some(Ok(_)) => {}
                Some(Err(error)) => break error.to_string(),
            },
            // TCP would wait 40 ms for data to carry the acknowledgement. A pong is data that needs no answer.
            () = std::future::ready(()), if owes_acknowledgement => {
                owes_acknowledgement = false;
                let _ = sink.send(Message::Pong(Default::default())).await;
            }
        }
    };
    shared.close(why);
}

impl Shared {
    fn receive(&self, frame: &str) {
        match serde_json::from_str(frame) {
            Ok(Head { id: Some(id), .. }) => self.answer(id, Ok(frame.to_owned())),
            Ok(Head { method: Some(method), .. }) => self.announce(&method, frame),
            Ok(_) => self.fail_all("a reply without an id"),
            Err(_) => self.fail_all("a frame that is not JSON"),
        }
    }

    fn answer(&self, id: u64, reply: Result<String>) {
        if let Some(waiting) = self.waiting.locked().remove(&id) {
            let _ = waiting.send(reply);
        }
    }

    /// A frame that names no request may have been the reply to any of them.
    fn fail_all(&self, what: &str) {
        for (_, waiting) in self.waiting.locked().drain() {
            let _ = waiting.send(Err(Code::ProtocolError.because(format!("the browser sent {what}"))));
        }
    }

    fn announce(&self, method: &str, frame: &str) {
        let Ok(event) = serde_json::from_str(frame).map(Arc::new) else {
            return tracing::warn!(method, "an event did not decode");
        };
        let listeners: Vec<_> = self.listeners.locked().iter().filter_map(Weak::upgrade).collect();
        for listener in listeners {
            listener(&event, frame);
        }
    }

    fn close(&self, why: String) {
        let _ = self.why_closed.set(why);
        self.closed.cancel();
    }

    fn gone(&self) -> Error {
        let why = self.why_closed.get().map_or("the connection ended", String::as_str);
        Code::BrowserGone.because(format!("the browser is gone ({why})"))
    }
}

/// Leaves out the decoder's own message, which would quote the frame and perhaps a secret in it.
fn undecodable(method: &str) -> Error {
    Code::ProtocolError.because(format!("the reply to {method} does not decode"))
}

fn result_of<'a>(frame: &'a str, method: &str) -> Result<&'a str> {
    let reply: Response = serde_json::from_str(frame).map_err(|_| undecodable(method))?;
    let Some(error) = reply.error else { return Ok(reply.result.map_or("null", RawValue::get)) };
    let code = match error.as_str() {
        "no such frame" => Code::FrameGone,
        "no such node" => Code::StaleRef,
        "no such alert" => Code::NoDialog,
        "no such history entry" => Code::NoHistory,
        "unknown command" | "unsupported operation" => Code::Unsupported,
        _ => Code::BrowserError,
    };
    Err(code.because(format!("{method}: {}", one_line(&reply.message, 300))).with_detail("bidi_error", error))
}

#[cfg(test)]
#[path = "client_tests.rs"]
mod tests;
