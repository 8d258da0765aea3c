//! Replies that are cut to a budget, and the cursor by which the rest is fetched.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Result};
use crate::page::refs;
use crate::page::script::Identity;
use crate::page::see::Omitted;
use crate::page::see::shown::FileKind;
use crate::secrets::mask_url;
use crate::session::Tab;
use crate::session::state::{CutListing, PendingObservation};
use crate::snapshot::{Listing, characters_to_fill, fence};
use crate::util::{Locked, one_line, random_id};
use crate::verbs::arguments::Tokens;

/// About what the fence, the page's name and the note on a cut cost.
const FRAMING_TOKENS: usize = 120;

#[derive(Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Budget {
    /// About how many tokens to print; 0 for all
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    pub max_tokens: Tokens,
    /// Go on where a reply was cut, in the page as it was then
    #[arg(long)]
    pub cursor: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Shown {
    url: String,
    title: String,
    text: String,
    truncated: bool,
    #[serde(flatten)]
    rest: Option<Rest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<PathBuf>,
    /// If the tab shows a file instead of a page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<FileKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pages: Option<usize>,
    #[serde(flatten)]
    pub omitted: Omitted,
}

#[derive(Serialize)]
struct Rest {
    #[serde(skip)]
    verb: &'static str,
    cursor: String,
    lines_left: usize,
    tokens_left: usize,
}

impl Budget {
    /// The part that `--cursor` asks for, if it was given.
    pub async fn continuation(&self, tab: &Tab) -> Option<Result<Shown>> {
        let cursor = self.cursor.as_deref()?;
        let stale = || {
            Code::StaleCursor.because(format!("{cursor:?} is not a cursor of the last reply that was cut on this page"))
        };
        Some(self.go_on_from(tab, cursor).await.ok_or_else(stale))
    }

    async fn go_on_from(&self, tab: &Tab, cursor: &str) -> Option<Shown> {
        let (id, from) = cursor.split_once('.')?;
        let kept =
            tab.state().views.last_cut.locked().clone().filter(|kept| kept.id == id && kept.tab_url == tab.url())?;
        let from = from.parse().ok()?;
        let Some((whole, with_urls)) = kept.whole.clone() else { return Some(self.part(tab, &kept, from)) };
        let listing = whole.await?.outline.usable(false, with_urls);
        // Where the page changed between the two readings, some lines come again rather than not at all.
        let from = kept.listing.common_start(&listing, from);
        Some(self.keep_and_show(tab, &kept.page, listing, None, from))
    }

    /// How much of a page's text is sure to fill the budget, if there is one.
    pub fn enough(&self) -> Option<usize> {
        self.tokens().map(characters_to_fill)
    }

    pub fn reaches_unread(&self, listing: &Listing) -> bool {
        listing.part(0, self.for_lines()).reaches_unread
    }

    pub fn first_part(&self, tab: &Tab, page: &Identity, listing: Listing) -> Shown {
        self.keep_and_show(tab, page, listing, None, 0)
    }

    /// The same for a listing that passed over some of the page.
    pub fn first_part_of(
        &self,
        tab: &Tab,
        page: &Identity,
        listing: Listing,
        whole: (PendingObservation, bool),
    ) -> Shown {
        self.keep_and_show(tab, page, listing, Some(whole), 0)
    }

    fn keep_and_show(
        &self,
        tab: &Tab,
        page: &Identity,
        listing: Listing,
        whole: Option<(PendingObservation, bool)>,
        from: usize,
    ) -> Shown {
        let verb = tab.turn().intent.verb;
        let kept =
            Arc::new(CutListing { id: random_id(4), verb, page: masked(page), tab_url: tab.url(), listing, whole });
        let shown = self.part(tab, &kept, from);
        if shown.truncated {
            *tab.state().views.last_cut.locked() = Some(kept);
        }
        shown
    }

    fn tokens(&self) -> Option<usize> {
        Some(self.max_tokens.as_usize()).filter(|&tokens| tokens > 0)
    }

    fn for_lines(&self) -> usize {
        self.tokens().map_or(0, |tokens| tokens.saturating_sub(FRAMING_TOKENS).max(1))
    }

    fn part(&self, tab: &Tab, kept: &CutListing, from: usize) -> Shown {
        let part = kept.listing.part(from, self.for_lines());
        refs::note_shown(tab, part.refs);
        let rest = part.next.map(|next| Rest {
            verb: kept.verb,
            cursor: format!("{}.{next}", kept.id),
            lines_left: part.lines_left,
            tokens_left: part.tokens_left,
        });
        let (url, title, text) = (kept.page.url.clone(), kept.page.title.clone(), framed(&kept.page, &part.text));
        Shown { url, title, text, truncated: rest.is_some(), rest, ..Shown::default() }
    }
}

fn masked(page: &Identity) -> Identity {
    Identity { url: mask_url(&page.url), title: one_line(&page.title, 200) }
}

/// The text under a line that names its page, in a fence.
pub fn framed(page: &Identity, text: &str) -> String {
    let page = masked(page);
    fence(format!("page \"{}\" {}\n{text}", page.title.replace('"', "\\\""), one_line(&page.url, 300)).trim_end())
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.text)?;
        self.note.iter().try_for_each(|note| writeln!(f, "{note}"))?;
        self.omitted.fmt(f)?;
        if let Some(Rest { verb, cursor, lines_left, tokens_left }) = &self.rest {
            write!(
                f,
                "Cut: about {lines_left} more lines, {tokens_left} tokens. Go on with `{verb} --cursor {cursor}`, "
            )?;
            writeln!(f, "narrow with a target or `find TEXT`, or get all with `--max-tokens 0`.")?;
        }
        self.saved.iter().try_for_each(|path| writeln!(f, "All of it is in {}.", path.display()))
    }
}
