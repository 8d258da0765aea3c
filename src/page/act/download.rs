//! Clicking for a file, and handing it to the caller.
//!
//! The browser saves it where it always does, since its download folder can be changed only for the person too.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;

use super::followed::DownloadState;
use super::{Actor, Click, Subject, TARGET_TIMEOUT};
use crate::caller::Destination;
use crate::error::{Code, Context, Error, Result};

/// How long a click may take to start a download; the rest of the timeout is for the file itself.
const START_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Serialize)]
pub struct Downloaded {
    pub path: PathBuf,
    pub bytes: u64,
}

impl Actor {
    /// `out` is the file's path, or a folder in which it gets the name that the page suggests.
    pub async fn download(&mut self, subject: &Subject, out: &Path) -> Result<(String, Downloaded)> {
        // The long timeout is for the file, and not for the element.
        self.reserve = self.tab.call().remaining().saturating_sub(TARGET_TIMEOUT);
        let call = self.tab.call();
        let into_folder =
            out.to_string_lossy().ends_with(std::path::is_separator) || call.caller.is_folder(out).await?;
        let named = if into_folder { None } else { Some(call.caller.destination(out).await?) };
        let target = self.click(subject, &Click::PLAIN).await?;

        let aftermath = &mut self.aftermath;
        if aftermath.download(call.deadline().min(Instant::now() + START_TIMEOUT), false).await.is_none() {
            let why = self.tab.dialog().map(|dialog| format!(": the page waits on a dialog, {:?}", dialog.message));
            return Err(Code::NoDownload
                .because(format!("{target} was clicked, and no download began{}", why.unwrap_or_default())));
        }
        call.waiting_for("the download to finish");
        let download = aftermath.download(call.deadline(), true).await.ok_or_else(|| call.timed_out())?;
        let saved = match (download.state, &download.path) {
            (DownloadState::Complete, Some(path)) => path,
            (DownloadState::Complete, None) => {
                return Err(Code::Unsupported.because("the browser saved the file, and does not say where"));
            }
            (DownloadState::InProgress, _) => {
                return Err(call.timed_out().with_hint("The browser goes on with it, into its own download folder."));
            }
            _ => {
                return Err(
                    Code::DownloadFailed.because(format!("the download of {:?} did not complete", download.name))
                );
            }
        };
        let is_local = call.caller.principal.is_local();
        let handed_over = async {
            let destination = match named {
                Some(destination) => destination,
                None => call.caller.destination_in(out, &download.name).await?,
            };
            hand_over(saved, destination, is_local).await
        };
        let kept = |mut error: Error| {
            let place = if is_local { format!("at {saved:?}") } else { "in the person's download folder".to_owned() };
            error.message += &format!("; the file is {place}");
            error
        };
        let downloaded = handed_over.await.map_err(kept)?;
        aftermath.forget_download();
        Ok((target, downloaded))
    }
}

async fn hand_over(saved: &Path, destination: Destination, is_local: bool) -> Result<Downloaded> {
    let bytes = tokio::fs::metadata(saved).await.or_code(Code::FileError, "the downloaded file")?.len();
    destination.append_file(saved).await?;
    let path = destination.commit().await?;
    // The caller may have named the very file that the browser wrote.
    if !is_local || tokio::fs::canonicalize(saved).await.ok() != tokio::fs::canonicalize(&path).await.ok() {
        let _ = tokio::fs::remove_file(saved).await;
    }
    Ok(Downloaded { path, bytes })
}
