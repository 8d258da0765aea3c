//! One connection between the machines, with a heartbeat and bounded queues.

use std::time::Duration;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, Stream, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::wire::{MAX_FRAME_BYTES, skew};
use crate::error::{Code, Context, Error, Result};
use crate::net::Socket;

const HEARTBEAT: Duration = Duration::from_secs(10);
const SILENCE_LIMIT: Duration = Duration::from_secs(45);
const GOODBYE_TIMEOUT: Duration = Duration::from_millis(500);
const QUEUED_FRAMES: usize = 8;

/// Dropping it closes the connection.
pub struct Line {
    pub outbox: Outbox,
    incoming: SplitStream<Socket>,
    _writing: DropGuard,
}

#[derive(Clone)]
pub struct Outbox(mpsc::Sender<Message>);

impl Line {
    pub fn new(socket: Socket) -> Line {
        let ((sink, incoming), (outbox, queue)) = (socket.split(), mpsc::channel(QUEUED_FRAMES));
        let closed = CancellationToken::new();
        tokio::spawn(closed.clone().run_until_cancelled_owned(write(sink, queue)));
        Line { outbox: Outbox(outbox), incoming, _writing: closed.drop_guard() }
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> Result<T> {
        receive(&mut self.incoming).await
    }

    /// Closes with a last message, which arrives if the other end is listening.
    pub async fn close(mut self, last: &impl Serialize) {
        let goodbye = async {
            if self.outbox.send(last).await.is_ok() {
                while let Some(Ok(_)) = self.incoming.next().await {}
            }
        };
        let _ = tokio::time::timeout(GOODBYE_TIMEOUT, goodbye).await;
    }
}

impl Outbox {
    /// Nothing of the message has been sent if this fails.
    pub async fn send(&self, message: &impl Serialize) -> Result<()> {
        let text = serde_json::to_string(message).or_code(Code::InvalidArgument, "the message")?;
        if text.len() > MAX_FRAME_BYTES {
            return Err(Code::LimitExceeded
                .because(format!("a command or reply between machines has at most {} MiB", MAX_FRAME_BYTES >> 20))
                .with_hint("Ask for less at a time, or have it written to a file with --out."));
        }
        self.0.send(Message::text(text)).await.map_err(|_| lost("it is closed"))
    }
}

pub async fn receive<T: DeserializeOwned>(
    frames: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin),
) -> Result<T> {
    loop {
        match tokio::time::timeout(SILENCE_LIMIT, frames.next()).await.map_err(|_| lost("it went silent"))? {
            // The decoder's own message would quote the frame, and with it perhaps a secret.
            Some(Ok(Message::Text(text))) => {
                return serde_json::from_str(&text).map_err(|_| skew("the other machine is not understood"));
            }
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
            Some(Err(tungstenite::Error::Capacity(_))) => return Err(lost("a frame was too large")),
            _ => return Err(lost("it was closed")),
        }
    }
}

async fn write(mut sink: SplitSink<Socket, Message>, mut queue: mpsc::Receiver<Message>) {
    let ping = Some(Message::Ping(Default::default()));
    while let Some(message) = tokio::time::timeout(HEARTBEAT, queue.recv()).await.unwrap_or_else(|_| ping.clone()) {
        if !matches!(tokio::time::timeout(2 * SILENCE_LIMIT, sink.send(message)).await, Ok(Ok(()))) {
            return;
        }
    }
}

pub fn lost(why: &str) -> Error {
    Code::ConnectionLost.because(format!("the connection between the machines broke: {why}"))
}
