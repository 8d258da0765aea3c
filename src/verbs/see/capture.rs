//! `screenshot` and `pdf`.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Within;
use crate::argument::{Parsed, Whole, at_most_one, comma_separated};
use crate::bidi::capture::{Paper, Print};
use crate::caller::Destination;
use crate::error::{Code, Result};
use crate::page::people::sight::{View, observing};
use crate::page::refs;
use crate::page::see::print::{to_pdf, to_pdf_once_loaded};
use crate::page::see::screenshot::{Camera, DEFAULT_MAX_HEIGHT};
use crate::page::see::shown::{FileKind, showing};
use crate::page::see::{Wanted, observe};
use crate::session::Tab;
use crate::snapshot::{DEFAULT_TOKENS, Listing, fence};
use crate::util::random_id;
use crate::verbs::{Class, NamedFile, Verb};

/// Models refuse a picture with a longer side, once a conversation has many.
pub const MODEL_PICTURE_SIDE: u32 = 2000;

/// Save a PNG of the viewport, an element or the whole page
#[derive(Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Screenshot {
    #[command(flatten)]
    #[serde(flatten)]
    within: Within,
    /// The file to write [default: a new one in the temporary folder]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The whole page, scrolled through first so that it loads what it loads lazily
    #[arg(long)]
    #[serde(default)]
    full_page: bool,
    /// Where a page or an element that goes on is cut, in CSS pixels
    #[arg(long, value_name = "PIXELS", default_value_t)]
    #[serde(default)]
    max_height: Whole<1, { u32::MAX }, DEFAULT_MAX_HEIGHT>,
    /// Draw each control's ref on the picture, and list those controls
    #[arg(long)]
    #[serde(default)]
    annotate: bool,
    /// Scale it down to this many pixels a side; one that would be over twice as tall only to that width
    #[arg(long, value_name = "PIXELS")]
    pub fit: Option<Whole<100, 20_000, MODEL_PICTURE_SIDE>>,
}

impl Screenshot {
    pub fn of_viewport(out: PathBuf) -> Screenshot {
        Screenshot { out: Some(out), ..Screenshot::default() }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Pictured {
    /// Absent once a front end has put the picture itself in the reply, and removed the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    pub width: u32,
    pub height: u32,
    scale: f64,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cut_at: Option<u32>,
    may_lack_lazy_content: bool,
    /// The snapshot's lines for the refs in the picture.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl Verb for Screenshot {
    const NAME: &str = "screenshot";
    const EXAMPLE: &str = "screenshot --out page.png";
    const CLASS: Class = Class::Read;
    const TIMEOUT: Duration = Duration::from_secs(90);
    type On = Tab;
    type Output = Pictured;

    fn check(&self) -> Result<()> {
        self.within.check()?;
        at_most_one(&[("--full-page", self.full_page), ("TARGET", self.within.is_given())])
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::written(&self.out)
    }

    async fn run(self, tab: Tab) -> Result<Pictured> {
        let destination = destination(&tab, self.out, "png").await?;
        let seen = if self.annotate { Some(observe(&tab, None, Wanted::default()).await?) } else { None };
        observing(&tab, View::Picture);
        let camera = Camera { tab: &tab, annotate: self.annotate, max_height: self.max_height.get() };
        let shot = match self.within.resolve(&tab).await? {
            Some(node) => camera.element(&node).await?,
            None if self.full_page => camera.full_page().await?,
            None => camera.viewport().await?,
        };
        let shot = match self.fit {
            Some(side) => camera.fitted(shot, side.get())?,
            None => shot,
        };
        let text = seen.map(|seen| {
            let drawn = seen
                .outline
                .lines
                .iter()
                .filter(|line| line.reference.is_some_and(|number| shot.refs.contains(&number)));
            refs::note_shown(&tab, drawn.clone().filter_map(|line| line.shown_ref()));
            let lines: Vec<_> = drawn.map(|line| line.written(false)).collect();
            fence(&Listing::of_text(&lines.join("\n")).part(0, DEFAULT_TOKENS).text)
        });
        let (width, height, scale, cut_at) = (shot.width, shot.height, shot.scale, shot.cut_at);
        Ok(Pictured {
            path: Some(destination.save(&shot.png).await?),
            width,
            height,
            scale,
            truncated: cut_at.is_some(),
            cut_at,
            may_lack_lazy_content: shot.may_lack_lazy_content,
            text,
        })
    }
}

pub(in crate::verbs) async fn destination(tab: &Tab, out: Option<PathBuf>, extension: &str) -> Result<Destination> {
    let caller = &tab.call().caller;
    let fresh = || caller.environment.temporary_folder.join(format!("tabvalet-{}.{extension}", random_id(8)));
    caller.destination(&out.unwrap_or_else(fresh)).await
}

impl fmt::Display for Pictured {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = (self.scale * 1000.0).round() / 1000.0;
        self.path.iter().try_for_each(|path| write!(f, "wrote {}: ", path.display()))?;
        writeln!(f, "{}x{} pixels, scale {scale}", self.width, self.height)?;
        if let Some(height) = self.cut_at {
            writeln!(f, "Cut at {height} CSS pixels; there is more. --max-height and --timeout set the bounds.")?;
        }
        if self.may_lack_lazy_content {
            writeln!(f, "The browser did not draw this hidden tab, so what the page loads lazily may be missing.")?;
        }
        self.text.iter().try_for_each(|text| f.write_str(text))
    }
}

/// Save as a PDF the page, or what it has just asked to print, with secret fields masked; or the PDF that the tab shows
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Pdf {
    /// The file to write [default: a new one in the temporary folder]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    #[serde(default)]
    paper: PaperSize,
    #[arg(long)]
    #[serde(default)]
    landscape: bool,
    /// Leave out background colours and images
    #[arg(long)]
    #[serde(default)]
    no_background: bool,
    /// Only these pages, as in 1-3,5
    #[arg(long, value_name = "RANGES", value_delimiter = ',')]
    #[serde(default, with = "comma_separated")]
    #[schemars(with = "Vec<String>")]
    pages: Vec<Parsed<PageRange>>,
    /// The content's size, in percent
    #[arg(long, value_name = "PERCENT", default_value_t)]
    #[serde(default)]
    scale: Whole<10, 200, 100>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum PaperSize {
    A3,
    #[default]
    A4,
    Letter,
    Legal,
}

#[derive(Clone)]
struct PageRange(String);

impl std::str::FromStr for PageRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<PageRange, Self::Err> {
        let pages: Vec<_> = text.trim().splitn(2, '-').map(|page| page.parse::<u32>().unwrap_or(0)).collect();
        (pages[0] > 0 && pages.is_sorted()).then(|| PageRange(text.trim().to_owned())).ok_or("give pages as in 1-3,5")
    }
}

#[derive(Serialize)]
pub struct Printed {
    path: PathBuf,
    bytes: usize,
    source: Source,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    Page,
    PrintRequest,
    File,
}

impl Verb for Pdf {
    const NAME: &str = "pdf";
    const EXAMPLE: &str = "pdf --out invoice.pdf";
    const CLASS: Class = Class::Read;
    const TIMEOUT: Duration = Duration::from_secs(90);
    type On = Tab;
    type Output = Printed;

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::written(&self.out)
    }

    async fn run(self, tab: Tab) -> Result<Printed> {
        let destination = destination(&tab, self.out, "pdf").await?;
        let (width, height) = match self.paper {
            PaperSize::A3 => (29.7, 42.0),
            PaperSize::A4 => (21.0, 29.7),
            PaperSize::Letter => (21.59, 27.94),
            PaperSize::Legal => (21.59, 35.56),
        };
        let print = |tab: &Tab| Print {
            context: tab.context().clone(),
            background: !self.no_background,
            orientation: if self.landscape { "landscape" } else { "portrait" },
            page: Paper { width, height },
            page_ranges: self.pages.iter().map(|range| range.0.clone()).collect(),
            scale: f64::from(self.scale.get()) / 100.0,
        };
        let file = showing(&tab).await?.file.filter(|file| file.kind == FileKind::Pdf);
        let (source, pdf) = match (file, tab.print_job()) {
            (Some(_), _) if !self.pages.is_empty() => {
                return Err(
                    Code::InvalidArgument.because("the tab shows a PDF, which is saved whole; leave --pages out")
                );
            }
            (Some(file), _) => (Source::File, file.bytes(&tab).await?),
            (None, Some(job)) if !job.is_own_page => {
                let (scratch, copy) = tab.show_copy_of(&job).await?;
                let pdf = to_pdf_once_loaded(&copy, &print(&copy)).await;
                scratch.close().await;
                (Source::PrintRequest, pdf?)
            }
            (None, _) => (Source::Page, to_pdf(&tab, &print(&tab)).await?),
        };
        Ok(Printed { path: destination.save(&pdf).await?, bytes: pdf.len(), source })
    }
}

impl fmt::Display for Printed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remark = match self.source {
            Source::Page => "",
            Source::PrintRequest => ", of what the page asked to print",
            Source::File => ", the file that the tab shows",
        };
        write!(f, "wrote {}: {} bytes{remark}", self.path.display(), self.bytes)
    }
}
