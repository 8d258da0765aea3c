//! The events that tabvalet subscribes to.

use serde::Deserialize;

use super::browsing_context::{self as context, NavigationInfo};
use super::{ContextId, input, log, network, script};

macro_rules! events {
    ($($variant:ident($params:ty) = $method:literal,)*) => {
        #[derive(Debug, Deserialize)]
        #[serde(tag = "method", content = "params")]
        pub enum Event { $(#[serde(rename = $method)] $variant($params)),* }

        impl Event {
            pub const METHODS: &[&str] = &[$($method),*];
        }
    };
}

events! {
    ContextCreated(context::Info) = "browsingContext.contextCreated",
    ContextDestroyed(context::Info) = "browsingContext.contextDestroyed",
    NavigationStarted(NavigationInfo) = "browsingContext.navigationStarted",
    NavigationCommitted(NavigationInfo) = "browsingContext.navigationCommitted",
    NavigationFailed(NavigationInfo) = "browsingContext.navigationFailed",
    FragmentNavigated(NavigationInfo) = "browsingContext.fragmentNavigated",
    HistoryUpdated(NavigationInfo) = "browsingContext.historyUpdated",
    DomContentLoaded(NavigationInfo) = "browsingContext.domContentLoaded",
    Load(NavigationInfo) = "browsingContext.load",
    DownloadWillBegin(context::DownloadWillBegin) = "browsingContext.downloadWillBegin",
    DownloadEnd(context::DownloadEnd) = "browsingContext.downloadEnd",
    UserPromptOpened(context::UserPrompt) = "browsingContext.userPromptOpened",
    UserPromptClosed(context::UserPromptClosed) = "browsingContext.userPromptClosed",
    FileDialogOpened(input::FileDialog) = "input.fileDialogOpened",
    Message(script::Message) = "script.message",
    LogEntry(log::Entry) = "log.entryAdded",
    BeforeRequestSent(network::Exchange) = "network.beforeRequestSent",
    AuthRequired(network::Exchange) = "network.authRequired",
    ResponseStarted(network::Exchange) = "network.responseStarted",
    ResponseCompleted(network::Exchange) = "network.responseCompleted",
    FetchError(network::Exchange) = "network.fetchError",
}

impl Event {
    /// The events that must be heard for the whole browser, because a popup has no context to subscribe to
    /// before it exists. They are followed only for held tabs.
    pub const OF_BROWSER: &[&str] = &["browsingContext.contextCreated", "browsingContext.contextDestroyed"];

    pub fn of_tabs() -> Vec<&'static str> {
        Event::METHODS.iter().copied().filter(|method| !Event::OF_BROWSER.contains(method)).collect()
    }

    /// The tab or frame in which it happened.
    pub fn context(&self) -> Option<&ContextId> {
        match self {
            Event::ContextCreated(info) | Event::ContextDestroyed(info) => Some(&info.context),
            Event::NavigationStarted(info)
            | Event::NavigationCommitted(info)
            | Event::NavigationFailed(info)
            | Event::FragmentNavigated(info)
            | Event::HistoryUpdated(info)
            | Event::DomContentLoaded(info)
            | Event::Load(info) => Some(&info.context),
            Event::DownloadWillBegin(download) => Some(&download.context),
            Event::DownloadEnd(download) => Some(&download.context),
            Event::UserPromptOpened(prompt) => Some(&prompt.context),
            Event::UserPromptClosed(prompt) => Some(&prompt.context),
            Event::FileDialogOpened(dialog) => Some(&dialog.context),
            Event::Message(message) => message.source.context.as_ref(),
            Event::LogEntry(entry) => entry.source.context.as_ref(),
            Event::BeforeRequestSent(exchange)
            | Event::AuthRequired(exchange)
            | Event::ResponseStarted(exchange)
            | Event::ResponseCompleted(exchange)
            | Event::FetchError(exchange) => exchange.context.as_ref(),
        }
    }
}
