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
use crate::util::is_unprintable;

/// How long a click may take to start a download; the rest of the timeout is for the file itself.
const START_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_NAME_BYTES: usize = 200;

#[derive(Debug, Serialize)]
pub struct Downloaded {
    pub path: PathBuf,
    pub bytes: u64,
}

impl Actor {
    /// `out` is the file's path, or a folder in which it gets the name that the page suggests.
    pub async fn download(&mut self, subject: &Subject, out: &Path, overwrite: bool) -> Result<(String, Downloaded)> {
        // The long timeout is for the file, and not for the element.
        self.deadline = self.deadline.min(Instant::now() + TARGET_TIMEOUT);
        let call = self.tab.call();
        let into_folder =
            out.to_string_lossy().ends_with(std::path::is_separator) || call.caller.is_folder(out).await?;
        let named = if into_folder { None } else { Some(call.caller.destination(out, overwrite).await?) };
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
                None => call.caller.destination(&out.join(safe_name(&download.name)), overwrite).await?,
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
    let bytes = tokio::fs::metadata(saved).await.or_code(Code::FileError, saved.display())?.len();
    destination.append_file(saved).await?;
    let path = destination.commit().await?;
    // The caller may have named the very file that the browser wrote.
    if !is_local || tokio::fs::canonicalize(saved).await.ok() != tokio::fs::canonicalize(&path).await.ok() {
        let _ = tokio::fs::remove_file(saved).await;
    }
    Ok(Downloaded { path, bytes })
}

/// A name from the page as one plain file name: never a path, a hidden file or a device.
fn safe_name(suggested: &str) -> String {
    let last = suggested.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain = last.replace(|c: char| c.is_control() || is_unprintable(c) || r#"<>:"|?*"#.contains(c), "_");
    // From the end, to keep the extension.
    let start = (plain.len().saturating_sub(MAX_NAME_BYTES)..).find(|&index| plain.is_char_boundary(index));
    let name = plain[start.unwrap_or_default()..].trim_matches(['.', ' ']);
    let stem = name.split('.').next().unwrap_or_default().to_ascii_uppercase();
    let is_device =
        ["CON", "PRN", "AUX", "NUL", "COM", "LPT"].contains(&stem.trim_end_matches(|c: char| c.is_ascii_digit()));
    match name {
        "" => "download".to_owned(),
        _ if is_device => format!("_{name}"),
        _ => name.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::safe_name;

    #[test]
    fn a_name_from_the_page_stays_in_its_folder() {
        let cases = [
            ("report.pdf", "report.pdf"),
            ("../../.bashrc", "bashrc"),
            (r"C:\Windows\a.dll", "a.dll"),
            ("C:a.txt", "C_a.txt"),
            ("..", "download"),
            ("a/", "download"),
            ("com1.txt", "_com1.txt"),
            ("a\n\u{202e}b", "a__b"),
        ];
        for (suggested, safe) in cases {
            assert_eq!(safe_name(suggested), safe);
        }
        assert_eq!(safe_name(&format!("{}.txt", "é".repeat(300))), format!("{}.txt", "é".repeat(98)));
    }
}
