//! A CDP session of the daemon's own with each held tab. A call on it is faster than one through the
//! mapper, but its reply can overtake the events that came before it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::{OnceCell, watch};

use crate::bidi::script::{CallFunction, Evaluated, Exception, LocalValue, RemoteValue};
use crate::bidi::{self, Client, ContextId, Event};
use crate::error::{Code, Context, Error, Result};
use crate::util::Locked;

/// A CDP command, which the carrier sends as it is; without a session it goes to the browser.
#[derive(Serialize, Deserialize)]
pub(in crate::browser) struct SendDirect<'a> {
    pub method: &'a str,
    pub params: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<&'a str>,
}
bidi::command!(SendDirect<'_>, "tabvalet:cdp.send" => Value);

#[derive(Default)]
pub(in crate::browser) struct Lines(Mutex<HashMap<ContextId, Line>>);

struct Line {
    session: String,
    /// The sandbox of the tab's document, once a call through the mapper has named it.
    realm: Option<String>,
    crashed: watch::Sender<bool>,
    /// The mapper's own session with the tab, once it has been asked for.
    mappers: Arc<OnceCell<String>>,
}

impl Lines {
    pub(in crate::browser) async fn open(&self, client: &Client, tab: &ContextId) -> Result<()> {
        if self.has(tab) {
            return Ok(());
        }
        let attach = json!({"targetId": tab, "flatten": true});
        let attached =
            client.send(&SendDirect { method: "Target.attachToTarget", params: attach, session: None }).await?;
        let session = String::deserialize(&attached["sessionId"]).or_code(Code::ProtocolError, "a CDP session")?;
        let (realm, crashed, mappers) = Default::default();
        self.0.locked().insert(tab.clone(), Line { session, realm, crashed, mappers });
        Ok(())
    }

    pub(super) async fn close(&self, client: &Client, tab: &ContextId) {
        let Some(line) = self.0.locked().remove(tab) else { return };
        let params = json!({"sessionId": line.session});
        // It fails if the tab has gone, which is as good.
        let _ = client.send(&SendDirect { method: "Target.detachFromTarget", params, session: None }).await;
    }

    pub(super) fn follow(self: &Arc<Self>, client: &Client) -> bidi::Listening {
        let lines = self.clone();
        client.listen(move |event, _| match &**event {
            Event::NavigationCommitted(info) => lines.note_realm(&info.context, None),
            Event::ContextDestroyed(info) => drop(lines.0.locked().remove(&info.context)),
            _ => {}
        })
    }

    pub(super) fn note_crash(&self, session: &str, crashed: bool) {
        if let Some(line) = self.0.locked().values().find(|line| line.session == session) {
            line.crashed.send_replace(crashed);
        }
    }

    /// Returns once the process of the tab's page has died.
    pub(in crate::browser) async fn crash_of(&self, tab: &ContextId) {
        let crashes = self.0.locked().get(tab).map(|line| line.crashed.subscribe());
        if let Some(mut crashes) = crashes
            && crashes.wait_for(|&crashed| crashed).await.is_ok()
        {
            return;
        }
        std::future::pending().await
    }

    pub(in crate::browser) fn note_realm(&self, tab: &ContextId, realm: Option<String>) {
        self.0.locked().entry(tab.clone()).and_modify(|line| line.realm = realm);
    }

    pub(in crate::browser) fn mappers_session(&self, tab: &ContextId) -> Option<Arc<OnceCell<String>>> {
        self.0.locked().get(tab).map(|line| line.mappers.clone())
    }

    pub(in crate::browser) fn has(&self, tab: &ContextId) -> bool {
        self.0.locked().contains_key(tab)
    }

    fn session_of(&self, tab: &ContextId) -> Option<String> {
        self.0.locked().get(tab).map(|line| line.session.clone())
    }

    pub(in crate::browser) async fn send(
        &self,
        client: &Client,
        tab: &ContextId,
        method: &str,
        params: Value,
    ) -> Result<Value> {
        let session = self.session_of(tab).ok_or_else(|| Code::FrameGone.because("the tab is gone"))?;
        client.send(&SendDirect { method, params, session: Some(&session) }).await
    }

    /// Does what the mapper would do with a call in the sandbox. Nothing means that the call has not been made.
    pub(in crate::browser) async fn call(&self, client: &Client, call: &CallFunction<'_>) -> Option<Result<Evaluated>> {
        let tab = &call.target.context;
        let realm = self.0.locked().get(tab)?.realm.clone()?;
        let as_argument = |argument: &LocalValue| match argument {
            LocalValue::String(text) => Some(json!({"value": text})),
            _ => None,
        };
        let params = json!({
            "functionDeclaration": call.function_declaration,
            "uniqueContextId": realm,
            "arguments": call.arguments.iter().map(as_argument).collect::<Option<Vec<_>>>()?,
            "awaitPromise": call.await_promise,
            "serializationOptions": {"serialization": "deep"},
        });
        let mut reply = match self.send(client, tab, "Runtime.callFunctionOn", params).await {
            Err(error) if names_no_realm(&error) => return None,
            Err(error) => return Some(Err(error)),
            Ok(reply) => reply,
        };
        if let Some(object) = reply["result"].get("objectId") {
            let session = self.session_of(tab);
            let params = json!({"objectId": object});
            client.post(&SendDirect { method: "Runtime.releaseObject", params, session: session.as_deref() });
        }
        Some(as_evaluated(&mut reply, tab, realm))
    }
}

/// The document was replaced before the call reached it.
fn names_no_realm(error: &Error) -> bool {
    ["uniqueContextId not found", "Cannot find context"].iter().any(|words| error.message.contains(words))
}

fn as_evaluated(reply: &mut Value, tab: &ContextId, realm: String) -> Result<Evaluated> {
    if reply.get("exceptionDetails").is_some() {
        let text = reply["result"]["description"].as_str().unwrap_or_default().to_owned();
        return Ok(Evaluated { realm, result: None, exception_details: Some(Exception { text }) });
    }
    let mut result = reply["result"]["deepSerializedValue"].take();
    name_nodes(&mut result, tab);
    let result: RemoteValue = serde_json::from_value(result).or_code(Code::ProtocolError, "a script's result")?;
    Ok(Evaluated { realm, result: Some(result), exception_details: None })
}

/// Gives nodes the ids by which the pinned mapper knows them.
fn name_nodes(value: &mut Value, tab: &ContextId) {
    let inner = &value["value"];
    if let (Some(document), Some(node)) = (inner["loaderId"].as_str(), inner["backendNodeId"].as_u64()) {
        value["sharedId"] = format!("f.{tab}.d.{document}.e.{node}").into();
    }
    match value.get_mut("value") {
        Some(Value::Array(items)) => items.iter_mut().for_each(|item| name_nodes(item, tab)),
        Some(Value::Object(node)) => node.get_mut("shadowRoot").into_iter().for_each(|root| name_nodes(root, tab)),
        _ => {}
    }
}
