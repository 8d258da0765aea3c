//! Typed calls into the page library. The caller's text travels as an argument, never as script.

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::bidi::script::{LocalValue, RemoteValue};
use crate::bidi::{ContextId, json};
use crate::browser::gaps::script::Order;
use crate::error::{Code, Context, Error, Result};
use crate::session::{Returned, Tab};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reply<T> {
    Value(T),
    Refusal(Refusal),
}

/// The page library's reason not to go on.
#[derive(Deserialize)]
pub struct Refusal {
    code: String,
    message: String,
    details: Box<Map<String, Value>>,
}

impl From<Refusal> for Error {
    fn from(Refusal { code, message, details }: Refusal) -> Error {
        let mut error = Code::named(&code).unwrap_or(Code::Internal).because(message);
        error.details = details;
        error
    }
}

impl Refusal {
    /// For a refusal that may name another element of the frame.
    pub fn into_error(self, tab: &Tab, frame: &ContextId) -> Error {
        super::meaning::name_heir(tab, frame, self.into())
    }
}

/// Calls a function that the library exposes, in one frame of the tab.
pub async fn call<T: DeserializeOwned>(tab: &Tab, frame: &ContextId, name: &str, args: &impl Serialize) -> Result<T> {
    decode(tab, frame, name, &exchange(tab, frame, name, json!(args), Vec::new(), Order::Soonest).await?.json)
}

/// The same, for a caller that goes on to read the tab's events: it has all that came before the reply.
pub async fn call_after_events<T>(tab: &Tab, frame: &ContextId, name: &str, args: &impl Serialize) -> Result<T>
where
    T: DeserializeOwned,
{
    decode(tab, frame, name, &exchange(tab, frame, name, json!(args), Vec::new(), Order::AfterEvents).await?.json)
}

/// The same, with nodes as further arguments, and with the values of a `WithRemote` result.
pub async fn call_with_remote<T: DeserializeOwned>(
    tab: &Tab,
    frame: &ContextId,
    name: &str,
    args: &impl Serialize,
    remote: Vec<LocalValue>,
) -> Result<(T, Vec<RemoteValue>)> {
    let returned = exchange(tab, frame, name, json!(args), remote, Order::Soonest).await?;
    Ok((decode(tab, frame, name, &returned.json)?, returned.remote))
}

/// Boxed, or its state and its code would be copied into each of its many callers.
fn exchange<'a>(
    tab: &'a Tab,
    frame: &'a ContextId,
    name: &str,
    args: Value,
    remote: Vec<LocalValue>,
    order: Order,
) -> BoxFuture<'a, Result<Returned>> {
    let texts = [name.to_owned(), args.to_string()].map(LocalValue::String);
    let arguments = Vec::from_iter(texts.into_iter().chain(remote));
    Box::pin(async move { tab.call_library(frame, &arguments, order).await })
}

fn decode<T: DeserializeOwned>(tab: &Tab, frame: &ContextId, name: &str, reply: &str) -> Result<T> {
    match json::parse(reply).or_code(Code::Internal, format_args!("the result of {name}"))? {
        Reply::Value(value) => Ok(value),
        Reply::Refusal(refusal) => Err(refusal.into_error(tab, frame)),
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    pub url: String,
    pub title: String,
}

pub async fn identify(tab: &Tab) -> Result<Identity> {
    call(tab, tab.context(), "identify", &()).await
}
