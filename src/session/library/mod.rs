//! Puts the page library into documents, calls it, and takes it out again. What it holds is `page`'s business.

mod call;
#[cfg(test)]
pub(crate) mod declarations;

use serde::Serialize;
use serde_json::json;
use ts_rs::TS;

pub(crate) use self::call::function;
pub use self::call::{ActingFunction, Function, LibraryCall, ReadingFunction, Refusal, Returned};
use super::Session;
use crate::bidi::ContextId;
use crate::bidi::script::{AddPreloadScript, CallFunction, LocalValue, RemoteValue, SANDBOX, Target};
use crate::browser::Browser;
use crate::browser::workarounds::script::Order;
use crate::error::{Code, Result};
use crate::util::one_line;

pub(super) const CHANNEL: &str = "tabvalet";

// A symbol, because a page can shadow any global name with an element's id.
const CALL: &str = "(name, json, ...remote) => globalThis[Symbol.for('tabvalet')]?.(name, json, remote)";

pub struct Library {
    install: String,
}

/// Takes the library out of its document.
#[derive(Serialize, TS)]
struct Leave;
function!(Leave, upkeep "leave" => ());

/// What a blank tab tells the person of the window that it is in.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum StartPage {
    SignedIn,
    SignedOut,
    /// Stands in front of signed-out tabs.
    Cover,
}

impl Library {
    /// `bundle` defines `library`, whose `start` takes the channel and returns the function that answers calls.
    pub fn new(bundle: &str) -> Library {
        let closure = format!("(() => {{\n'use strict';\n{bundle}\nreturn library.start(channel);\n}})()");
        let resumed = "globalThis[Symbol.for('tabvalet.resume')]?.(channel)";
        Library {
            install: format!("(channel) => {{ globalThis[Symbol.for('tabvalet')] ??= {resumed} ?? {closure}; }}"),
        }
    }

    /// Has every new document of the tab start with the library. Returns the preload script's id.
    pub(super) async fn preload(&self, browser: &Browser, tab: &ContextId) -> Result<String> {
        let (arguments, contexts) = (&[channel()], [tab.clone()]);
        // Otherwise the first call in each document installs it.
        let function_declaration = if browser.hears_preloaded_sandboxes() { &self.install } else { "() => {}" };
        let add = AddPreloadScript { function_declaration, arguments, contexts, sandbox: Some(SANDBOX) };
        Ok(browser.client.send(&add).await?.script)
    }

    /// Does nothing in a document that has the library.
    pub(super) async fn install(&self, browser: &Browser, frame: &ContextId) -> Result<()> {
        run(browser, frame, &self.install, &[channel()], Order::AfterEvents).await.map(drop)
    }

    /// `arguments` are the function's name, its JSON argument, and any nodes. The reply is JSON text.
    async fn call(
        &self,
        browser: &Browser,
        frame: &ContextId,
        arguments: &[LocalValue],
        order: Order,
    ) -> Result<Returned<String>> {
        let mut result = run(browser, frame, CALL, arguments, order).await?;
        if result.r#type == "undefined" {
            self.install(browser, frame).await?;
            result = run(browser, frame, CALL, arguments, order).await?;
        }
        returned(result).ok_or_else(|| Code::FrameGone.because("the page was replaced while it was being read"))
    }

    /// Unlike other calls, this does not install the library in a document that lacks it.
    pub(super) async fn remove(&self, browser: &Browser, frame: &ContextId) {
        let _ = run(browser, frame, CALL, LibraryCall::new(&Leave).arguments(), Order::AfterEvents).await;
    }

    pub(super) async fn show_start_page(&self, session: &Session, tab: &ContextId, page: StartPage) -> Result<()> {
        let text = json!({"prefix": session.prefix(), "name": session.name, "page": page}).to_string();
        let arguments = [LocalValue::String(text)];
        run(&session.host.browser, tab, include_str!("start_page.js"), &arguments, Order::AfterEvents).await.map(drop)
    }
}

fn channel() -> LocalValue {
    LocalValue::Channel { channel: CHANNEL.to_owned() }
}

async fn run(
    browser: &Browser,
    frame: &ContextId,
    function_declaration: &str,
    arguments: &[LocalValue],
    order: Order,
) -> Result<RemoteValue> {
    let target = Target { context: frame.clone(), sandbox: Some(SANDBOX.to_owned()) };
    let call = CallFunction { function_declaration, target, arguments, await_promise: true };
    let evaluated = browser.call_in_sandbox(&call, order).await?;
    evaluated.result.ok_or_else(|| {
        let thrown = evaluated.exception_details.map(|exception| exception.text).unwrap_or_default();
        Code::BrowserError.because(format!("tabvalet's script failed in the page: {}", one_line(&thrown, 300)))
    })
}

fn returned(result: RemoteValue) -> Option<Returned<String>> {
    let (text, remote) = match result.r#type.as_str() {
        "array" => {
            let mut values = serde_json::from_value::<Vec<RemoteValue>>(result.value).ok()?.into_iter();
            (values.next()?.value, values.collect())
        }
        _ => (result.value, Vec::new()),
    };
    Some(Returned { value: serde_json::from_value(text).ok()?, remote })
}
