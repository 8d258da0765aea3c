//! Giving a page files: through an input, a button that opens the picker, or a drop zone.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;

use super::delivery::Orders;
use super::route::{Route, Use};
use super::{Actor, Click, Subject};
use crate::bidi::input::SetFiles;
use crate::bidi::script::{CallFunction, LocalValue, RemoteValue, SharedReference, Target};
use crate::bidi::{ContextId, Event};
use crate::error::{Code, Result};
use crate::page::script;
use crate::session::{TabEvent, TabEvents};

/// The least time that a page is given to open its picker after the click.
const PICKER_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum UploadMode {
    /// The target is, labels or wraps a file input
    Input,
    /// A click on the target opens the file picker
    Picker,
    /// The target takes dropped files
    Drop,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Way {
    pub target: String,
    pub mode: UploadMode,
}

impl Actor {
    /// `paths` must have passed the upload policy.
    pub async fn upload(&self, subject: &Subject, paths: &[PathBuf], mode: Option<UploadMode>) -> Result<Way> {
        let files: Vec<_> = paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        self.persist(subject, || async {
            let route = self.route_to(subject).await?;
            let args = json!({"handle": route.node.handle, "mode": mode});
            let (way, input): (Way, _) = self.call_for_node(&route.node.frame, "uploadWay", &args).await?;
            match (way.mode, input) {
                (_, Some(input)) => self.set_files(&route, &way.target, input, &files).await?,
                (UploadMode::Drop, _) => self.drop_files(&route, &files).await?,
                _ => self.set_files(&route, &way.target, self.catch_picker(&route).await?, &files).await?,
            }
            Ok(way)
        })
        .await
    }

    async fn set_files(&self, route: &Route, target: &str, input: SharedReference, files: &[String]) -> Result<()> {
        let orders = Orders { node: Some(&input), ..Orders::new("guardUpload", target, json!({"count": files.len()})) };
        let guard = self.post(route, orders).await?;
        let set = SetFiles { context: route.node.frame.clone(), element: input.clone(), files: files.to_vec() };
        match guard.deliver::<usize>(async { self.tab.act(&set).await.map(drop) }).await.outcome()? {
            Some(count) if count != files.len() => {
                Err(Code::StateMismatch.because(format!("{target} took {count} of the {} files", files.len())))
            }
            _ => Ok(()),
        }
    }

    async fn drop_files(&self, route: &Route, files: &[String]) -> Result<()> {
        let (target, aim) = self.aim(route, Use::Point).await?;
        let context = route.node.frame.clone();
        let ((), carrier) = self.call_for_node(&context, "newFileCarrier", &json!(null)).await?;
        let element = carrier.ok_or_else(|| Code::Internal.because("no carrier for the files"))?;
        self.tab.act(&SetFiles { context, element, files: files.to_vec() }).await?;
        self.play_drop(route, &target, aim, None).await
    }

    /// Clicks the element, and gives the input whose picker that would have opened.
    async fn catch_picker(&self, route: &Route) -> Result<SharedReference> {
        // The page's own realm is touched only once the click can be made.
        self.aim(route, Use::Press).await?;
        let patience = self.tab.call().remaining().max(PICKER_TIMEOUT);
        let events = self.tab.events();
        let catch = CallFunction {
            function_declaration: include_str!("catch-picker.js").trim_end().trim_end_matches(';'),
            target: Target { context: route.node.frame.clone(), sandbox: None },
            arguments: &[LocalValue::String(patience.as_millis().to_string())],
            await_promise: true,
            serialization_options: None,
        };
        let caught = async {
            Ok(tokio::select! {
                caught = self.tab.act(&catch) => caught.ok().and_then(|caught| caught.result?.as_node()),
                Ok(opened) = timeout(patience, opened_picker(events)) => opened,
            })
        };
        let click = Click::PLAIN;
        let (input, target) = tokio::try_join!(biased; caught, self.click_once(route, &click))?;
        input.ok_or_else(|| {
            Code::NoFilePicker.because(format!("{target} was clicked, and opened no picker of a file input"))
        })
    }

    async fn call_for_node<T: serde::de::DeserializeOwned>(
        &self,
        frame: &ContextId,
        name: &str,
        args: &serde_json::Value,
    ) -> Result<(T, Option<SharedReference>)> {
        let (value, remote) = script::call_with_remote(&self.tab, frame, name, args, Vec::new(), None).await?;
        Ok((value, remote.first().and_then(RemoteValue::as_node)))
    }
}

/// The input of a picker that the page has opened in a way that could not be caught.
async fn opened_picker(mut events: TabEvents) -> Option<SharedReference> {
    loop {
        if let TabEvent::Bidi(event) = events.recv().await?
            && let Event::FileDialogOpened(dialog) = &*event
        {
            return dialog.element.clone();
        }
    }
}
