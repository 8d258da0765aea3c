//! The one interface for all that Chrome is sent besides standard BiDi commands.
//!
//! A command travels either through the mapper or directly to Chrome, which saves about 5 ms. Callers name a
//! `Recipient` or an `Order`, and this module picks the route.
//!
//! **The rule of ordering.** Events come only through the mapper. So a reply through the mapper comes after the events
//! of all that happened before it, and a direct reply may overtake them. Whoever reads events after a reply must have
//! asked for `Order::AfterEvents`, as every standard BiDi command does by nature.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::tab_sessions::TabSessions;
use crate::bidi::script::{CallFunction, Evaluated, Exception, LocalValue};
use crate::bidi::session::Status;
use crate::bidi::{self, Client, ContextId};
use crate::browser::workarounds::script::Order;
use crate::error::{Code, Context, Error, Result};

/// Who a CDP command is for.
#[derive(Clone, Copy)]
pub(in crate::browser) enum Recipient<'a> {
    /// Chrome as a whole. The mapper does not attach to a target that is created this way.
    Browser,
    /// A session that the caller has attached with a command to `Browser`.
    Session(&'a str),
    /// A tab or a frame.
    Page(&'a ContextId),
    /// A tab or a frame, for a command that depends on its emulation, which lives in the mapper's session.
    EmulatedPage(&'a ContextId),
    /// `scope.js`, which answers the `Tabvalet.*` commands.
    Scope,
}

#[derive(Clone, Copy)]
pub(in crate::browser) struct Commands<'a> {
    client: &'a Client,
    /// Absent on a grid, where the mapper is someone else's and is the only route.
    sessions: Option<&'a TabSessions>,
}

#[derive(Serialize)]
struct ThroughMapper<'a>(CdpCommand<'a>);
bidi::command!(ThroughMapper<'_>, "goog:cdp.sendCommand" => MappedReply);

/// The transport sends this to Chrome as plain CDP.
#[derive(Serialize)]
pub(super) struct Direct<'a>(CdpCommand<'a>);
bidi::command!(Direct<'_>, "tabvalet:cdp.send" => Value);

#[derive(Serialize, Deserialize)]
pub(super) struct CdpCommand<'a> {
    pub method: &'a str,
    pub params: Value,
    /// Absent for the browser.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<&'a str>,
}

#[derive(Deserialize)]
struct MappedReply {
    #[serde(default)]
    result: Value,
}

#[derive(Serialize)]
struct GetSession<'a> {
    context: &'a ContextId,
}
bidi::command!(GetSession<'_>, "goog:cdp.getSession" => MappersSession);

#[derive(Deserialize)]
struct MappersSession {
    session: String,
}

impl<'a> Commands<'a> {
    pub(super) fn new(client: &'a Client, sessions: &'a TabSessions) -> Commands<'a> {
        Commands { client, sessions: Some(sessions) }
    }

    pub fn on_grid(client: &'a Client) -> Commands<'a> {
        Commands { client, sessions: None }
    }

    /// Sends a CDP command. Its reply may overtake events.
    pub async fn send(self, to: Recipient<'_>, method: &str, params: Value) -> Result<Value> {
        let (is_direct, session) = match to {
            Recipient::Browser => (self.sessions.is_some(), None),
            Recipient::Session(session) => (self.sessions.is_some(), Some(session.to_owned())),
            Recipient::Page(page) => match self.sessions.and_then(|sessions| sessions.own(page)) {
                Some(own) => (true, Some(own)),
                None => (false, Some(self.mappers_session(page).await?)),
            },
            Recipient::EmulatedPage(page) => (false, Some(self.mappers_session(page).await?)),
            Recipient::Scope => (false, None),
        };
        let command = CdpCommand { method, params, session: session.as_deref() };
        match is_direct {
            true => self.client.send(&Direct(command)).await,
            false => Ok(self.client.send(&ThroughMapper(command)).await?.result),
        }
    }

    /// Sends a CDP command, and returns one field of its reply.
    pub async fn get<T: DeserializeOwned>(
        self,
        to: Recipient<'_>,
        method: &str,
        params: Value,
        field: &str,
    ) -> Result<T> {
        let value = self.send(to, method, params).await?[field].take();
        serde_json::from_value(value).or_code(Code::ProtocolError, method)
    }

    /// Calls a function in a sandbox, directly if `order` allows it and the target is a held tab's top document.
    pub async fn call_function(self, call: &CallFunction<'_>, order: Order) -> Result<Evaluated> {
        if order == Order::Soonest
            && let Some(evaluated) = self.call_directly(call).await?
        {
            if holds_a_window(&evaluated) {
                // The caller will use that frame, so wait for the event that announces it.
                self.client.send(&Status {}).await?;
            }
            return Ok(evaluated);
        }
        let evaluated = self.client.send(call).await?;
        if let Some(sessions) = self.sessions {
            sessions.set_realm(&call.target.context, Some(evaluated.realm.clone()));
        }
        Ok(evaluated)
    }

    /// Returns `None` if the function has not run, and must be called through the mapper.
    async fn call_directly(self, call: &CallFunction<'_>) -> Result<Option<Evaluated>> {
        let sandbox = self.sessions.and_then(|sessions| sessions.sandbox(&call.target.context));
        let arguments: Option<Vec<_>> = call.arguments.iter().map(as_cdp_argument).collect();
        let Some(((session, realm), arguments)) = sandbox.zip(arguments) else { return Ok(None) };
        let params = json!({
            "functionDeclaration": call.function_declaration,
            "uniqueContextId": realm,
            "arguments": arguments,
            "awaitPromise": call.await_promise,
            "serializationOptions": {"serialization": "deep"},
        });
        let reply = match self.send(Recipient::Session(&session), "Runtime.callFunctionOn", params).await {
            Err(error) if found_no_realm(&error) => return Ok(None),
            reply => reply?,
        };
        if let Some(object) = reply["result"].get("objectId") {
            let (params, session) = (json!({"objectId": object}), Some(session.as_str()));
            self.client.send_and_forget(&Direct(CdpCommand { method: "Runtime.releaseObject", params, session }));
        }
        as_evaluated(reply, realm).map(Some)
    }

    /// Opens the daemon's own CDP session with a tab, which direct commands to it need.
    pub async fn attach(self, tab: &ContextId) -> Result<()> {
        let Some(sessions) = self.sessions.filter(|sessions| sessions.own(tab).is_none()) else { return Ok(()) };
        let params = json!({"targetId": tab, "flatten": true});
        sessions.insert(tab, self.get(Recipient::Browser, "Target.attachToTarget", params, "sessionId").await?);
        Ok(())
    }

    pub async fn detach(self, tab: &ContextId) {
        let Some(session) = self.sessions.and_then(|sessions| sessions.remove(tab)) else { return };
        // It fails only if the tab has closed, which has ended the session too.
        let _ = self.send(Recipient::Browser, "Target.detachFromTarget", json!({"sessionId": session})).await;
    }

    /// A held tab keeps its session with the mapper, so that one is asked for only once.
    async fn mappers_session(self, context: &ContextId) -> Result<String> {
        let cached = self.sessions.and_then(|sessions| sessions.mappers(context)).unwrap_or_default();
        let ask = async || self.client.send(&GetSession { context }).await.map(|reply| reply.session);
        cached.get_or_try_init(ask).await.cloned()
    }
}

/// Only the mapper can resolve a node or a channel.
fn as_cdp_argument(argument: &LocalValue) -> Option<Value> {
    match argument {
        LocalValue::String(text) => Some(json!({"value": text})),
        _ => None,
    }
}

/// Whether the document was replaced before the call reached it.
fn found_no_realm(error: &Error) -> bool {
    ["uniqueContextId not found", "Cannot find context"].iter().any(|words| error.message.contains(words))
}

/// CDP's deep serialization is BiDi's own format, except that nodes have no `sharedId`.
fn as_evaluated(mut reply: Value, realm: String) -> Result<Evaluated> {
    if reply.get("exceptionDetails").is_some() {
        let text = reply["result"]["description"].as_str().unwrap_or_default().to_owned();
        return Ok(Evaluated { realm, result: None, exception_details: Some(Exception { text }) });
    }
    let result = serde_json::from_value(reply["result"]["deepSerializedValue"].take());
    let result = result.or_code(Code::ProtocolError, "a script's result")?;
    Ok(Evaluated { realm, result: Some(result), exception_details: None })
}

fn holds_a_window(evaluated: &Evaluated) -> bool {
    let items = evaluated.result.as_ref().and_then(|result| result.value.as_array());
    items.is_some_and(|items| items.iter().any(|item| item["type"] == "window"))
}
