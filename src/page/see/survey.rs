//! Runs one of the page library's surveys over a document, its closed shadow roots and its frames.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use ts_rs::TS;

use super::Omitted;
use crate::bidi::ContextId;
use crate::bidi::script::{LocalValue, RemoteValue};
use crate::error::{Code, Result};
use crate::page::script::{LibraryCall, ReadingFunction, Returned};
use crate::page::{Handle, Node};
use crate::session::Tab;

/// Each pass opens one more level of closed roots. A page that keeps making new ones must still get an answer.
const MOST_PASSES: usize = 8;
/// How long a frame may take before the rest is reported without it.
const FRAME_TIMEOUT: Duration = Duration::from_secs(8);
const MOST_ATTEMPTS: usize = 3;

pub struct Survey<T> {
    pub frame: ContextId,
    pub document: String,
    pub found: T,
    /// Of this document and of its frames.
    pub omitted: Omitted,
    /// In the order in which the survey's reader listed them.
    pub frames: Vec<Result<Survey<T>>>,
}

/// What a survey's function returns for one document.
#[derive(Deserialize, TS)]
pub struct Pass<T> {
    found: T,
    document: String,
    frames: usize,
    omitted: Omitted,
}

impl<T> Survey<T> {
    /// This document and those of the frames that could be read, without their nesting.
    pub fn into_documents(mut self) -> Vec<Survey<T>> {
        let inner = std::mem::take(&mut self.frames).into_iter().flatten().flat_map(Survey::into_documents);
        std::iter::once(self).chain(inner).collect()
    }
}

/// Calls the function in the top document and in each frame that it lists.
pub async fn whole_page<F, T>(tab: &Tab, function: &F) -> Result<Survey<T>>
where
    F: ReadingFunction<Reply = Pass<T>>,
    T: Send,
{
    start(tab, tab.context(), function, function).await
}

/// Surveys one element, or else the page. `function` gets the element as its scope, and nothing for the frames in it.
pub async fn scoped<F, T>(tab: &Tab, scope: Option<&Node>, function: impl Fn(Option<Handle>) -> F) -> Result<Survey<T>>
where
    F: ReadingFunction<Reply = Pass<T>>,
    T: Send,
{
    let (own, in_frames) = (function(scope.map(|node| node.handle.clone())), function(None));
    start(tab, scope.map_or(tab.context(), |node| &node.frame), &own, &in_frames).await
}

async fn start<F, T>(tab: &Tab, frame: &ContextId, own: &F, in_frames: &F) -> Result<Survey<T>>
where
    F: ReadingFunction<Reply = Pass<T>>,
    T: Send,
{
    let surveyor = Surveyor { tab, in_frames };
    let timeout = (tab.call().remaining() / 2).clamp(FRAME_TIMEOUT / 8, FRAME_TIMEOUT);
    surveyor.latest_document(frame, own, timeout).await
}

struct Surveyor<'a, F> {
    tab: &'a Tab,
    in_frames: &'a F,
}

impl<F: ReadingFunction<Reply = Pass<T>>, T: Send> Surveyor<'_, F> {
    /// A navigation takes the document away under a survey, and then the new one is wanted.
    async fn latest_document(&self, frame: &ContextId, function: &F, timeout: Duration) -> Result<Survey<T>> {
        for _ in 1..MOST_ATTEMPTS {
            match self.document(frame.clone(), function, timeout).await {
                Err(error) if matches!(error.code, Code::FrameGone | Code::BrowserError) => {}
                result => return result,
            }
        }
        self.document(frame.clone(), function, timeout).await
    }

    fn document<'a>(&'a self, frame: ContextId, function: &'a F, timeout: Duration) -> BoxFuture<'a, Result<Survey<T>>>
    where
        T: 'a,
    {
        async move {
            let Returned { value: pass, remote } = self.with_closed_roots(&frame, function).await?;
            let windows: Vec<_> = remote.iter().take(pass.frames).map(RemoteValue::as_window).collect();
            let frames = join_all(windows.into_iter().map(|window| self.frame(window, timeout))).await;
            let mut omitted = pass.omitted;
            frames.iter().flatten().for_each(|inner: &Survey<T>| omitted.add(&inner.omitted));
            Ok(Survey { frame, document: pass.document, found: pass.found, omitted, frames })
        }
        .boxed()
    }

    async fn frame(&self, window: Option<ContextId>, timeout: Duration) -> Result<Survey<T>> {
        let frame = window.ok_or_else(|| Code::FrameGone.because("the frame has no page"))?;
        // Its own frames get less time, so that it can still report them.
        let reading = tokio::time::timeout(timeout, self.latest_document(&frame, self.in_frames, timeout * 3 / 4));
        reading.await.map_err(|_| Code::Timeout.because("the frame did not answer in time"))?
    }

    async fn with_closed_roots(&self, frame: &ContextId, function: &F) -> Result<Returned<Pass<T>>> {
        let call = || LibraryCall::new(function);
        let pass = |roots: Vec<_>| self.tab.call_reading(frame, call().with_nodes(roots).with_node_ids());
        let mut last = self.tab.call_reading(frame, call()).await?;
        // Few pages have closed roots, so only those pay for the ids.
        if last.remote.iter().filter_map(closed_root).any(|root| root.shared_id.is_none()) {
            last = pass(Vec::new()).await?;
        }
        for _ in 1..MOST_PASSES {
            let roots: Vec<_> =
                last.remote.iter().filter_map(|host| closed_root(host)?.as_node()).map(LocalValue::Node).collect();
            if roots.is_empty() {
                break;
            }
            match pass(roots).await {
                // The page has dropped a root meanwhile.
                Err(error) if error.code == Code::StaleRef => last = pass(Vec::new()).await?,
                next => last = next?,
            }
        }
        Ok(last)
    }
}

fn closed_root(element: &RemoteValue) -> Option<RemoteValue> {
    RemoteValue::deserialize(element.value.get("shadowRoot").filter(|root| root["value"]["mode"] == "closed")?).ok()
}
