//! Starts the mapper in a hidden target.

use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::transport::{Incoming, Transport, decoded, request};
use crate::bidi::Socket;
use crate::error::{Code, Context, Result};

#[rustfmt::skip]
const SCOPE: &str = concat!(
    "(id) => (", include_str!("scope.js"), ")(id, ",
    include_str!("restore.js"), ",", include_str!("intercept.js"), ",", include_str!("site-data.js"), ",",
    include_str!("downloads.js"), ",", include_str!("responses.js"), ",", include_str!("crashes.js"), ")",
);

/// Plain CDP, one command at a time, until the mapper runs.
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
            let incoming: Incoming = serde_json::from_str(&text).or_code(Code::ProtocolError, method)?;
            if incoming.id == Some(self.next_id) {
                return match incoming.failure() {
                    Some(why) => Err(Code::BrowserError
                        .because(format!("Chrome could not start the BiDi mapper ({method}: {why})"))
                        .with_hint("It needs at least one open window, and version 150 or later.")),
                    None => Ok(decoded(incoming.result)),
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
pub(super) async fn start_mapper(socket: Socket, mapper: &str) -> Result<(Socket, Transport, String)> {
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
    Ok((cdp.socket, Transport { session, window, tabs: Arc::default() }, version))
}
