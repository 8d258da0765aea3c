//! Each verb's arguments, effect class, behaviour and output, and the one table of them.
//!
//! The command line, its help and the other front ends are derived from the table. It knows nothing of transport.

pub mod act;
mod arguments;
mod audit;
mod clipboard;
pub mod flows;
mod grammar;
mod hang;
mod navigation;
mod news;
pub mod operations;
mod options;
mod outcome;
pub mod people;
pub mod remote;
mod request;
mod route;
mod row;
mod runner;
pub mod schema;
mod scope;
pub mod see;
pub mod sessions;
pub mod status;
pub mod tabs;
#[cfg(test)]
mod tests;
pub mod video;
pub mod watch;

pub use grammar::{command, refusal};
pub use news::News;
pub use options::{OpId, Options};
pub use outcome::{Failure, Outcome, Output};
pub use remote::Addressee;
pub use request::{Encoded, Request};
pub use row::{Arguments, NamedFile, Offered, Row, Verb, row};
pub use runner::{Finished, Runner};
pub use scope::{Daemon, Reach, Scope};
pub use status::{Exited, StopDaemon};

pub use crate::session::Class;

/// Every verb, in the order of `--help`.
pub fn table() -> impl Iterator<Item = &'static Row> {
    [
        sessions::VERBS,
        tabs::VERBS,
        navigation::VERBS,
        see::VERBS,
        act::VERBS,
        clipboard::VERBS,
        route::VERBS,
        flows::VERBS,
        operations::VERBS,
        people::VERBS,
        watch::VERBS,
        video::VERBS,
        audit::VERBS,
        remote::VERBS,
        status::VERBS,
    ]
    .into_iter()
    .flatten()
}

/// Every verb that a daemon runs: the table's, and those that only tabvalet's own front ends send.
pub fn all_rows() -> impl Iterator<Item = &'static Row> {
    table().chain(watch::UNLISTED)
}

/// The first words of the verbs that have two.
const GROUPS: &[(&str, &str)] = &[
    ("session", "Start, list and stop sessions"),
    ("tab", "List, open, choose, close, borrow and return tabs"),
    ("site", "Borrow, list and return the person's sign-ins"),
    ("window", "Change the Agent Window"),
    ("clipboard", "Read and write the session's own clipboard"),
    ("mouse", "Move, press and release the mouse in single steps; `click` and `drag` do most jobs"),
    ("key", "Keep keys down, and release them"),
    ("dialog", "Answer the page's dialog"),
    ("tools", "List and run the tools that the page offers to agents (WebMCP)"),
    ("video", "Record a video of the session"),
    ("cooperate", "Take up the work again after the person has used the tab"),
    ("record", "Turn what the person does in the Agent Window into a flow"),
    ("audit", "Read and delete the record of what agents did"),
    ("gateway", "Let browsers on other machines connect to this one"),
    ("daemon", "Start or stop the background process"),
];
