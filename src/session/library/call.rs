//! Calls of the page library's functions as types, and which kind of tab may make each.

use std::marker::PhantomData;

use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::bidi::script::{LocalValue, RemoteValue};
use crate::bidi::{ContextId, json};
use crate::browser::workarounds::script::Order;
use crate::error::{Code, Context, Error, Result};
use crate::session::{Host, InputTab, Tab};

/// The arguments of one function of the page library. Implement it with [`function!`].
pub trait Function: Serialize + Send + Sync {
    const NAME: &'static str;
    type Reply: DeserializeOwned + Send;
}

/// Sends the page no input, so any `Tab` may call it. It may scroll or mask the page, if that is undone afterwards.
pub trait ReadingFunction: Function {}

/// Sends input or prepares it, so only an `InputTab` may call it.
pub trait ActingFunction: Function {}

/// Makes a struct the arguments of a function: `function!(ShowsText<'_>, reads "showsText" => bool)`.
///
/// The kind is `reads`, `acts`, or `upkeep` for what only the session itself calls. It is also the table of the
/// library's `main.js` that must hold the function.
macro_rules! function {
    ($arguments:ty, $kind:ident $name:literal => $reply:ty) => {
        impl $crate::session::library::Function for $arguments {
            const NAME: &'static str = $name;
            type Reply = $reply;
        }
        $crate::session::library::function!(@$kind $arguments);
        #[cfg(test)]
        inventory::submit!($crate::session::library::declarations::Signature::of::<$arguments>(stringify!($kind)));
    };
    (@reads $arguments:ty) => { impl $crate::session::library::ReadingFunction for $arguments {} };
    (@acts $arguments:ty) => { impl $crate::session::library::ActingFunction for $arguments {} };
    (@upkeep $arguments:ty) => {};
}
pub(crate) use function;

/// A call of `F`, ready to send. The caller's text travels as an argument, never as script.
pub struct LibraryCall<F> {
    /// The function's name, its arguments as JSON text, and any nodes.
    arguments: Vec<LocalValue>,
    order: Order,
    function: PhantomData<F>,
}

/// A function's result, and the nodes and windows that came with it.
pub struct Returned<T> {
    pub value: T,
    pub remote: Vec<RemoteValue>,
}

/// The page library's reason not to go on.
#[derive(Deserialize, TS)]
pub struct Refusal {
    code: String,
    message: String,
    #[ts(type = "Record<string, unknown>")]
    details: Box<Map<String, Value>>,
}

impl From<Refusal> for Error {
    fn from(Refusal { code, message, details }: Refusal) -> Error {
        let mut error = Code::named(&code).unwrap_or(Code::Internal).because(message);
        error.details = details;
        error
    }
}

impl<F: Function> LibraryCall<F> {
    pub fn new(function: &F) -> Self {
        let json = serde_json::to_string(function).expect("arguments are plain data");
        let arguments = vec![LocalValue::String(F::NAME.to_owned()), LocalValue::String(json)];
        LibraryCall { arguments, order: Order::Soonest, function: PhantomData }
    }

    /// The function gets these after its arguments.
    pub fn with_nodes(mut self, nodes: impl IntoIterator<Item = LocalValue>) -> Self {
        self.arguments.extend(nodes);
        self
    }

    /// Holds the reply back until every event that the page sent before it has arrived.
    pub fn after_events(self) -> Self {
        LibraryCall { order: Order::AfterEvents, ..self }
    }

    /// For a caller that will use the nodes of the reply, which the fastest route gives no ids.
    pub fn with_node_ids(self) -> Self {
        self.after_events()
    }

    pub(super) fn arguments(&self) -> &[LocalValue] {
        &self.arguments
    }

    /// Bypasses the gate, so only the session may use it.
    pub(in crate::session) async fn send(self, host: &Host, frame: &ContextId) -> Result<Returned<F::Reply>> {
        decode::<F>(host.library.call(&host.browser, frame, &self.arguments, self.order).await?)
    }
}

impl Tab {
    pub async fn call_reading<F: ReadingFunction>(
        &self,
        frame: &ContextId,
        call: LibraryCall<F>,
    ) -> Result<Returned<F::Reply>> {
        decode::<F>(exchange(self, frame, &call.arguments, call.order).await?)
    }
}

impl InputTab {
    pub async fn call_acting<F: ActingFunction>(
        &self,
        frame: &ContextId,
        call: LibraryCall<F>,
    ) -> Result<Returned<F::Reply>> {
        decode::<F>(exchange(self, frame, &call.arguments, call.order).await?)
    }
}

/// Boxed, or its state and its code would be copied into each of its many callers.
fn exchange<'a>(
    tab: &'a Tab,
    frame: &'a ContextId,
    arguments: &'a [LocalValue],
    order: Order,
) -> BoxFuture<'a, Result<Returned<String>>> {
    let host = &tab.session().host;
    Box::pin(tab.guarded(frame, false, host.library.call(&host.browser, frame, arguments, order)))
}

fn decode<F: Function>(Returned { value: text, remote }: Returned<String>) -> Result<Returned<F::Reply>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum CallResult<T> {
        Value(T),
        Refusal(Refusal),
    }
    match json::parse(&text).or_code(Code::Internal, format_args!("the result of {}", F::NAME))? {
        CallResult::Value(value) => Ok(Returned { value, remote }),
        CallResult::Refusal(refusal) => Err(refusal.into()),
    }
}
