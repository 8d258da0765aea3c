//! An open socket to the paired extension: many requests in flight, each of which can be withdrawn.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::tungstenite::Message;

use super::messages::{Notification, Request};
use super::pairing::Socket;
use crate::error::{Code, Context, Error, Result};
use crate::util::Locked;

type Outcome = std::result::Result<Value, String>;

pub(super) struct Link {
    outgoing: mpsc::UnboundedSender<Value>,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Outcome>>>,
    next_id: AtomicU64,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Frame {
    Reply {
        id: u64,
        #[serde(default)]
        result: Value,
        error: Option<String>,
    },
    Notification(Notification),
}

impl Link {
    /// The link works while the returned future is polled, which ends when the socket closes or misbehaves.
    pub fn over(socket: Socket, on_told: impl Fn(Notification)) -> (Arc<Link>, impl Future<Output = ()>) {
        let (outgoing, queued) = mpsc::unbounded_channel();
        let link = Arc::new(Link { outgoing, waiting: Mutex::default(), next_id: AtomicU64::new(1) });
        let carrier = link.clone();
        (link, async move { carrier.carry(socket, queued, on_told).await })
    }

    async fn carry(
        &self,
        mut socket: Socket,
        mut queued: mpsc::UnboundedReceiver<Value>,
        on_told: impl Fn(Notification),
    ) {
        loop {
            tokio::select! {
                Some(frame) = queued.recv() => {
                    if socket.send(Message::text(frame.to_string())).await.is_err() {
                        return;
                    }
                }
                incoming = socket.next() => match incoming {
                    Some(Ok(Message::Text(text))) => match serde_json::from_str(&text) {
                        Ok(Frame::Notification(told)) => on_told(told),
                        Ok(Frame::Reply { id, result, error }) => self.settle(id, error.map_or(Ok(result), Err)),
                        Err(error) => return tracing::warn!("the extension sent a malformed frame: {error}"),
                    },
                    Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                    _ => return,
                },
            }
        }
    }

    fn settle(&self, id: u64, outcome: Outcome) {
        if let Some(caller) = self.waiting.locked().remove(&id) {
            let _ = caller.send(outcome);
        }
    }

    /// Dropping the future withdraws the request.
    pub async fn call<R: Request>(&self, request: &R) -> Result<R::Reply> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (settle, settled) = oneshot::channel();
        self.waiting.locked().insert(id, settle);
        let _withdraw = Withdraw { link: self, id };
        self.outgoing.send(json!({"id": id, "method": R::METHOD, "params": request})).map_err(|_| lost())?;
        let outcome = tokio::select! {
            biased;
            outcome = settled => outcome.map_err(|_| lost())?,
            () = self.outgoing.closed() => return Err(lost()),
        };
        let result = outcome.or_code(Code::BrowserError, format_args!("the extension's {} failed", R::METHOD))?;
        serde_json::from_value(result).or_code(Code::ProtocolError, format_args!("the reply to {}", R::METHOD))
    }
}

fn lost() -> Error {
    Code::CannotAsk.because("the link to the extension was lost")
}

struct Withdraw<'a> {
    link: &'a Link,
    id: u64,
}

impl Drop for Withdraw<'_> {
    fn drop(&mut self) {
        if self.link.waiting.locked().remove(&self.id).is_some() {
            let _ = self.link.outgoing.send(json!({"id": self.id, "cancel": true}));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::extension::Settings;
    use crate::extension::messages::{Answer, Decision};

    #[test]
    fn fuzzed_frames_are_refused_or_give_no_yes_that_they_do_not_say() {
        let settings = json!({"event": "settings", "settings": Settings::default()}).to_string();
        let seeds = [
            r#"{"id":1,"result":{"answer":"yes","choice":"session","tab":4,"read_only":true,"note":"a"}}"#,
            r#"{"id":2,"result":{"answer":"no"}}"#,
            r#"{"id":3,"error":"No tab with id: 4"}"#,
            r#"{"event":"paused","session":"abcd","paused":true}"#,
            r#"{"event":"site_taken_back","session":"abcd","site":"a.example"}"#,
            r#"{"event":"capture","capture":"a","tab":4}"#,
            &settings,
        ];
        crate::fuzz::fuzz(seeds, |text| match serde_json::from_str(text) {
            Ok(Frame::Reply { result, .. }) => {
                let is_yes = Decision::deserialize(&result).is_ok_and(|decision| decision.answer == Answer::Yes);
                assert!(!is_yes || text.contains(r#""yes""#));
                true
            }
            Ok(Frame::Notification(Notification::Settings { settings })) => {
                assert_eq!(json!(Settings::deserialize(json!(settings)).unwrap()), json!(settings));
                true
            }
            other => other.is_ok(),
        });
    }
}
