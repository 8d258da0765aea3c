//! Getting the file that a click or an address leads to, and handing it to the caller.
//!
//! The browser saves it where it always does, since its download folder can be changed only for the person too.
//! A file that the browser shows instead, such as a PDF, is taken from its tab.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use tokio::time::Instant;
use url::Url;

use super::followed::{Download, DownloadState};
use super::{Actor, Aftermath, Click, Subject, TARGET_TIMEOUT, confirmation};
use crate::bidi::browsing_context::Readiness;
use crate::caller::Destination;
use crate::error::{Code, Context, Error, Result};
use crate::page::navigation::{self, Move};
use crate::page::see::shown::{self, ShownFile};
use crate::session::{InputTab, Tab, policy};

/// How long a click may take to start a download; the rest of the timeout is for the file itself.
const START_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug, Serialize)]
pub struct Downloaded {
    pub path: PathBuf,
    pub bytes: u64,
}

/// Where the caller wants the file. A file's path is checked before anything is done.
enum Place<'a> {
    File(Box<Destination>),
    Folder(&'a Path),
}

impl Actor {
    /// `out` is the file's path, or a folder in which it gets the name that the page suggests.
    pub async fn download(&mut self, subject: &Subject, out: &Path) -> Result<(String, Downloaded)> {
        // The long timeout is for the file, and not for the element.
        self.reserve = self.tab.call().remaining().saturating_sub(TARGET_TIMEOUT);
        let place = Place::of(&self.tab, out).await?;
        let target = self.click(subject, &Click::PLAIN).await?;
        let deadline = self.tab.call().deadline().min(Instant::now() + START_TIMEOUT);
        while Instant::now() < deadline && self.tab.dialog().is_none() {
            let (download, tabs) = self.aftermath.download_or_page(deadline).await;
            if download.is_some() {
                return Ok((target, finish(&self.tab, &mut self.aftermath, place).await?));
            }
            for id in tabs {
                let Ok(tab) = self.tab.turn().on(id).tab().await else { continue };
                let Some(file) = shown::showing(&tab).await.ok().and_then(|showing| showing.file) else { continue };
                let downloaded = place.save_shown(&tab, &file).await?;
                // The caller asked for the file, and not for the viewer.
                let _ = match id == self.tab.id() {
                    true => navigation::go(&self.tab, &Move::Back).await.map(drop),
                    false => tab.turn().close_tab().await.map(drop),
                };
                self.tab.effect().committed();
                self.aftermath.forget();
                return Ok((target, downloaded));
            }
            navigation::require_no_obstacle(&self.tab)?;
            self.tab.turn().on(self.tab.id()).tab().await?;
        }
        let why = self.tab.dialog().map(|dialog| format!(": the page waits on a dialog, {:?}", dialog.message));
        Err(Code::NoDownload.because(format!("{target} was clicked, and no download began{}", why.unwrap_or_default())))
    }

    /// Opens the address in a scratch tab, under the same rules as `tab create`. A blob is read from the page.
    pub async fn download_address(&mut self, url: &Url, out: &Path) -> Result<Downloaded> {
        let (tab, place) = (&self.tab, Place::of(&self.tab, out).await?);
        confirmation::on_page(tab).await?;
        self.expectations.check(tab).await?;
        if url.scheme() == "blob" {
            let downloaded = place.save(tab, "download", &shown::fetch(tab, url.as_str(), "").await?).await?;
            tab.effect().committed();
            return Ok(downloaded);
        }
        let signed_out = policy::permit_new_tab(tab.turn(), url, tab.is_signed_out()).await?;
        let scratch = tab.open_scratch_tab(signed_out).await?;
        let downloaded = async {
            let tab = tab.turn().raised_to(crate::session::Class::Navigate)?.on(scratch.id()).input_tab().await?;
            let mut aftermath = Aftermath::begin(&tab);
            let followed = navigation::go(&tab, &Move::To(url.clone(), Readiness::Complete)).await?;
            if followed.download.is_some() {
                return finish(&tab, &mut aftermath, place).await;
            }
            let is_page = || {
                let cause = format!("it leads to the page {:?}, and not to a file", followed.title.unwrap_or_default());
                Code::NoDownload.because(cause).with_hint("Open it with `tabvalet navigate`; it may ask for a sign-in.")
            };
            place.save_shown(&tab, &shown::showing(&tab).await?.file.ok_or_else(is_page)?).await
        };
        let downloaded = downloaded.await;
        scratch.close().await;
        downloaded
    }
}

impl Place<'_> {
    async fn of<'a>(tab: &Tab, out: &'a Path) -> Result<Place<'a>> {
        let caller = &tab.call().caller;
        match out.to_string_lossy().ends_with(std::path::is_separator) || caller.is_folder(out).await? {
            true => Ok(Place::Folder(out)),
            false => caller.destination(out).await.map(|file| Place::File(Box::new(file))),
        }
    }

    async fn for_name(self, tab: &Tab, suggested: &str) -> Result<Destination> {
        match self {
            Place::File(destination) => Ok(*destination),
            Place::Folder(folder) => tab.call().caller.destination_in(folder, suggested).await,
        }
    }

    async fn save(self, tab: &Tab, suggested: &str, bytes: &[u8]) -> Result<Downloaded> {
        Ok(Downloaded { path: self.for_name(tab, suggested).await?.save(bytes).await?, bytes: bytes.len() as u64 })
    }

    async fn save_shown(self, tab: &Tab, file: &ShownFile) -> Result<Downloaded> {
        // A popup may show its file before its address has been announced.
        tab.catch_up().await?;
        if let Some(status) = tab.browser_ui().error_status() {
            return Err(Code::DownloadFailed.because(format!("the server answered with status {status}")));
        }
        self.save(tab, &name_of(&tab.url(), &file.media_type), &file.bytes(tab).await?).await
    }
}

/// The last part of the address, with an extension that fits the file's type.
fn name_of(address: &str, media_type: &str) -> String {
    let last = Url::parse(address).ok().and_then(|url| Some(url.path_segments()?.next_back()?.to_owned()));
    let last = last.filter(|last| !last.is_empty()).unwrap_or_else(|| "download".to_owned());
    let name = percent_encoding::percent_decode_str(&last).decode_utf8_lossy().into_owned();
    let fits = mime_guess::from_path(&name).iter_raw().any(|guess| guess == media_type)
        || name.contains('.') && media_type == "text/plain";
    let subtype = media_type.rsplit(['/', '+']).next().unwrap_or_default();
    match (fits, subtype) {
        (true, _) => name,
        (false, "plain") => format!("{name}.txt"),
        (false, _) => format!("{name}.{subtype}"),
    }
}

/// Waits for a download that has begun, and moves its file to the caller.
async fn finish(tab: &InputTab, aftermath: &mut Aftermath, place: Place<'_>) -> Result<Downloaded> {
    let call = tab.call();
    call.waiting_for("the download to finish");
    let begun = aftermath.download(call.deadline(), false).await.ok_or_else(|| call.timed_out())?;
    let tell_if_held_back = async {
        tab.download_held_back(&begun.which).await;
        call.waiting_for_person(
            "The browser holds the file back until the person chooses Keep in its list of downloads.",
        );
        std::future::pending().await
    };
    let download = tokio::select! {
        ended = aftermath.download(call.deadline(), true) => ended.unwrap_or_else(|| begun.clone()),
        never = tell_if_held_back => never,
    };
    let Download { name, state, path, which } = &download;
    let saved = match (state, path) {
        (DownloadState::Complete, Some(path)) => path,
        (DownloadState::Complete, None) => {
            return Err(Code::Unsupported.because("the browser saved the file, and does not say where"));
        }
        (DownloadState::InProgress, _) => {
            return Err(call.timed_out().with_hint("The browser goes on with it, into its own download folder."));
        }
        _ => return Err(Code::DownloadFailed.because(format!("the download of {name:?} did not complete"))),
    };
    tab.session().downloads.is_told(which);
    let is_local = call.caller.principal.is_local();
    let handed_over = async { hand_over(saved, place.for_name(tab, name).await?, is_local).await };
    let kept = |mut error: Error| {
        let place = if is_local { format!("at {saved:?}") } else { "in the person's download folder".to_owned() };
        error.message += &format!("; the file is {place}");
        error
    };
    let downloaded = handed_over.await.map_err(kept)?;
    tab.await_viewer_closed(saved).await;
    aftermath.forget_download();
    Ok(downloaded)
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
