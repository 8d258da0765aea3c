//! What followed from an action, as its reply says it.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::bidi::browsing_context::{UserPrompt, WhichDownload};
use crate::session::TabId;
use crate::util::one_line;

#[derive(Debug, Default, Serialize)]
pub struct Followed {
    /// Where the tab is, if it has moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The next page is still on its way.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub loading: bool,
    /// The address that could not be loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failed_url: Option<String>,
    /// Why the site policy stopped the navigation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opened_tabs: Vec<OpenedTab>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Dialog>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download: Option<Download>,
    /// The page asked for files.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub file_picker: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tab_closed: bool,
    /// What the ref's element is called now, if the action itself has changed that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_now: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct OpenedTab {
    pub tab_id: TabId,
    pub url: String,
}

#[derive(Debug, Serialize)]
pub struct Dialog {
    r#type: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    default_value: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Download {
    /// As the page suggests it.
    pub name: String,
    pub state: DownloadState,
    /// Where the browser has put it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    #[serde(skip)]
    pub which: WhichDownload,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DownloadState {
    InProgress,
    Complete,
    Failed,
}

impl From<UserPrompt> for Dialog {
    fn from(prompt: UserPrompt) -> Dialog {
        let default_value = prompt.default_value.filter(|_| prompt.r#type == "prompt").map(|text| one_line(&text, 500));
        Dialog { r#type: prompt.r#type, message: one_line(&prompt.message, 2000), default_value }
    }
}

/// A line for each thing, each starting with a line break.
impl fmt::Display for Followed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.target_now.iter().try_for_each(|now| write!(f, "\nit is now {now}"))?;
        if let Some(url) = &self.url {
            write!(f, "\nnow at {url}")?;
            self.title.iter().try_for_each(|title| write!(f, " {title:?}"))?;
        }
        if self.loading {
            write!(f, "\nthe page is still loading; `wait-for-navigation` waits for it")?;
        }
        self.failed_url.iter().try_for_each(|url| write!(f, "\n{url} did not load"))?;
        self.blocked.iter().try_for_each(|why| write!(f, "\nthe navigation was stopped: {why}"))?;
        for OpenedTab { tab_id, url } in &self.opened_tabs {
            write!(f, "\nopened tab {tab_id} at {url}; `tab select {tab_id}` goes there")?;
        }
        if let Some(Dialog { r#type, message, .. }) = &self.dialog {
            write!(f, "\ndialog ({type}): {message:?}; answer with `dialog accept` or `dialog dismiss`")?;
        }
        match &self.download {
            Some(Download { path: Some(path), state: DownloadState::Complete, .. }) => {
                write!(f, "\ndownloaded {path:?}")?
            }
            Some(Download { name, state: DownloadState::Complete, .. }) => {
                write!(f, "\nthe person's browser downloaded {name:?}; `download` brings a file here")?
            }
            Some(Download { name, state: DownloadState::Failed, .. }) => {
                write!(f, "\nthe download of {name:?} failed")?
            }
            Some(Download { name, .. }) => write!(f, "\ndownloading {name:?}")?,
            None => {}
        }
        if self.file_picker {
            write!(f, "\nthe page asks for a file; `upload` on the same element gives it one")?;
        }
        if self.tab_closed { write!(f, "\nthe tab has closed") } else { Ok(()) }
    }
}
