//! Typed calls into the page library. The caller's text travels as an argument, never as script.

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::bidi::script::{LocalValue, RemoteValue};
use crate::bidi::{ContextId, json};
use crate::browser::gaps::script::Order;
use crate::error::{Code, Context, Error, Result};
use crate::session::{Act, InputTab, LibraryCall, Read, Returned, Tab};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum CallResult<T> {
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

/// Calls a function that sends no input, in one frame of the tab.
pub async fn read<T: DeserializeOwned>(
    tab: &Tab,
    frame: &ContextId,
    function: Read,
    args: &impl Serialize,
) -> Result<T> {
    Ok(call(tab.reading(function), frame, args, Vec::new()).await?.0)
}

pub async fn act<T: DeserializeOwned>(
    tab: &InputTab,
    frame: &ContextId,
    function: Act,
    args: &impl Serialize,
) -> Result<T> {
    Ok(call(tab.acting(function), frame, args, Vec::new()).await?.0)
}

/// For a caller that goes on to read the tab's events: it has all that came before the reply.
pub async fn read_after_events<T>(tab: &Tab, frame: &ContextId, function: Read, args: &impl Serialize) -> Result<T>
where
    T: DeserializeOwned,
{
    let function = tab.reading(function);
    decode(function, frame, &exchange(function, frame, json!(args), Vec::new(), Order::AfterEvents).await?.json)
}

/// With nodes as further arguments, and with the values of a `WithRemote` result.
pub async fn call<T: DeserializeOwned>(
    function: LibraryCall<'_>,
    frame: &ContextId,
    args: &impl Serialize,
    remote: Vec<LocalValue>,
) -> Result<(T, Vec<RemoteValue>)> {
    let returned = exchange(function, frame, json!(args), remote, Order::Soonest).await?;
    Ok((decode(function, frame, &returned.json)?, returned.remote))
}

/// Boxed, or its state and its code would be copied into each of its many callers.
fn exchange<'a>(
    function: LibraryCall<'a>,
    frame: &'a ContextId,
    args: Value,
    remote: Vec<LocalValue>,
    order: Order,
) -> BoxFuture<'a, Result<Returned>> {
    Box::pin(function.send(frame, args.to_string(), remote, order))
}

fn decode<T: DeserializeOwned>(function: LibraryCall<'_>, frame: &ContextId, reply: &str) -> Result<T> {
    match json::parse(reply).or_code(Code::Internal, format_args!("the result of {}", function.name()))? {
        CallResult::Value(value) => Ok(value),
        CallResult::Refusal(refusal) => Err(refusal.into_error(function.tab(), frame)),
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    pub url: String,
    pub title: String,
}

pub async fn identify(tab: &Tab) -> Result<Identity> {
    read(tab, tab.context(), Read::Identify, &()).await
}
