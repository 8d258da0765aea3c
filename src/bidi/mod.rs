//! The W3C WebDriver BiDi standard: typed commands and events, one task per connection, and traces.
//!
//! It knows nothing of which browser it talks to, or of sessions. See <https://www.w3.org/TR/webdriver-bidi/>.

pub mod browsing_context;
pub mod capture;
mod client;
pub mod emulation;
mod event;
pub mod input;
pub mod intercept;
pub mod json;
pub mod log;
pub mod network;
pub mod script;
pub mod session;
pub mod storage;
pub mod trace;
pub mod user_context;
pub mod web_extension;

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use client::{Client, Framing, Listening, Plain, Socket, Unwrapped, open_socket};
pub use event::Event;
pub use user_context::UserContext;

pub trait Command: Serialize + Send + Sync {
    const METHOD: &'static str;
    type Reply: DeserializeOwned + Send;
}

/// A command for one browsing context, so that the gate can check whose context it is.
pub trait Targeted: Command {
    /// Whether the browser answers it while the page is blocked by a dialog.
    const PASSES_DIALOG: bool = false;
    fn context(&self) -> &ContextId;
}

/// A command that changes nothing in the page.
pub trait Reads: Targeted {}

/// Names a command's method and reply. With `on FIELD`, it is also `Targeted` at the context in that field.
macro_rules! command {
    ($command:ty, $method:literal => $reply:ty $(, on $field:ident $(, passes_dialog: $passes:literal)?)?) => {
        impl $crate::bidi::Command for $command {
            const METHOD: &'static str = $method;
            type Reply = $reply;
        }
        $(impl $crate::bidi::Targeted for $command {
            $(const PASSES_DIALOG: bool = $passes;)?
            fn context(&self) -> &$crate::bidi::ContextId {
                &self.$field
            }
        })?
    };
}
pub(crate) use command;

/// A tab or a frame.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ContextId(pub String);

impl fmt::Display for ContextId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A reply that carries nothing.
#[derive(Debug, Deserialize)]
pub struct Empty {}
