//! The daemon's side of the link, against callers that no real copy of the extension would be.

use futures_util::{SinkExt, StreamExt};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;

use super::messages::{CAPABILITIES, ListTabs};
use super::*;
use crate::bidi::Socket;
use crate::browser::Kind;

const OURS: &str = "chrome-extension://mohalkhnocbdfbhplegkppepeicgogng";

struct Daemon {
    extension: Arc<Extension>,
    pairing: Value,
    _home: tempfile::TempDir,
}

impl Daemon {
    async fn start() -> Daemon {
        let home = tempfile::tempdir().unwrap();
        let extension = Extension::new(Folder { path: home.path().into(), package: None });
        tokio::spawn(server::Server::bind(extension.clone(), Kind::Chrome, vec![]).await.unwrap().run());
        let pairing = std::fs::read(extension.folder.unpacked().join("pairing.json")).unwrap();
        Daemon { extension, pairing: serde_json::from_slice(&pairing).unwrap(), _home: home }
    }

    async fn dial(&self, origin: &str) -> Option<Socket> {
        let mut request = format!("ws://127.0.0.1:{}/", self.pairing["port"]).into_client_request().unwrap();
        request.headers_mut().insert("origin", origin.parse().unwrap());
        Some(tokio_tungstenite::connect_async(request).await.ok()?.0)
    }

    /// Shakes hands in `role`, and returns the daemon's verdict.
    async fn shake_hands(&self, role: &str, capabilities: &[&str]) -> (Socket, Option<Value>) {
        let mut socket = self.dial(OURS).await.unwrap();
        let challenge = exchange(&mut socket, json!({"nonce": "n"})).await.unwrap();
        let secret = hex::decode(self.pairing["secret"].as_str().unwrap()).unwrap();
        let claim = format!("{role} n {}", challenge["nonce"].as_str().unwrap());
        let mac = Hmac::<sha2::Sha256>::new_from_slice(&secret).unwrap().chain_update(claim);
        let proof = hex::encode(mac.finalize().into_bytes());
        let verdict = exchange(&mut socket, json!({"proof": proof, "protocol": 1, "capabilities": capabilities})).await;
        (socket, verdict)
    }

    async fn link(&self, settings: Value) -> Socket {
        let mut events = self.extension.events();
        let (mut socket, _) = self.shake_hands("extension", CAPABILITIES).await;
        let greet = receive(&mut socket).await.unwrap();
        socket.send(Message::text(json!({"id": greet["id"], "result": settings}).to_string())).await.unwrap();
        assert_eq!(events.recv().await.unwrap(), Event::Linked);
        socket
    }
}

async fn exchange(socket: &mut Socket, frame: Value) -> Option<Value> {
    socket.send(Message::text(frame.to_string())).await.unwrap();
    receive(socket).await
}

async fn receive(socket: &mut Socket) -> Option<Value> {
    serde_json::from_str(socket.next().await?.ok()?.to_text().ok()?).ok()
}

#[tokio::test]
async fn only_our_origin_gets_a_socket() {
    let daemon = Daemon::start().await;
    for origin in ["http://127.0.0.1", "null", "moz-extension://x", &format!("{OURS}a"), &OURS.replace("moh", "mog")] {
        assert!(daemon.dial(origin).await.is_none(), "{origin}");
    }
    assert!(daemon.dial(OURS).await.is_some());
}

#[tokio::test]
async fn the_daemons_own_proof_does_not_pass_for_the_extensions() {
    let daemon = Daemon::start().await;
    assert_eq!(daemon.shake_hands("daemon", CAPABILITIES).await.1, None);
    assert_eq!(daemon.extension.check().unwrap_err().code, Code::CannotAsk);
}

#[tokio::test]
async fn a_stale_extension_is_told_so_and_never_used() {
    let daemon = Daemon::start().await;
    let (mut socket, verdict) = daemon.shake_hands("extension", &CAPABILITIES[1..]).await;
    assert_eq!(verdict, Some(json!({"stale": true})));
    assert_eq!(receive(&mut socket).await, None);
    assert!(daemon.extension.check().unwrap_err().message.contains("out of date"));
}

#[tokio::test]
async fn a_malformed_frame_closes_the_link_and_the_settings_stay() {
    let daemon = Daemon::start().await;
    let mut socket = daemon.link(json!({"allow_help": false})).await;
    let extension = daemon.extension.clone();
    let in_flight = tokio::spawn(async move { extension.call(&ListTabs {}).await });
    assert_eq!(receive(&mut socket).await.unwrap()["method"], "list_tabs");

    assert_eq!(exchange(&mut socket, json!({"event": "settings", "settings": {"allow_help": "yes"}})).await, None);
    assert_eq!(in_flight.await.unwrap().unwrap_err().code, Code::CannotAsk);
    assert!(!daemon.extension.settings().allow_help);
    assert!(!daemon.extension.folder.kept_settings().allow_help);
}

#[tokio::test]
async fn an_unanswered_question_is_withdrawn() {
    let daemon = Daemon::start().await;
    let mut socket = daemon.link(json!({})).await;
    let asker = Asker { session: "ab12".into(), name: None };
    let question = Question::Confirm { title: "Open?".into(), subject: "example.com".into(), detail: String::new() };
    let reply = daemon.extension.ask(&asker, &question, Duration::from_millis(1)).await.unwrap();
    assert_eq!(reply.answer, Answer::TimedOut);
    let asked = receive(&mut socket).await.unwrap();
    assert_eq!(receive(&mut socket).await.unwrap(), json!({"id": asked["id"], "cancel": true}));
}

#[cfg(unix)]
#[tokio::test]
async fn the_secret_is_private_and_goes_with_the_daemon() {
    use std::os::unix::fs::PermissionsExt;
    let daemon = Daemon::start().await;
    let file = daemon.extension.folder.unpacked().join("pairing.json");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    daemon.extension.close();
    assert!(!file.exists());
}
