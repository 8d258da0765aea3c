//! Replies that are cut to a budget, and the cursor by which the rest is fetched.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use serde::Serialize;

use crate::error::{Code, Result};
use crate::page::script::Identity;
use crate::secrets::mask_url;
use crate::session::Tab;
use crate::snapshot::{DEFAULT_TOKENS, Listing, fence};
use crate::util::{Locked, one_line, random_id};

/// About what the fence, the page's name and the note on a cut cost.
const FRAMING_TOKENS: usize = 120;

#[derive(clap::Args)]
pub struct Budget {
    /// About how many tokens to print; 0 for all
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TOKENS)]
    max_tokens: usize,
    /// Go on where a reply was cut, in the page as it was then
    #[arg(long)]
    cursor: Option<String>,
}

/// The tab's last listing that was cut.
#[derive(Default)]
struct LastCut(Mutex<Option<Arc<Kept>>>);

struct Kept {
    id: String,
    verb: &'static str,
    page: Identity,
    /// The tab's own word for where it was, which is not masked.
    tab_url: String,
    listing: Listing,
}

#[derive(Serialize)]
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
    pub fn continuation(&self, tab: &Tab) -> Option<Result<Shown>> {
        let cursor = self.cursor.as_deref()?;
        let kept = tab.memory::<LastCut>().0.locked().clone();
        let found = cursor.split_once('.').and_then(|(id, from)| {
            Some((kept.filter(|kept| kept.id == id && kept.tab_url == tab.url())?, from.parse().ok()?))
        });
        let stale = || {
            Code::StaleCursor.because(format!("{cursor:?} is not a cursor of the last reply that was cut on this page"))
        };
        Some(found.map(|(kept, from)| self.part(&kept, from)).ok_or_else(stale))
    }

    pub fn first_part(&self, tab: &Tab, page: &Identity, listing: Listing) -> Shown {
        let verb = tab.turn().intent.verb;
        let kept = Arc::new(Kept { id: random_id(4), verb, page: masked(page), tab_url: tab.url(), listing });
        let shown = self.part(&kept, 0);
        if shown.truncated {
            *tab.memory::<LastCut>().0.locked() = Some(kept);
        }
        shown
    }

    fn part(&self, kept: &Kept, from: usize) -> Shown {
        let budget = if self.max_tokens == 0 { 0 } else { self.max_tokens.saturating_sub(FRAMING_TOKENS).max(1) };
        let part = kept.listing.part(from, budget);
        let rest = part.next.map(|next| Rest {
            verb: kept.verb,
            cursor: format!("{}.{next}", kept.id),
            lines_left: part.lines_left,
            tokens_left: part.tokens_left,
        });
        let (url, title, text) = (kept.page.url.clone(), kept.page.title.clone(), framed(&kept.page, &part.text));
        Shown { url, title, text, truncated: rest.is_some(), rest, note: None, matches: None, saved: None }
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
        if let Some(Rest { verb, cursor, lines_left, tokens_left }) = &self.rest {
            write!(
                f,
                "Cut: {lines_left} more lines, about {tokens_left} tokens. Go on with `{verb} --cursor {cursor}`, "
            )?;
            writeln!(f, "narrow with a target or `find TEXT`, or get all with `--max-tokens 0`.")?;
        }
        self.saved.iter().try_for_each(|path| writeln!(f, "All of it is in {}.", path.display()))
    }
}
