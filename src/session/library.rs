//! Puts the page library into documents, calls it, and takes it out again. What it holds is `page`'s business.

use serde_json::json;

use super::Session;
use crate::bidi::script::{
    AddPreloadScript, CallFunction, LocalValue, RemoteValue, SANDBOX, SerializationOptions, Target,
};
use crate::bidi::{Client, ContextId};
use crate::browser::Browser;
use crate::error::{Code, Result};
use crate::util::one_line;

pub(super) const CHANNEL: &str = "tabvalet";

// A symbol, because a page can shadow any global name with an element's id.
const CALL: &str = "(name, json, ...remote) => globalThis[Symbol.for('tabvalet')]?.(name, json, remote)";

pub struct Library {
    install: String,
}

/// A library function's reply: JSON text, and the nodes and windows that came with it.
pub struct Returned {
    pub json: String,
    pub remote: Vec<RemoteValue>,
}

impl Library {
    /// `source` defines `dispatch`, and may use `channel`.
    pub fn new(source: &str) -> Library {
        let closure = format!("(() => {{\n'use strict';\n{source}\nreturn dispatch;\n}})()");
        Library { install: format!("(channel) => {{ globalThis[Symbol.for('tabvalet')] ??= {closure}; }}") }
    }

    /// Has every new document of the tab start with the library. Returns the preload script's id.
    pub(super) async fn preload(&self, browser: &Browser, tab: &ContextId) -> Result<String> {
        let (arguments, contexts) = (&[channel()], [tab.clone()]);
        // Otherwise the first call in each document installs it.
        let function_declaration = if browser.hears_preloaded_sandboxes() { &self.install } else { "() => {}" };
        let add = AddPreloadScript { function_declaration, arguments, contexts, sandbox: SANDBOX };
        Ok(browser.client.send(&add).await?.script)
    }

    /// Does nothing in a document that has the library.
    pub(super) async fn install(&self, client: &Client, frame: &ContextId) -> Result<()> {
        run(client, frame, &self.install, &[channel()], None).await.map(drop)
    }

    /// `arguments` are the function's name, its JSON argument, and any nodes.
    pub(super) async fn call(
        &self,
        client: &Client,
        frame: &ContextId,
        arguments: &[LocalValue],
        options: Option<SerializationOptions>,
    ) -> Result<Returned> {
        let mut result = run(client, frame, CALL, arguments, options).await?;
        if result.r#type == "undefined" {
            self.install(client, frame).await?;
            result = run(client, frame, CALL, arguments, options).await?;
        }
        returned(result).ok_or_else(|| Code::FrameGone.because("the page was replaced while it was being read"))
    }

    pub(super) async fn remove(&self, client: &Client, frame: &ContextId) {
        let _ = run(client, frame, CALL, &["leave", "null"].map(|text| LocalValue::String(text.into())), None).await;
    }

    pub(super) async fn show_start_page(&self, session: &Session, tab: &ContextId) -> Result<()> {
        let text = json!({"prefix": session.prefix(), "name": session.name}).to_string();
        let arguments = [LocalValue::String(text)];
        run(&session.host.browser.client, tab, include_str!("start_page.js"), &arguments, None).await.map(drop)
    }
}

fn channel() -> LocalValue {
    LocalValue::Channel { channel: CHANNEL.to_owned() }
}

async fn run(
    client: &Client,
    frame: &ContextId,
    function_declaration: &str,
    arguments: &[LocalValue],
    serialization_options: Option<SerializationOptions>,
) -> Result<RemoteValue> {
    let target = Target { context: frame.clone(), sandbox: Some(SANDBOX.to_owned()) };
    let call = CallFunction { function_declaration, target, arguments, await_promise: true, serialization_options };
    // What the script throws is part of the reply. An error without a code means that its realm went from under it.
    let evaluated = client.send(&call).await.map_err(|error| match error.details.get("bidi_error") {
        Some(code) if code == "unknown error" => {
            Code::FrameGone.because(format!("the page was replaced ({})", error.message))
        }
        _ => error,
    })?;
    evaluated.result.ok_or_else(|| {
        let thrown = evaluated.exception_details.map(|exception| exception.text).unwrap_or_default();
        Code::BrowserError.because(format!("tabvalet's script failed in the page: {}", one_line(&thrown, 300)))
    })
}

fn returned(result: RemoteValue) -> Option<Returned> {
    let (text, remote) = match result.r#type.as_str() {
        "array" => {
            let mut values = serde_json::from_value::<Vec<RemoteValue>>(result.value).ok()?.into_iter();
            (values.next()?.value, values.collect())
        }
        _ => (result.value, Vec::new()),
    };
    Some(Returned { json: serde_json::from_value(text).ok()?, remote })
}
