//! Giving a page files: through an input, a button that opens the picker, or a drop zone.

use std::path::PathBuf;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;
use ts_rs::TS;

use super::delivery::{GuardId, GuardOptions, Guarded};
use super::route::{Route, Use};
use super::{Actor, Click, Subject};
use crate::bidi::input::SetFiles;
use crate::bidi::script::{CallFunction, LocalValue, RemoteValue, SharedReference, Target};
use crate::bidi::{ContextId, Event, trace};
use crate::error::{Code, Context, Result};
use crate::page::Handle;
use crate::page::script::{self, LibraryCall, Returned, function};
use crate::session::{TabEvent, TabEvents};
use crate::util::plain_path;

/// The least time that a page is given to open its picker after the click.
const PICKER_TIMEOUT: Duration = Duration::from_secs(1);
const CHUNK_BYTES: usize = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, schemars::JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum UploadMode {
    /// The target is, labels or wraps a file input
    Input,
    /// A click on the target opens the file picker
    Picker,
    /// The target takes dropped files
    Drop,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Way {
    pub target: String,
    pub mode: UploadMode,
}

/// Finds how the element takes files, if need be by dragging one over it. A file input comes with the reply.
#[derive(Serialize, TS)]
struct UploadWay<'a> {
    handle: &'a Handle,
    mode: Option<UploadMode>,
}
function!(UploadWay<'_>, acts "uploadWay" => Way);

/// Reads back how many files the input took.
#[derive(Serialize, TS)]
struct GuardUpload {
    #[serde(flatten)]
    guarded: Guarded,
    count: usize,
}
function!(GuardUpload, acts "guardUpload" => GuardId<usize>);

#[derive(Serialize, TS)]
struct StagedFile {
    name: String,
    r#type: &'static str,
}

#[derive(Serialize, TS)]
struct StageFiles(Vec<StagedFile>);
function!(StageFiles, acts "stageFiles" => ());

/// Appends to one of the staged files.
#[derive(Serialize, TS)]
struct StageBytes {
    index: usize,
    base64: String,
}
function!(StageBytes, acts "stageBytes" => ());

impl Actor {
    /// `paths` must have passed the upload policy.
    pub async fn upload(&self, subject: &Subject, paths: &[PathBuf], mode: Option<UploadMode>) -> Result<Way> {
        self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            let call = LibraryCall::new(&UploadWay { handle: &route.node.handle, mode }).with_node_ids();
            let Returned { value: way, remote } = self.tab.call_acting(&route.node.frame, call).await?;
            match (way.mode, remote.first().and_then(RemoteValue::as_node)) {
                (_, Some(input)) => self.set_files(&route, &way.target, input, paths).await?,
                (UploadMode::Drop, _) => self.drop_files(&route, paths).await?,
                _ => self.set_files(&route, &way.target, self.catch_picker(&route).await?, paths).await?,
            }
            Ok(way)
        })
        .await
    }

    async fn set_files(&self, route: &Route, target: &str, input: SharedReference, paths: &[PathBuf]) -> Result<()> {
        let (frame, by_path) = (&route.node.frame, self.devices.abilities.sets_files);
        if !by_path {
            self.stage(frame, paths).await?;
        }
        let options = GuardOptions { node: Some(&input), ..GuardOptions::new(target) };
        let guard = self.arm_guard(route, options, |guarded| GuardUpload { guarded, count: paths.len() }).await?;
        let verdict = if by_path {
            let files = paths.iter().map(|path| plain_path(path.clone()).to_string_lossy().into_owned()).collect();
            let set = SetFiles { context: frame.clone(), element: input.clone(), files };
            guard.deliver(async { self.tab.act(&set).await.map(drop) }).await
        } else {
            guard.stand_in().await
        };
        match verdict.outcome()? {
            Some(count) if count != paths.len() => {
                Err(Code::StateMismatch.because(format!("{target} took {count} of the {} files", paths.len())))
            }
            _ => Ok(()),
        }
    }

    async fn drop_files(&self, route: &Route, paths: &[PathBuf]) -> Result<()> {
        self.stage(&route.node.frame, paths).await?;
        let (target, aim) = self.aim(route, Use::Point).await?;
        self.play_drop(route, &target, aim, None).await
    }

    /// Sends the files' contents to the page library, out of the page's sight.
    async fn stage(&self, frame: &ContextId, paths: &[PathBuf]) -> Result<()> {
        // A page judges a file by its type, which a browser would derive from the extension.
        let files = Vec::from_iter(paths.iter().map(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            StagedFile { name, r#type: mime_guess::from_path(path).first_raw().unwrap_or_default() }
        }));
        script::act(&self.tab, frame, &StageFiles(files)).await?;
        let mut chunk = vec![0; CHUNK_BYTES];
        for (index, path) in paths.iter().enumerate() {
            let mut file = tokio::fs::File::open(path).await.or_code(Code::FileError, path.display())?;
            while let length @ 1.. = file.read(&mut chunk).await.or_code(Code::FileError, path.display())? {
                let bytes = StageBytes { index, base64: BASE64_STANDARD.encode(&chunk[..length]) };
                // Into a trace that nobody reads, since the caller's is no place for a file's contents.
                trace::recording(Some(trace::Trace::start()), script::act(&self.tab, frame, &bytes)).await?;
            }
        }
        Ok(())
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
