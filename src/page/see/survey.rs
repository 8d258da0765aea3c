//! Runs one of the page library's surveys over a document, its closed shadow roots and its frames.

use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Omitted;
use crate::bidi::ContextId;
use crate::bidi::script::{LocalValue, RemoteValue, SharedReference};
use crate::error::{Code, Result};
use crate::page::{Node, script};
use crate::session::{Read, Tab};

/// Each pass opens one more level of closed roots. A page that keeps making new ones must still get an answer.
const MOST_PASSES: usize = 8;
/// How long a frame may take before the rest is reported without it.
const FRAME_PATIENCE: Duration = Duration::from_secs(8);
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

#[derive(Deserialize)]
struct Pass<T> {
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

pub async fn whole_page<T: DeserializeOwned + Send>(
    tab: &Tab,
    function: Read,
    args: &impl Serialize,
) -> Result<Survey<T>> {
    let args = json!(args);
    start(tab, tab.context(), function, &args, &args).await
}

/// Surveys one element, or else the page. The reader gets the element as `scope` among its arguments.
pub async fn scoped<T>(tab: &Tab, scope: Option<&Node>, function: Read, args: &impl Serialize) -> Result<Survey<T>>
where
    T: DeserializeOwned + Send,
{
    let in_frames = json!(args);
    let mut own = in_frames.clone();
    own["scope"] = json!(scope.map(|node| &node.handle));
    start(tab, scope.map_or(tab.context(), |node| &node.frame), function, &own, &in_frames).await
}

async fn start<T>(tab: &Tab, frame: &ContextId, function: Read, own: &Value, in_frames: &Value) -> Result<Survey<T>>
where
    T: DeserializeOwned + Send,
{
    let surveyor = Surveyor { tab, function, in_frames };
    let patience = (tab.call().remaining() / 2).clamp(FRAME_PATIENCE / 8, FRAME_PATIENCE);
    // A navigation takes the document away under a survey, and then the new one is wanted.
    for _ in 1..MOST_ATTEMPTS {
        match surveyor.document(frame.clone(), own, patience).await {
            Err(error) if matches!(error.code, Code::FrameGone | Code::BrowserError) => {}
            result => return result,
        }
    }
    surveyor.document(frame.clone(), own, patience).await
}

#[derive(Clone, Copy)]
struct Surveyor<'a> {
    tab: &'a Tab,
    function: Read,
    in_frames: &'a Value,
}

impl<'a> Surveyor<'a> {
    fn document<T>(self, frame: ContextId, args: &'a Value, patience: Duration) -> BoxFuture<'a, Result<Survey<T>>>
    where
        T: DeserializeOwned + Send + 'a,
    {
        async move {
            let (pass, remote) = self.with_closed_roots::<T>(&frame, args).await?;
            let windows: Vec<_> = remote.iter().take(pass.frames).map(RemoteValue::as_window).collect();
            let frames = join_all(windows.into_iter().map(|window| self.frame(window, patience))).await;
            let mut omitted = pass.omitted;
            frames.iter().flatten().for_each(|inner: &Survey<T>| omitted.add(&inner.omitted));
            Ok(Survey { frame, document: pass.document, found: pass.found, omitted, frames })
        }
        .boxed()
    }

    async fn frame<T>(self, window: Option<ContextId>, patience: Duration) -> Result<Survey<T>>
    where
        T: DeserializeOwned + Send + 'a,
    {
        let frame = window.ok_or_else(|| Code::FrameGone.because("the frame has no page"))?;
        // Its own frames get less time, so that it can still report them.
        let reading = tokio::time::timeout(patience, self.document(frame, self.in_frames, patience * 3 / 4));
        reading.await.map_err(|_| Code::Timeout.because("the frame did not answer in time"))?
    }

    async fn with_closed_roots<T: DeserializeOwned>(
        self,
        frame: &ContextId,
        args: &Value,
    ) -> Result<(Pass<T>, Vec<RemoteValue>)> {
        let pass = |roots| script::call(self.tab.reading(self.function), frame, args, roots);
        let mut last = pass(Vec::new()).await?;
        for _ in 1..MOST_PASSES {
            let roots: Vec<_> = last.1.iter().filter_map(closed_root).collect();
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

fn closed_root(element: &RemoteValue) -> Option<LocalValue> {
    let root = element.value.get("shadowRoot").filter(|root| root["value"]["mode"] == "closed")?;
    Some(LocalValue::Node(SharedReference { shared_id: root["sharedId"].as_str()?.to_owned() }))
}
