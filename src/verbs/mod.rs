//! Each verb's arguments, effect class, behaviour and rendering, and the one table of them.
//!
//! The command line, its help and the other front ends are derived from the table. It knows nothing of transport.

pub mod act;
mod audit;
mod clipboard;
pub mod flows;
mod invocation;
mod meanwhile;
mod navigation;
mod operations;
mod outcome;
pub mod people;
pub mod remote;
mod runner;
mod scope;
pub mod see;
mod sessions;
mod status;
mod tabs;

use std::time::Duration;

use clap::{ArgMatches, Command};
use futures_util::future::BoxFuture;

pub use invocation::{Invocation, Options, command, duration_in, parse_duration, refusal};
pub use outcome::{Outcome, Output};
pub use runner::{Finished, Runner};
pub use scope::{Reach, Request, Scope};
pub use status::{Exited, StopDaemon};

use crate::error::{Code, Context, Result};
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
        flows::VERBS,
        operations::VERBS,
        people::VERBS,
        audit::VERBS,
        remote::VERBS,
        status::VERBS,
    ]
    .into_iter()
    .flatten()
}

/// The first words of the verbs that have two.
const GROUPS: &[(&str, &str)] = &[
    ("session", "Start, list and stop sessions"),
    ("tab", "List, open, choose, close, borrow and return tabs"),
    ("site", "Borrow, list and return the person's sign-ins"),
    ("window", "Change the Agent Window"),
    ("clipboard", "Read and write the session's own clipboard"),
    ("dialog", "Answer the page's dialog"),
    ("cooperate", "Take up the work again after the person has used the tab"),
    ("record", "Turn what the person does in the Agent Window into a flow"),
    ("audit", "Read and delete the record of what agents did"),
    ("gateway", "Let browsers on other machines connect to this one"),
    ("daemon", "Start or stop the background process"),
];

/// A verb is its arguments, whose doc comment is its help, and this.
pub trait Verb: clap::Args + Send + 'static {
    /// As typed, such as `tab create`.
    const NAME: &str;
    /// A command line for `--help`, without `tabvalet` and `--session`.
    const EXAMPLE: &str;
    const CLASS: Class;
    /// The default of `--timeout`.
    const TIMEOUT: Duration = Duration::from_secs(30);
    /// Whether it may wait for the person, and so answers `pending` after a minute while it goes on waiting.
    const AWAITS_PERSON: bool = false;
    /// Whether it waits for the session's earlier commands and holds back later ones.
    const QUEUED: bool = true;

    /// All that it can reach: `Request`, `Turn`, `Tab` or `InputTab`.
    type On: Scope;
    /// Its fields are the JSON reply, and its `Display` the plain one.
    type Output: Output;

    fn run(self, on: Self::On) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// A verb with its types erased.
pub struct Row {
    pub name: &'static str,
    pub example: &'static str,
    pub class: Class,
    pub reach: Reach,
    pub timeout: Duration,
    pub awaits_person: bool,
    pub queued: bool,
    pub arguments: fn(Command) -> Command,
    run: fn(ArgMatches, Request) -> BoxFuture<'static, Result<Outcome>>,
}

pub const fn row<V: Verb>() -> Row {
    Row {
        name: V::NAME,
        example: V::EXAMPLE,
        class: V::CLASS,
        reach: V::On::REACH,
        timeout: V::TIMEOUT,
        awaits_person: V::AWAITS_PERSON,
        queued: V::QUEUED,
        arguments: V::augment_args,
        run: |matches, request| {
            Box::pin(async move {
                let verb = V::from_arg_matches(&matches).or_code(Code::InvalidArgument, V::NAME)?;
                let relied_on = request.options.observation.clone();
                let on = V::On::enter(request).await?;
                let tab = on.as_tab().cloned();
                people::share(tab, relied_on, async { verb.run(on).await?.render() }).await
            })
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_line_is_consistent() {
        command(None).debug_assert();
    }

    #[test]
    fn each_example_is_a_command_of_its_verb() {
        for row in table() {
            let words = shlex::split(row.example).unwrap();
            let parsed = Invocation::parse(&words).unwrap_or_else(|error| panic!("{}: {error}", row.example));
            assert_eq!(parsed.row.name, row.name);
        }
    }

    #[test]
    fn a_verb_that_can_send_input_is_an_action() {
        for row in table().filter(|row| row.reach == Reach::InputTab) {
            assert!(row.class.is_action(), "{}", row.name);
        }
    }
}
