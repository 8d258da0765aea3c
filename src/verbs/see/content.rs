//! `read`, `extract` and `get-html`.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Within;
use super::file::{Reading, or_page};
use super::paging::{Budget, Shown};
use crate::error::{Code, Context, Result};
use crate::page::see::Omitted;
use crate::page::see::content::{self, Extraction};
use crate::session::Tab;
use crate::snapshot::{Listing, cut_to_tokens, fence};
use crate::util::printable;
use crate::verbs::arguments::Tokens;
use crate::verbs::{Class, NamedFile, Verb};

/// Give the page's main content as Markdown, or the text of a PDF or other file
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Read {
    #[command(flatten)]
    #[serde(flatten)]
    within: Within,
    /// Also write all of it to this file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    budget: Budget,
}

impl Verb for Read {
    const NAME: &str = "read";
    const EXAMPLE: &str = "read article";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Shown;

    fn check(&self) -> Result<()> {
        self.within.check()
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::written(&self.out)
    }

    async fn run(self, tab: Tab) -> Result<Shown> {
        if let Some(part) = self.budget.continuation(&tab).await {
            return part;
        }
        let page = async {
            let (page, markdown, omitted) = content::markdown(&tab, self.within.resolve(&tab).await?.as_ref()).await?;
            let mut shown = self.budget.first_part(&tab, &page, Listing::of_text(&markdown));
            (shown.saved, shown.omitted) = (save(&tab, self.out.clone(), &markdown).await?, omitted);
            Ok(shown)
        };
        or_page(&tab, &self.budget, Reading::Whole, self.out.as_deref(), page).await
    }
}

async fn save(tab: &Tab, path: Option<PathBuf>, text: &str) -> Result<Option<PathBuf>> {
    let Some(path) = path else { return Ok(None) };
    let text = format!("{}\n", printable(text).trim_end_matches('\n'));
    tab.call().caller.destination(&path).await?.save(text.as_bytes()).await.map(Some)
}

/// Give a table, or a run of similar items, as JSON or CSV
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Extract {
    #[command(flatten)]
    #[serde(flatten)]
    within: Within,
    #[arg(long, value_enum, default_value_t)]
    #[serde(default)]
    format: Format,
    /// Write all rows to this file, and print none
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// About how many tokens to print; 0 for all
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    max_tokens: Tokens,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Format {
    #[default]
    Json,
    Csv,
}

impl Format {
    /// Either format has one line before the rows, and ends each with a line break. In CSV, one in quotes ends none.
    fn whole_rows_in(self, start: &str) -> usize {
        let outside_quotes = if self == Format::Csv { start.split('"').step_by(2).collect() } else { start.to_owned() };
        outside_quotes.matches('\n').count().saturating_sub(1)
    }
}

#[derive(Serialize)]
pub struct Extracted {
    kind: String,
    headers: Vec<String>,
    row_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    declared_rows: Option<u64>,
    rows: Vec<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    csv: Option<String>,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<PathBuf>,
    #[serde(flatten)]
    omitted: Omitted,
}

impl Verb for Extract {
    const NAME: &str = "extract";
    const EXAMPLE: &str = "extract '#orders' --format csv --out orders.csv";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Extracted;

    fn check(&self) -> Result<()> {
        self.within.check()
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::written(&self.out)
    }

    async fn run(self, tab: Tab) -> Result<Extracted> {
        let (extraction, omitted) = content::extract(&tab, self.within.resolve(&tab).await?.as_ref()).await?;
        let Extraction { kind, headers, rows, declared_rows } = extraction;
        let object = |row: &Vec<String>| headers.iter().cloned().zip(row.iter().cloned().map(Value::from)).collect();
        let mut objects: Vec<_> = rows.iter().map(object).collect();
        let all = if self.format == Format::Csv { csv(&headers, &rows)? } else { json_rows(&objects) };
        let path = save(&tab, self.out, &all).await?;
        let fitting = self.format.whole_rows_in(cut_to_tokens(&all, self.max_tokens.as_usize()));
        objects.truncate(if path.is_some() { 0 } else { fitting });
        let printed_csv = (self.format == Format::Csv && path.is_none()).then(|| csv(&headers, &rows[..objects.len()]));
        let (row_count, truncated) = (rows.len(), path.is_none() && objects.len() < rows.len());
        Ok(Extracted {
            kind,
            headers,
            row_count,
            declared_rows,
            rows: objects,
            csv: printed_csv.transpose()?,
            truncated,
            path,
            omitted,
        })
    }
}

fn json_rows(rows: &[Map<String, Value>]) -> String {
    let lines: Vec<_> = rows.iter().map(|row| Value::Object(row.clone()).to_string()).collect();
    format!("[\n{}\n]", lines.join(",\n"))
}

fn csv(headers: &[String], rows: &[Vec<String>]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in std::iter::once(headers).chain(rows.iter().map(Vec::as_slice)) {
        writer.write_record(row.iter().map(|cell| defused(cell))).or_code(Code::Internal, "writing CSV")?;
    }
    Ok(String::from_utf8_lossy(&writer.into_inner().or_code(Code::Internal, "writing CSV")?).into_owned())
}

/// A spreadsheet would run a cell that looks like a formula. A signed number is none.
fn defused(cell: &str) -> String {
    let cell = printable(cell);
    let is_number = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || ".,%".contains(c));
    let text = cell.trim_start();
    let is_formula = text.starts_with(['=', '@']) || text.strip_prefix(['+', '-']).is_some_and(|rest| !is_number(rest));
    if is_formula { format!("'{cell}") } else { cell }
}

impl fmt::Display for Extracted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => {
                writeln!(f, "wrote {} rows of {} columns to {}", self.row_count, self.headers.len(), path.display())?
            }
            None => writeln!(f, "{}", fence(self.csv.clone().unwrap_or_else(|| json_rows(&self.rows)).trim_end()))?,
        }
        if self.truncated {
            writeln!(
                f,
                "Cut: {} of {} rows. Get all with `--out FILE` or `--max-tokens 0`.",
                self.rows.len(),
                self.row_count
            )?;
        }
        self.omitted.fmt(f)
    }
}

/// Give the page's HTML as it stands now, with its shadow roots
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct GetHtml {
    #[command(flatten)]
    #[serde(flatten)]
    within: Within,
    /// Write all of it to this file, and print none
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// About how many tokens to print; 0 for all
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    max_tokens: Tokens,
}

#[derive(Serialize)]
pub struct Html {
    #[serde(skip_serializing_if = "Option::is_none")]
    html: Option<String>,
    bytes: usize,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<PathBuf>,
    #[serde(flatten)]
    omitted: Omitted,
}

impl Verb for GetHtml {
    const NAME: &str = "get-html";
    const EXAMPLE: &str = "get-html @e4";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Html;

    fn check(&self) -> Result<()> {
        self.within.check()
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::written(&self.out)
    }

    async fn run(self, tab: Tab) -> Result<Html> {
        let (all, omitted) = content::html(&tab, self.within.resolve(&tab).await?.as_ref()).await?;
        let path = save(&tab, self.out, &all).await?;
        let html = path.is_none().then(|| cut_to_tokens(&all, self.max_tokens.as_usize()).to_owned());
        Ok(Html {
            truncated: html.as_ref().is_some_and(|html| html.len() < all.len()),
            html,
            bytes: all.len(),
            path,
            omitted,
        })
    }
}

impl fmt::Display for Html {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.html.iter().try_for_each(|html| writeln!(f, "{}", fence(html)))?;
        if self.truncated {
            writeln!(
                f,
                "Cut from {} bytes. Narrow with a target, or get all with `--out FILE` or `--max-tokens 0`.",
                self.bytes
            )?;
        }
        self.omitted.fmt(f)?;
        self.path.iter().try_for_each(|path| write!(f, "wrote {} bytes to {}", self.bytes, path.display()))
    }
}
