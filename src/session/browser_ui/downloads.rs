//! The downloads that the agent has started and whose end no reply has told. They may outlast their tabs.

use std::path::PathBuf;
use std::sync::Mutex;

use super::{Notice, NoticeKind};
use crate::bidi::browsing_context::{DownloadEnd, DownloadWillBegin, WhichDownload};
use crate::util::{Locked, one_line};

const MOST_KEPT: usize = 256;

#[derive(Default)]
pub struct Downloads(Mutex<Vec<Download>>);

struct Download {
    which: WhichDownload,
    name: String,
    /// Once it is complete: where the browser put it, or nothing if it does not say.
    saved: Option<String>,
}

impl Downloads {
    pub(super) fn begin(&self, begun: &DownloadWillBegin) {
        let mut downloads = self.0.locked();
        if downloads.len() < MOST_KEPT {
            downloads.push(Download {
                which: begun.which.clone(),
                name: one_line(&begun.suggested_filename, 255),
                saved: None,
            });
        }
    }

    /// Returns where the file is, if the download was the agent's.
    pub(super) fn end(&self, end: &DownloadEnd) -> Option<PathBuf> {
        let mut downloads = self.0.locked();
        let index = downloads.iter().position(|it| it.saved.is_none() && it.which.is(&end.which))?;
        match end.status.as_str() {
            "complete" => downloads[index].saved = Some(end.filepath.clone().unwrap_or_default()),
            _ => drop(downloads.remove(index)),
        }
        end.filepath.as_ref().map(PathBuf::from)
    }

    /// For a command whose own reply tells how the download ended.
    pub fn is_told(&self, which: &WhichDownload) {
        self.0.locked().retain(|download| !download.which.is(which));
    }

    /// A path is of no use on another machine, and would tell the person's user name.
    pub(super) fn take_complete(&self, with_paths: bool) -> Vec<Notice> {
        let notice = |Download { name, saved, .. }| {
            NoticeKind::Download.about(&name).with_detail(&saved.filter(|_| with_paths).unwrap_or_default())
        };
        self.0.locked().extract_if(.., |download| download.saved.is_some()).map(notice).collect()
    }

    /// For the session's last reply: those that are still running too.
    pub(in crate::session) fn names(&self) -> Vec<String> {
        self.0.locked().iter().map(|download| download.name.clone()).collect()
    }
}
