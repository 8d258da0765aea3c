//! The verbs that involve the person.

mod cooperate;
mod help;
mod loans;
mod pick;
mod sites;

pub(super) use sites::Entry as SiteEntry;

use super::{Row, row};

pub static VERBS: &[Row] = &[
    row::<loans::Borrow>().open_to_servers().default_tool(),
    row::<loans::GiveBack>().open_to_servers().default_tool(),
    row::<sites::Borrow>().open_to_servers().default_tool(),
    row::<sites::List>().open_to_servers(),
    row::<sites::GiveBack>().open_to_servers(),
    row::<help::RequestHelp>().open_to_servers().default_tool(),
    row::<pick::Pick>().open_to_servers(),
    row::<cooperate::Wait>().open_to_servers().default_tool(),
    row::<cooperate::Sync>().open_to_servers(),
];
