//! Starts the mapper in a hidden target, and carries BiDi frames to and from it over CDP.

use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::direct::{Lines, SendDirect};
use crate::bidi::{Command, Framing, Socket, Unwrapped, json};
use crate::error::{Code, Context, Result};
use crate::util::one_line;

#[rustfmt::skip]
const SCOPE: &str = concat!(
    "(id) => (", include_str!("scope.js"), ")(id, ",
    include_str!("restore.js"), ",", include_str!("intercept.js"), ",", include_str!("site-data.js"), ",",
    include_str!("downloads.js"), ")",
);

pub struct Carrier {
    /// The CDP session of the mapper's target.
    session: String,
    /// The mapper's global object.
    window: String,
    pub lines: Arc<Lines>,
}

#[derive(Deserialize)]
struct Incoming {
    id: Option<u64>,
    #[serde(rename = "sessionId")]
    session: Option<String>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
    #[serde(default)]
    result: Value,
    error: Option<Value>,
}

impl Incoming {
    fn failure(&self) -> Option<String> {
        let thrown = self.result.pointer("/exceptionDetails/exception/description");
        let why = self.error.as_ref().map(|error| &error["message"]).or(thrown)?;
        Some(one_line(why.as_str().unwrap_or_default(), 300))
    }
}

/// CDP, one command at a time, for as long as the start takes.
struct Bootstrap {
    socket: Socket,
    next_id: u64,
}

impl Bootstrap {
    async fn call(&mut self, session: Option<&str>, method: &str, params: Value) -> Result<Value> {
        self.next_id += 1;
        let request = Message::text(request(self.next_id, session, method, params));
        self.socket.send(request).await.or_code(Code::BrowserGone, "Chrome is gone")?;
        while let Some(Ok(message)) = self.socket.next().await {
            let Message::Text(text) = message else { continue };
            let incoming: Incoming = json::parse(&text).or_code(Code::ProtocolError, method)?;
            if incoming.id == Some(self.next_id) {
                return match incoming.failure() {
                    Some(why) => Err(Code::BrowserError
                        .because(format!("Chrome could not start the BiDi mapper ({method}: {why})"))
                        .with_hint("It needs at least one open window, and version 144 or later.")),
                    None => Ok(incoming.result),
                };
            }
        }
        Err(Code::BrowserGone.because("Chrome closed the connection while the BiDi mapper started"))
    }

    async fn text(&mut self, session: Option<&str>, method: &str, params: Value, pointer: &str) -> Result<String> {
        let result = self.call(session, method, params).await?;
        let text = result.pointer(pointer).and_then(Value::as_str).map(String::from);
        text.ok_or_else(|| Code::ProtocolError.because(format!("the reply to {method} lacks {pointer}")))
    }
}

/// Returns the socket, ready for BiDi, and Chrome's version.
pub async fn host_mapper(socket: Socket, mapper: &str) -> Result<(Socket, Carrier, String)> {
    let mut cdp = Bootstrap { socket, next_id: 0 };
    let product = cdp.text(None, "Browser.getVersion", json!({}), "/product").await?;
    let browser = cdp.text(None, "Target.attachToBrowserTarget", json!({}), "/sessionId").await?;
    let browser = Some(browser.as_str());
    // Chrome crashes if it unloads a profile that has a hidden target, as it would when the person closes that
    // profile's last window. An empty browser context keeps it loaded. A policy may forbid one.
    let _ = cdp.call(browser, "Target.createBrowserContext", json!({"disposeOnDetach": true})).await;
    let hidden = json!({"url": "about:blank#tabvalet-mapper", "hidden": true, "background": true});
    let target = cdp.text(browser, "Target.createTarget", hidden, "/targetId").await?;
    let attach = json!({"targetId": target, "flatten": true});
    let session = cdp.text(browser, "Target.attachToTarget", attach, "/sessionId").await?;
    let page = Some(session.as_str());

    cdp.call(page, "Runtime.enable", json!({})).await?;
    let expose = json!({"targetId": target, "bindingName": "cdp", "inheritPermissions": true});
    cdp.call(browser, "Target.exposeDevToolsProtocol", expose).await?;
    cdp.call(page, "Runtime.addBinding", json!({"name": "sendBidiResponse"})).await?;
    let window = cdp.text(page, "Runtime.evaluate", json!({"expression": "window"}), "/result/objectId").await?;
    let call_with_target = |function: &str| json!({"functionDeclaration": function, "objectId": window, "arguments": [{"value": target}], "awaitPromise": true});
    cdp.call(page, "Runtime.callFunctionOn", call_with_target(SCOPE)).await?;
    cdp.call(page, "Runtime.evaluate", json!({"expression": mapper})).await?;
    cdp.call(page, "Runtime.callFunctionOn", call_with_target("id => runMapperInstance(id)")).await?;

    let version = product.rsplit('/').next().unwrap_or_default().to_owned();
    Ok((cdp.socket, Carrier { session, window, lines: Arc::default() }, version))
}

impl Framing for Carrier {
    fn wrap(&mut self, id: u64, frame: String) -> String {
        if let Some(SendDirect { method, params, session }) = direct_command(id, &frame) {
            return request(id, session, method, params);
        }
        let params = json!({
            "functionDeclaration": "frame => onBidiMessage(frame)",
            "objectId": self.window,
            "arguments": [{"value": frame}],
        });
        request(id, Some(&self.session), "Runtime.callFunctionOn", params)
    }

    fn unwrap(&mut self, message: &str) -> Unwrapped {
        // A large reply on a direct line is a frame already, and is not worth parsing twice.
        if is_result(message) && !message.ends_with(&format!("\"{}\"}}", self.session)) {
            return Unwrapped::Frame(message.to_owned());
        }
        let Ok(mut incoming) = json::parse::<Incoming>(message) else {
            // Passed on as it is, where it fails whatever it might have answered.
            return Unwrapped::Frame(String::new());
        };
        let of_tab = incoming.session.as_deref().filter(|session| *session != self.session);
        match (incoming.method.as_deref(), incoming.id.zip(incoming.failure())) {
            (_, Some((id, why))) if incoming.session.as_ref() != Some(&self.session) => Unwrapped::Frame(
                json!({"type": "error", "id": id, "error": "unknown error", "message": why}).to_string(),
            ),
            (Some(change @ ("Inspector.targetCrashed" | "Inspector.targetReloadedAfterCrash")), _)
                if of_tab.is_some() =>
            {
                self.lines.note_crash(of_tab.unwrap_or_default(), change == "Inspector.targetCrashed");
                Unwrapped::Nothing
            }
            (_, Some((id, why))) => Unwrapped::Undelivered(id, format!("Chrome's BiDi mapper failed: {why}")),
            (Some("Runtime.bindingCalled"), _) => match incoming.params["payload"].take() {
                Value::String(frame) if incoming.params["name"] == "sendBidiResponse" => Unwrapped::Frame(frame),
                _ => Unwrapped::Nothing,
            },
            (Some("Inspector.targetCrashed"), _) => Unwrapped::Closed("its BiDi mapper crashed".to_owned()),
            (Some("Target.detachedFromTarget"), _) if incoming.params["sessionId"] == self.session => {
                Unwrapped::Closed("its BiDi mapper was closed".to_owned())
            }
            _ => Unwrapped::Nothing,
        }
    }
}

fn request(id: u64, session: Option<&str>, method: &str, params: Value) -> String {
    let mut request = json!({"id": id, "method": method, "params": params});
    if let Some(session) = session {
        request["sessionId"] = session.into();
    }
    request.to_string()
}

fn direct_command(id: u64, frame: &str) -> Option<SendDirect<'_>> {
    let params = frame.strip_prefix(&format!(r#"{{"id":{id},"method":"{}","params":"#, SendDirect::METHOD))?;
    serde_json::from_str(params.strip_suffix('}')?).ok()
}

/// Chrome writes a reply's id first and its session last.
fn is_result(message: &str) -> bool {
    let after_id = message.strip_prefix(r#"{"id":"#).map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    after_id.is_some_and(|rest| rest.starts_with(r#","result":"#))
}
