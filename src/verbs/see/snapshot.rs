//! `snapshot`, `observe` and `find`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Within;
use super::file::{Reading, or_page};
use super::paging::{Budget, Shown, framed};
use crate::argument::at_least_one;
use crate::error::{Code, Result};
use crate::page::refs;
use crate::page::see::{Observation, Wanted, baseline, observe, probe_hover};
use crate::session::Tab;
use crate::verbs::arguments::Tokens;
use crate::verbs::{Class, NamedFile, Verb};

/// Show the page's text and controls, each control with the ref by which to act on it
#[derive(Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    #[command(flatten)]
    #[serde(flatten)]
    within: Within,
    /// Only the controls
    #[arg(short, long)]
    #[serde(default)]
    interactive: bool,
    /// Only what has changed since the last view
    #[arg(long)]
    #[serde(default)]
    diff: bool,
    /// Show where each link leads
    #[arg(long)]
    #[serde(default)]
    urls: bool,
    /// Also write the whole page, with nothing cut, folded or filtered, to this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    budget: Budget,
}

impl Verb for Snapshot {
    const NAME: &str = "snapshot";
    const EXAMPLE: &str = "snapshot --interactive";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Shown;

    fn check(&self) -> Result<()> {
        self.within.check()
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::written(&self.save)
    }

    async fn run(self, tab: Tab) -> Result<Shown> {
        if let Some(part) = self.budget.continuation(&tab).await {
            return part;
        }
        let page = async {
            let is_plain = !self.diff && !self.interactive && self.save.is_none() && !self.within.is_given();
            if let Some(enough) = self.budget.enough().filter(|_| is_plain) {
                return self.glance(&tab, enough).await;
            }
            let observation = self.look(&tab, self.diff && baseline::marks_hover(&tab)).await?;
            self.show(&tab, observation).await
        };
        or_page(&tab, &self.budget, Reading::Overview, self.save.as_deref(), page).await
    }
}

impl Snapshot {
    pub fn within_budget(max_tokens: Tokens) -> Snapshot {
        Snapshot { budget: Budget { max_tokens, cursor: None }, ..Snapshot::default() }
    }

    /// Answers once the budget is filled. The rest of a large page is read afterwards, for cursors and diffs.
    async fn glance(&self, tab: &Tab, enough: usize) -> Result<Shown> {
        let wanted = Wanted { urls: self.urls, enough: Some(enough), ..Wanted::default() };
        let seen = observe(tab, None, wanted).await?;
        if seen.outline.is_whole() {
            return self.show(tab, seen).await;
        }
        let listing = seen.outline.usable(false, self.urls);
        if self.budget.reaches_unread(&listing) {
            return self.show(tab, self.look(tab, false).await?).await;
        }
        let whole = baseline::complete(tab, &seen, wanted);
        let mut shown = self.budget.first_part_of(tab, &seen.page, listing, (whole, self.urls));
        shown.omitted = seen.omitted;
        Ok(shown)
    }

    async fn look(&self, tab: &Tab, hover: bool) -> Result<Observation> {
        let (urls, skip_positions) = (self.urls || self.save.is_some(), !hover && self.budget.enough().is_none());
        observe(tab, self.within.resolve(tab).await?, Wanted { urls, hover, skip_positions, ..Wanted::default() }).await
    }

    async fn show(&self, tab: &Tab, observation: Observation) -> Result<Shown> {
        let saved = self.save(tab, &observation).await?;
        let now = Arc::new(observation);
        let earlier = baseline::replace_with(tab, &now);
        let (listing, note) = match if self.diff { earlier.await } else { None } {
            Some(earlier) => {
                let changes = now.outline.changes_since(&earlier.outline, self.interactive);
                let note = changes.is_empty().then_some("Nothing has changed.");
                (changes, note)
            }
            None => {
                let note =
                    self.diff.then_some("There is no earlier view of this page to compare with, so this is all of it.");
                (now.outline.usable(self.interactive, self.urls), note)
            }
        };
        let mut shown = self.budget.first_part(tab, &now.page, listing);
        (shown.note, shown.saved, shown.omitted) = (note.map(str::to_owned), saved, now.omitted.clone());
        Ok(shown)
    }

    async fn save(&self, tab: &Tab, seen: &Observation) -> Result<Option<PathBuf>> {
        let Some(path) = &self.save else { return Ok(None) };
        let listing = match seen.scope {
            Some(_) => observe(tab, None, Wanted { urls: true, ..Wanted::default() }).await?.outline.complete(true),
            None => seen.outline.complete(true),
        };
        let whole = listing.part(0, 0);
        refs::note_shown(tab, whole.refs);
        let text = framed(&seen.page, &whole.text) + "\n";
        tab.call().caller.destination(path).await?.save(text.as_bytes()).await.map(Some)
    }
}

/// Take a snapshot that also marks the menus that open on hover
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Observe {
    #[command(flatten)]
    #[serde(flatten)]
    snapshot: Snapshot,
    /// Really hover over what may open a menu, to see what does. This is input to the page
    #[arg(long)]
    #[serde(default)]
    probe_hover: bool,
}

impl Verb for Observe {
    const NAME: &str = "observe";
    const EXAMPLE: &str = "observe --probe-hover";
    const CLASS: Class = Class::Read;
    const TIMEOUT: Duration = Duration::from_secs(60);
    const MAY_SEND_INPUT: bool = true;
    type On = Tab;
    type Output = Shown;

    fn check(&self) -> Result<()> {
        self.snapshot.check()
    }

    fn files(&self) -> Vec<NamedFile> {
        self.snapshot.files()
    }

    async fn run(self, tab: Tab) -> Result<Shown> {
        if let Some(part) = self.snapshot.budget.continuation(&tab).await {
            return part;
        }
        let mut observation = self.snapshot.look(&tab, true).await?;
        if !self.probe_hover {
            return self.snapshot.show(&tab, observation).await;
        }
        let input = tab.turn().raised_to(Class::Input)?.input_tab().await?;
        let untried = probe_hover(&input, &mut observation).await?;
        let mut shown = self.snapshot.show(&tab, observation).await?;
        shown.note = shown.note.or((untried > 0).then(|| format!("{untried} more candidates were not hovered over.")));
        Ok(shown)
    }
}

/// Show the lines of the snapshot that hold a text, with their refs
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Find {
    /// What to look for, in any letter case
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
    /// Show where each link leads
    #[arg(long)]
    #[serde(default)]
    urls: bool,
    #[command(flatten)]
    #[serde(flatten)]
    budget: Budget,
}

impl Verb for Find {
    const NAME: &str = "find";
    const EXAMPLE: &str = "find 'Invoice 17'";
    const CLASS: Class = Class::Read;
    type On = Tab;
    type Output = Shown;

    fn check(&self) -> Result<()> {
        at_least_one(&[("TEXT", self.text.is_some()), ("--cursor", self.budget.cursor.is_some())])
    }

    async fn run(self, tab: Tab) -> Result<Shown> {
        if let Some(part) = self.budget.continuation(&tab).await {
            return part;
        }
        let text = self.text.filter(|text| !text.trim().is_empty());
        let text = text.ok_or_else(|| Code::InvalidArgument.because("the text to find is empty"))?;
        let page = async {
            let seen = observe(&tab, None, Wanted { urls: self.urls, undrawn: true, ..Wanted::default() }).await?;
            let (listing, matches) = seen.outline.find(&text, self.urls);
            let mut shown = self.budget.first_part(&tab, &seen.page, listing);
            shown.note = Some(format!("{matches} match{}.", if matches == 1 { "" } else { "es" }));
            (shown.matches, shown.omitted) = (Some(matches), seen.omitted);
            Ok(shown)
        };
        or_page(&tab, &self.budget, Reading::LinesWith(&text), None, page).await
    }
}
