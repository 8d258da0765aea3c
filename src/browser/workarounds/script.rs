//! Calls in a page's sandbox: by the fastest route, and with the same errors in both browsers.

use crate::bidi::script::{CallFunction, Evaluated};
use crate::browser::{Browser, Kind};
use crate::error::{Code, Error, Result};

/// What a caller needs of a reply. `chrome::commands` states the rule behind it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// The reply may overtake events, and the nodes in it may lack a `sharedId`.
    Soonest,
    /// The reply is standard BiDi: it follows the events of all that the page did before, and its nodes have ids.
    AfterEvents,
}

/// BiDi has no code for a document that went away during a call. These are the browsers' words for it.
const DOCUMENT_GONE: &[&str] = &[
    // Chrome
    "Inspected target navigated or closed",
    "Execution context was destroyed",
    "Cannot find context with specified id",
    "Session with given id not found",
    "Not attached to an active page",
    "No frame for given id found",
    "Promise was collected",
    // Chrome's mapper; the assertion is that a sandbox which it has just made still exists.
    "execution contexts cleared",
    "Internal assertion failed",
    // Firefox
    "destroyed before query",
    "cannot send at the moment",
    "can't access dead object",
];

impl Browser {
    pub async fn call_in_sandbox(&self, call: &CallFunction<'_>, order: Order) -> Result<Evaluated> {
        let evaluated = match self.kind() {
            Kind::Chrome => self.cdp().call_function(call, order).await,
            Kind::Firefox => self.client.send(call).await,
        };
        evaluated.map_err(classify)
    }
}

/// Gives its own code to a failure that the browser describes only in words.
fn classify(error: Error) -> Error {
    match error.code {
        // Firefox shows a page of its own in a crashed tab, under the old address.
        Code::Unsupported if error.message.contains("parent process") => {
            Code::TabCrashed.because("the page has crashed")
        }
        Code::BrowserError if DOCUMENT_GONE.iter().any(|words| error.message.contains(words)) => {
            Code::FrameGone.because(format!("the page was replaced ({})", error.message))
        }
        Code::BrowserError => {
            tracing::warn!(error.message, "the browser failed a call in a page");
            error
        }
        _ => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_document_that_went_away_is_a_lost_frame() {
        let code_of = |message: &str| classify(Code::BrowserError.because(message)).code;
        assert_eq!(code_of("script.callFunction: Inspected target navigated or closed"), Code::FrameGone);
        assert_eq!(code_of("script.callFunction: Object reference chain is too long"), Code::BrowserError);
        assert_eq!(code_of("script.callFunction: out of memory"), Code::BrowserError);
    }
}
