//! Typed calls into the page library. The caller's text travels as an argument, never as script.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::bidi::script::{LocalValue, RemoteValue, SerializationOptions};
use crate::bidi::{ContextId, json};
use crate::error::{Code, Context, Error, Result};
use crate::session::Tab;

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

/// Calls a function that the library exposes, in one frame of the tab.
pub async fn call<T: DeserializeOwned>(tab: &Tab, frame: &ContextId, name: &str, args: &impl Serialize) -> Result<T> {
    Ok(call_with_remote(tab, frame, name, args, Vec::new(), None).await?.0)
}

/// The same, with nodes as further arguments, and with the values of a `WithRemote` result.
pub async fn call_with_remote<T: DeserializeOwned>(
    tab: &Tab,
    frame: &ContextId,
    name: &str,
    args: &impl Serialize,
    remote: Vec<LocalValue>,
    options: Option<SerializationOptions>,
) -> Result<(T, Vec<RemoteValue>)> {
    let args = serde_json::to_string(args).or_code(Code::Internal, name)?;
    let arguments: Vec<_> = [name.to_owned(), args].into_iter().map(LocalValue::String).chain(remote).collect();
    let returned = tab.call_library(frame, &arguments, options).await?;
    match json::parse(&returned.json).or_code(Code::Internal, format_args!("the result of {name}"))? {
        Reply::Value(value) => Ok((value, returned.remote)),
        Reply::Refusal(refusal) => Err(refusal.into()),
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
