//! Just enough of Marionette to open and end a session, and to answer a dialog: messages are `LENGTH:JSON`.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::bidi::session::Capabilities;
use crate::browser::profile::loopback;
use crate::error::{Code, Context, Result};

pub const PORT_FILE: &str = "MarionetteActivePort";
const MAX_MESSAGE_BYTES: usize = 1 << 20;

pub struct Marionette(BufReader<TcpStream>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewSession {
    session_id: String,
    capabilities: Capabilities,
}

impl Marionette {
    /// Nothing if Marionette is off. Firefox also hangs up on a second client, whose BiDi session it then refuses.
    pub async fn connect(profile: &Path) -> Option<Marionette> {
        let port = std::fs::read_to_string(profile.join(PORT_FILE)).ok()?.trim().parse().ok()?;
        let mut marionette = Marionette(BufReader::new(TcpStream::connect(loopback(port)).await.ok()?));
        let greeting = marionette.read().await?;
        (greeting["applicationType"] == "gecko").then_some(marionette)
    }

    /// Returns the session's id, and what Firefox granted.
    pub async fn new_session(&mut self, mut capabilities: Value) -> Result<(String, Capabilities)> {
        capabilities["webSocketUrl"] = true.into();
        let reply = self.call("WebDriver:NewSession", capabilities).await?;
        let session: NewSession = serde_json::from_value(reply).or_code(Code::ProtocolError, "Marionette's session")?;
        Ok((session.session_id, session.capabilities))
    }

    pub async fn end_session(&mut self) {
        let _ = self.call("WebDriver:DeleteSession", json!({})).await;
    }

    pub async fn hang_up(&mut self) {
        let _ = self.0.shutdown().await;
    }

    pub async fn call(&mut self, command: &str, params: Value) -> Result<Value> {
        let message = json!([0, 1, command, params]).to_string();
        let framed = format!("{}:{message}", message.len());
        self.0.write_all(framed.as_bytes()).await.or_code(Code::BrowserGone, "Firefox is gone")?;
        let reply = self.read().await.ok_or_else(|| Code::BrowserGone.because("Firefox closed the connection"))?;
        match (&reply[2], &reply[3]) {
            (Value::Null, result) => Ok(result.clone()),
            (error, _) if error["error"] == "unexpected alert open" => Err(Code::DialogOpen
                .because(error["message"].as_str().unwrap_or_default())
                .with_detail("text", &error["data"]["text"])),
            (error, _) => Err(Code::BrowserError
                .because(format!("{command}: {}", error["message"]))
                .with_detail("bidi_error", &error["error"])),
        }
    }

    async fn read(&mut self) -> Option<Value> {
        let mut prefix = Vec::new();
        (&mut self.0).take(16).read_until(b':', &mut prefix).await.ok()?;
        let length = str::from_utf8(prefix.strip_suffix(b":")?).ok()?.parse().ok();
        let mut message = vec![0; length.filter(|&length| length <= MAX_MESSAGE_BYTES)?];
        self.0.read_exact(&mut message).await.ok()?;
        serde_json::from_slice(&message).ok()
    }
}
