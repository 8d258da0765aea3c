//! Lets in the extension that this daemon paired with, and nothing else that can reach a loopback port.
//!
//! Each side proves that it knows the secret by an HMAC over both sides' nonces, so the secret is never sent.

use std::error::Error;

use futures_util::{SinkExt, StreamExt};
use hmac::{Hmac, KeyInit, Mac};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::messages::CAPABILITIES;
use super::package;
use crate::browser::Kind;
use crate::util::random_id;

pub(super) type Socket = WebSocketStream<TcpStream>;
type Refusal = Box<dyn Error + Send + Sync>;

const PROTOCOL: u32 = 1;
const FRAME_LIMIT: usize = 16 << 20;

pub(super) struct Pairing {
    kind: Kind,
    secret: [u8; 32],
}

pub(super) enum Caller {
    Paired(Box<Socket>),
    /// It is ours but out of date, and has been told to load its newer files.
    Stale,
}

#[derive(Deserialize)]
struct Hello {
    nonce: String,
}

#[derive(Deserialize)]
struct Credentials {
    proof: String,
    protocol: u32,
    capabilities: Vec<String>,
}

impl Pairing {
    pub fn new(kind: Kind) -> Pairing {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).expect("the system has a source of randomness");
        Pairing { kind, secret }
    }

    /// The contents of `pairing.json`.
    pub fn file(&self, port: u16) -> String {
        json!({"version": 1, "port": port, "secret": hex::encode(self.secret)}).to_string()
    }

    pub async fn admit(&self, stream: TcpStream) -> Result<Caller, Refusal> {
        stream.set_nodelay(true)?;
        let limits = WebSocketConfig::default().max_message_size(Some(FRAME_LIMIT)).max_frame_size(Some(FRAME_LIMIT));
        let mut socket = tokio_tungstenite::accept_hdr_async_with_config(stream, self, Some(limits)).await?;

        let hello: Hello = receive(&mut socket).await?;
        let nonce = random_id(26);
        let claim = |role: &str| self.mac(&format!("{role} {} {nonce}", hello.nonce));
        let proof = hex::encode(claim("daemon").finalize().into_bytes());
        send(&mut socket, json!({"nonce": nonce, "proof": proof, "build": package::build()})).await?;

        let credentials: Credentials = receive(&mut socket).await?;
        // `verify_slice` takes constant time.
        claim("extension").verify_slice(&hex::decode(&credentials.proof)?).map_err(|_| "wrong secret")?;
        let capable = CAPABILITIES.iter().all(|needed| credentials.capabilities.iter().any(|has| has == needed));
        let stale = credentials.protocol != PROTOCOL || !capable;
        send(&mut socket, json!({"stale": stale})).await?;
        Ok(if stale { Caller::Stale } else { Caller::Paired(Box::new(socket)) })
    }

    fn mac(&self, message: &str) -> Hmac<Sha256> {
        Hmac::new_from_slice(&self.secret).expect("HMAC takes a key of any length").chain_update(message)
    }
}

/// Browsers do not let a page or an extension choose its `Origin`.
impl Callback for &Pairing {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let origin = request.headers().get("origin").and_then(|origin| origin.to_str().ok());
        if origin.is_some_and(|origin| self.kind.may_be_origin_of(origin, package::ID)) {
            return Ok(response);
        }
        let mut forbidden = ErrorResponse::new(None);
        *forbidden.status_mut() = StatusCode::FORBIDDEN;
        Err(forbidden)
    }
}

async fn receive<T: DeserializeOwned>(socket: &mut Socket) -> Result<T, Refusal> {
    let frame = socket.next().await.ok_or("it hung up")??;
    Ok(serde_json::from_str(frame.to_text()?)?)
}

async fn send(socket: &mut Socket, frame: Value) -> Result<(), Refusal> {
    Ok(socket.send(Message::text(frame.to_string())).await?)
}
