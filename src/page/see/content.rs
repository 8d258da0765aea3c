//! A page's content as Markdown, as rows of data, and as HTML.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Omitted;
use super::survey::{self, Pass, Survey};
use super::virtual_lists::{Reading, survey_all_rows};
use crate::bidi::trace;
use crate::error::{Code, Result};
use crate::page::script::{Identity, function};
use crate::page::{Handle, Node};
use crate::session::Tab;

#[derive(Deserialize, TS)]
struct Written {
    #[serde(flatten)]
    page: Identity,
    markdown: String,
}

#[derive(Serialize, TS)]
struct Markdown {
    scope: Option<Handle>,
    undrawn: bool,
}
function!(Markdown, reads "markdown" => Pass<Written>);

/// The Markdown of an element, or else of the page's main content, frames included.
pub async fn markdown(tab: &Tab, scope: Option<&Node>) -> Result<(Identity, String, Omitted)> {
    let surveyed = survey_all_rows(tab, scope, Reading::Markdown, |scope, undrawn| Markdown { scope, undrawn }).await?;
    let markdown = with_frames(&surveyed);
    Ok((surveyed.found.page, markdown, surveyed.omitted))
}

/// The library writes a frame as its index between two NULs.
fn with_frames(surveyed: &Survey<Written>) -> String {
    let piece = |(place, text): (usize, &str)| match text
        .parse()
        .ok()
        .filter(|_| place % 2 == 1)
        .and_then(|index: usize| surveyed.frames.get(index))
    {
        Some(Ok(frame)) => with_frames(frame),
        Some(Err(error)) => format!("[a frame could not be read: {}]", error.message),
        None => text.to_owned(),
    };
    surveyed.found.markdown.split('\0').enumerate().map(piece).collect()
}

#[derive(Deserialize, TS)]
pub struct Extraction {
    /// `table` or `items`.
    pub kind: String,
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many rows a grid says it has, when it renders only some.
    #[ts(optional)]
    pub declared_rows: Option<u64>,
}

#[derive(Serialize, TS)]
struct Extract {
    scope: Option<Handle>,
    undrawn: bool,
}
function!(Extract, reads "extract" => Pass<Option<Extraction>>);

/// The largest table in an element or the page, or failing that the largest run of similar items.
pub async fn extract(tab: &Tab, scope: Option<&Node>) -> Result<(Extraction, Omitted)> {
    let surveyed = survey_all_rows(tab, scope, Reading::Data, |scope, undrawn| Extract { scope, undrawn }).await?;
    let omitted = surveyed.omitted.clone();
    let found = surveyed.into_documents().into_iter().filter_map(|document| document.found);
    let largest = found.max_by_key(|found| (found.kind == "table", found.rows.len() * found.headers.len()));
    let mut extraction =
        largest.ok_or_else(|| Code::NothingToExtract.because("found no table and no repeated items"))?;
    extraction.headers = distinct_headers(&extraction.headers);
    Ok((extraction, omitted))
}

/// Names that can be the keys of one object.
fn distinct_headers(headers: &[String]) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for (index, header) in headers.iter().enumerate() {
        let plain = if header.is_empty() { format!("column_{}", index + 1) } else { header.clone() };
        let numbered = (2..).map(|number| format!("{plain}_{number}"));
        names.extend(std::iter::once(plain.clone()).chain(numbered).find(|name| !names.contains(name)));
    }
    names
}

#[derive(Serialize, TS)]
struct Html {
    scope: Option<Handle>,
}
function!(Html, reads "html" => Pass<Option<String>>);

pub async fn html(tab: &Tab, scope: Option<&Node>) -> Result<(String, Omitted)> {
    let surveyed = survey::scoped(tab, scope, |scope| Html { scope }).await?;
    let omitted = surveyed.omitted.clone();
    Ok((surveyed.into_documents().into_iter().filter_map(|document| document.found).collect(), omitted))
}

#[derive(Serialize, TS)]
struct ListSecrets;
function!(ListSecrets, reads "listSecrets" => Pass<Vec<String>>);

/// The secrets that are in the page's fields, or were typed there, for masking what the page has logged or sent.
pub async fn known_secrets(tab: &Tab) -> Vec<String> {
    /// The logs of a page that hangs, or shows a dialog, must still be readable.
    const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(3);
    let surveyed = tokio::time::timeout(TIMEOUT, survey::whole_page(tab, &ListSecrets)).await;
    let in_fields = surveyed.into_iter().flatten().flat_map(Survey::into_documents).flat_map(|document| document.found);
    let mut secrets: Vec<_> = in_fields.chain(tab.recorder().typed_secrets()).collect();
    secrets.iter().for_each(|secret| trace::conceal(secret));
    // A secret that begins with another must go first.
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    secrets
}
