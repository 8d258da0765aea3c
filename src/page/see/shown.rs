//! A file that a tab shows in one of the browser's viewers, and whether a page shows a CAPTCHA.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::bidi::network::{Bytes, DataType};
use crate::browser::workarounds::viewers::ViewedFile;
use crate::error::{Code, Context, Result};
use crate::page::script::{self, function};
use crate::pdf;
use crate::session::Tab;
use crate::session::browser_ui::captcha;
use crate::util::Locked;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum FileKind {
    Pdf,
    Json,
    Xml,
    Text,
    Picture,
    Media,
}

#[derive(Deserialize, TS)]
pub struct ShownFile {
    pub kind: FileKind,
    pub media_type: String,
    document: String,
    /// A picture's, in pixels.
    pub size: [u32; 2],
}

#[derive(Default, Deserialize, TS)]
pub struct Showing {
    pub file: Option<ShownFile>,
    /// The addresses of the frames that can be seen.
    frames: Vec<String>,
    has_challenge: bool,
}

#[derive(Serialize, TS)]
struct WhatIsShown;
function!(WhatIsShown, reads "showing" => Showing);

#[derive(Serialize, TS)]
struct TextOfFile;
function!(TextOfFile, reads "textOfFile" => Option<String>);

#[derive(Serialize, TS)]
struct FetchFile<'a> {
    url: &'a str,
    /// How the response's type must start.
    media_type: &'a str,
}
function!(FetchFile<'_>, reads "fetchFile" => String);

pub async fn showing(tab: &Tab) -> Result<Showing> {
    script::read(tab, tab.context(), &WhatIsShown).await
}

impl Showing {
    pub fn has_captcha(&self) -> bool {
        self.has_challenge || self.frames.iter().any(|address| captcha::is_challenge(address))
    }
}

impl ShownFile {
    /// The file as the server sent it. No form is sent again for it.
    pub async fn bytes(&self, tab: &Tab) -> Result<Vec<u8>> {
        if let Some(base64) = tab.read_by_workaround(tab.context(), ViewedFile(tab.url())).await? {
            return decoded(&base64);
        }
        if !tab.browser_ui().was_posted() {
            return fetch(tab, &tab.url(), &self.media_type).await;
        }
        let gone = || {
            Code::Unsupported
                .because("the file is a form's result, which the browser has not kept")
                .with_hint("`screenshot` shows it, and through `request-help` the person can save it.")
        };
        // Chrome records its viewer's markup in place of a PDF.
        let recorded = tab.recorder().requests(0).ok().filter(|_| self.kind != FileKind::Pdf).ok_or_else(gone)?.entries;
        let is_it = |request: &&crate::session::recorder::Request| {
            request.r#type == "document" && request.mime_type == self.media_type
        };
        let request = recorded.iter().map(|numbered| &numbered.entry).rfind(is_it).ok_or_else(gone)?;
        match tab.recorder().body(request, DataType::Response).await.ok_or_else(gone)? {
            Bytes::String(text) => Ok(text.into_bytes()),
            Bytes::Base64(base64) => decoded(&base64),
        }
    }

    /// Of JSON, XML or plain text.
    pub async fn text(&self, tab: &Tab) -> Result<String> {
        match script::read(tab, tab.context(), &TextOfFile).await? {
            Some(text) => Ok(text),
            None => Ok(String::from_utf8_lossy(&self.bytes(tab).await?).into_owned()),
        }
    }

    /// Of a PDF, which is read once for as long as the tab shows it.
    pub async fn pages(&self, tab: &Tab) -> Result<Arc<pdf::Pages>> {
        let kept = &tab.state().views.pdf;
        if let Some((_, pages)) = kept.locked().clone().filter(|(document, _)| *document == self.document) {
            return Ok(pages);
        }
        let pages = Arc::new(pdf::text_of(&self.bytes(tab).await?).await?);
        *kept.locked() = Some((self.document.clone(), pages.clone()));
        Ok(pages)
    }
}

/// Fetches an address of the page's own origin, such as one of its blobs.
pub async fn fetch(tab: &Tab, url: &str, media_type: &str) -> Result<Vec<u8>> {
    decoded(&script::read(tab, tab.context(), &FetchFile { url, media_type }).await?)
}

fn decoded(base64: &str) -> Result<Vec<u8>> {
    BASE64_STANDARD.decode(base64).or_code(Code::ProtocolError, "the file")
}
