//! Printing a page with its secret fields masked.

use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::future::join_all;
use serde::Serialize;
use ts_rs::TS;

use super::survey::{self, Pass, Survey};
use crate::bidi::ContextId;
use crate::bidi::capture::Print;
use crate::error::{Code, Context, Result};
use crate::page::script::{self, function};
use crate::session::Tab;

/// How long the masks outlast the command's deadline, should it end without taking them off.
const MASKS_OUTLAST: Duration = Duration::from_secs(30);
const LOADS_WITHIN: Duration = Duration::from_secs(10);

#[derive(Serialize, TS)]
struct MaskForPrint {
    for_ms: u64,
}
function!(MaskForPrint, reads "maskForPrint" => Pass<()>);

#[derive(Serialize, TS)]
struct HideFramesForPrint<'a> {
    /// Among the frames that `MaskForPrint` listed.
    indexes: &'a [usize],
}
function!(HideFramesForPrint<'_>, reads "hideFramesForPrint" => ());

#[derive(Serialize, TS)]
struct UnmaskAfterPrint;
function!(UnmaskAfterPrint, reads "unmaskAfterPrint" => ());

pub async fn to_pdf(tab: &Tab, print: &Print) -> Result<Vec<u8>> {
    let for_ms = (tab.call().remaining() + MASKS_OUTLAST).as_millis() as u64;
    let surveyed = survey::whole_page(tab, &MaskForPrint { for_ms }).await?;
    let documents = unread_frames_by_document(&surveyed);
    let printed = async {
        for (frame, indexes) in documents.iter().filter(|(_, indexes)| !indexes.is_empty()) {
            script::read(tab, frame, &HideFramesForPrint { indexes }).await?;
        }
        tab.send(print).await
    };
    let printed = printed.await;
    join_all(documents.iter().map(|(frame, _)| script::read(tab, frame, &UnmaskAfterPrint))).await;
    BASE64_STANDARD.decode(printed?.data).or_code(Code::ProtocolError, "the PDF")
}

#[derive(Serialize, TS)]
struct AwaitLoad;
function!(AwaitLoad, reads "awaitLoad" => ());

/// For a page that has just been written, whose pictures and fonts may still be on their way.
pub async fn to_pdf_once_loaded(tab: &Tab, print: &Print) -> Result<Vec<u8>> {
    let _ = tokio::time::timeout(LOADS_WITHIN, script::read(tab, tab.context(), &AwaitLoad)).await;
    to_pdf(tab, print).await
}

/// Each document that was masked, with the positions of those of its frames that were not.
fn unread_frames_by_document(surveyed: &Survey<()>) -> Vec<(ContextId, Vec<usize>)> {
    let unread = surveyed.frames.iter().enumerate().filter(|(_, frame)| frame.is_err()).map(|(index, _)| index);
    let inner = surveyed.frames.iter().flatten().flat_map(unread_frames_by_document);
    [(surveyed.frame.clone(), unread.collect())].into_iter().chain(inner).collect()
}
