//! `snapshot`, `read` and `find` in a tab that shows a file: its own text, without the viewer's controls.

use std::path::Path;

use super::paging::{Budget, Shown};
use crate::error::Result;
use crate::page::people::sight::observing;
use crate::page::script::Identity;
use crate::page::see::shown::{self, FileKind, ShownFile};
use crate::secrets::{mask_fields, mask_known};
use crate::session::Tab;
use crate::session::browser_ui::NoticeKind;
use crate::session::state::View;
use crate::snapshot::Listing;
use crate::util::{one_line, printable};

const LONGEST_MATCH: usize = 300;

#[derive(Clone, Copy)]
pub enum Reading<'a> {
    /// What it is. Only a PDF's text is left out.
    Overview,
    Whole,
    LinesWith(&'a str),
}

/// The reply about a file, whose whole text also goes to `save`; or else whatever `page` gives.
pub async fn or_page(
    tab: &Tab,
    budget: &Budget,
    reading: Reading<'_>,
    save: Option<&Path>,
    page: impl Future<Output = Result<Shown>>,
) -> Result<Shown> {
    let mut page = std::pin::pin!(page);
    // The page is read at the same time, since it nearly always is one; but no file must be written for a viewer.
    let mut asking = std::pin::pin!(shown::showing(tab));
    let (showing, read) = tokio::select! {
        biased;
        showing = &mut asking => (showing, None),
        read = &mut page, if save.is_none() => (asking.await, Some(read)),
    };
    let showing = showing.unwrap_or_default();
    if showing.has_captcha() {
        tab.notify(NoticeKind::Captcha.about(""));
    }
    match (showing.file, read) {
        (Some(file), _) => show(tab, budget, &file, reading, save).await,
        (None, Some(read)) => read,
        (None, None) => page.await,
    }
}

async fn show(
    tab: &Tab,
    budget: &Budget,
    file: &ShownFile,
    reading: Reading<'_>,
    save: Option<&Path>,
) -> Result<Shown> {
    observing(tab, View::Outline);
    let Contents { summary, parts, pages } = Contents::of(tab, file).await?;
    let (mut note, mut matches) = (summary, None);
    let text = match reading {
        Reading::Overview if pages.is_some() && save.is_none() => String::new(),
        Reading::Overview | Reading::Whole => Vec::from_iter(
            parts.iter().map(|(heading, text)| format!("{heading}\n{text}").trim_matches('\n').to_owned()),
        )
        .join("\n"),
        Reading::LinesWith(sought) => {
            let found = lines_with(&parts, sought);
            note = format!("{} match{}. {note}", found.len(), if found.len() == 1 { "" } else { "es" });
            matches = Some(found.len());
            found.join("\n")
        }
    };
    let text = mask_known(&printable(&text), &tab.recorder().typed_secrets());
    // The browsers give a file different titles.
    let mut shown = budget.first_part(tab, &Identity { url: tab.url(), title: String::new() }, Listing::of_text(&text));
    (shown.note, shown.matches, shown.file, shown.pages) = (Some(note), matches, Some(file.kind), pages);
    if let Some(path) = save {
        shown.saved = Some(tab.call().caller.destination(path).await?.save(format!("{text}\n").as_bytes()).await?);
    }
    Ok(shown)
}

struct Contents {
    summary: String,
    /// Each text under its heading, which only a PDF's pages have.
    parts: Vec<(String, String)>,
    pages: Option<usize>,
}

impl Contents {
    async fn of(tab: &Tab, file: &ShownFile) -> Result<Contents> {
        let ([width, height], media_type) = (file.size, one_line(&file.media_type, 100));
        let without_text = |summary| Ok(Contents { summary, parts: Vec::new(), pages: None });
        let name = match file.kind {
            FileKind::Pdf => return Ok(Contents::of_pdf(&file.pages(tab).await?)),
            FileKind::Picture => {
                return without_text(format!(
                    "This is a picture ({media_type}, {width}x{height}); `screenshot` shows it."
                ));
            }
            FileKind::Media => return without_text(format!("This is a recording ({media_type}), which has no text.")),
            FileKind::Json => "JSON",
            FileKind::Xml => "XML",
            FileKind::Text => "plain text",
        };
        let parts = vec![(String::new(), mask_fields(&file.text(tab).await?))];
        Ok(Contents { summary: format!("This is {name}."), parts, pages: None })
    }

    fn of_pdf(pages: &[Option<String>]) -> Contents {
        let has_text = pages.iter().flatten().any(|text| !text.is_empty());
        let advice = match has_text {
            true => "`read` and `find` give its text, and `pdf` saves it",
            false => "it has no text, as a scan has none, so use `screenshot`; `pdf` saves it",
        };
        let part = |(text, number): (&Option<String>, usize)| match text.as_deref() {
            Some("") => (format!("[page {number} has no text]"), String::new()),
            Some(text) => (format!("[page {number}]"), text.to_owned()),
            None => (format!("[page {number} could not be read]"), String::new()),
        };
        let summary =
            format!("This is a PDF of {} page{}; {advice}.", pages.len(), if pages.len() == 1 { "" } else { "s" });
        Contents { summary, parts: pages.iter().zip(1..).map(part).collect(), pages: Some(pages.len()) }
    }
}

/// A long line, as of JSON without line breaks, is shown from a little before each match.
fn lines_with(parts: &[(String, String)], sought: &str) -> Vec<String> {
    let folded = |text: &str| Vec::from_iter(text.chars().flat_map(|c| c.to_lowercase().next()));
    let sought = folded(&one_line(sought, usize::MAX));
    let mut found = Vec::new();
    for (heading, line) in parts.iter().flat_map(|(heading, text)| text.lines().map(move |line| (heading, line))) {
        let line = one_line(line, usize::MAX);
        let (characters, mut shown_to) = (Vec::from_iter(line.chars()), 0);
        for (at, _) in folded(&line).windows(sought.len().max(1)).enumerate().filter(|(_, part)| *part == sought) {
            if at + sought.len() > shown_to {
                let from = if characters.len() > LONGEST_MATCH { at.saturating_sub(LONGEST_MATCH / 3) } else { 0 };
                shown_to = characters.len().min((from + LONGEST_MATCH).max(at + sought.len()));
                found.push(
                    format!("{heading} {}", String::from_iter(&characters[from..shown_to])).trim_start().to_owned(),
                );
            }
        }
    }
    found
}
