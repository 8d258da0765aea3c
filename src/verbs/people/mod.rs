//! The verbs that involve the person.

mod cooperate;
mod help;
mod loans;
mod sharing;
mod sites;

pub(super) use sharing::share;
pub(super) use sites::Entry as SiteEntry;

use super::{Row, row};
use crate::util::printable;

pub static VERBS: &[Row] = &[
    row::<loans::Borrow>(),
    row::<loans::GiveBack>(),
    row::<sites::Borrow>(),
    row::<sites::List>(),
    row::<sites::GiveBack>(),
    row::<help::RequestHelp>(),
    row::<cooperate::Wait>(),
    row::<cooperate::Sync>(),
];

const MAX_WORDS_CHARS: usize = 1000;

/// What an agent says to the person.
pub(super) fn parse_words(text: &str) -> Result<String, String> {
    let words = printable(text).trim().to_owned();
    let fits = (1..=MAX_WORDS_CHARS).contains(&words.chars().count());
    fits.then_some(words).ok_or_else(|| format!("the person reads this: write 1 to {MAX_WORDS_CHARS} characters"))
}
