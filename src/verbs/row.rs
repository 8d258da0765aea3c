//! What a verb is, and its row in the table.

use std::any::Any;
use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgMatches, Command};
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::schema::{self, ObjectSchema};
use super::{Addressee, Class, Daemon, Outcome, Output, Reach, Scope, all_rows, news};
use crate::error::{Code, Context, Result};

/// A struct of arguments, whose doc comments are their help, on the command line and in JSON alike.
pub trait Arguments: clap::Args + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {}

impl<T: clap::Args + Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static> Arguments for T {}

pub trait Verb: Arguments {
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
    /// Whether one of its flags makes it send input, although its class is `Read`.
    const MAY_SEND_INPUT: bool = false;

    /// All that it can reach: `Daemon`, `Turn`, `Tab` or `InputTab`.
    type On: Scope;
    /// Its fields are the JSON reply, and its `Display` the plain one.
    type Output: Output;

    fn run(self, on: Self::On) -> impl Future<Output = Result<Self::Output>> + Send;

    /// Refuses arguments that do not go together. Clap's own relations would hold on the command line alone.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The caller's files that its arguments name. Another machine is given no others.
    fn files(&self) -> Vec<NamedFile> {
        Vec::new()
    }

    /// Which machine it is meant for, given the session that the caller named.
    fn addressee(&self, session: Option<String>) -> Addressee {
        session.filter(|_| Self::On::REACH != Reach::Daemon).map_or(Addressee::ThisMachine, Addressee::Session)
    }

    /// A flag that was given and that a paired server may not use.
    fn local_only_flag(&self) -> Option<&'static str> {
        None
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NamedFile {
    Read(PathBuf),
    /// Read too, but only under the rules for uploads.
    Uploaded(PathBuf),
    Written(PathBuf),
    /// A file to write, or a folder in which to write one.
    WrittenInto(PathBuf),
}

impl NamedFile {
    pub fn read(path: &Option<PathBuf>) -> Vec<NamedFile> {
        Vec::from_iter(path.clone().map(NamedFile::Read))
    }

    pub fn written(path: &Option<PathBuf>) -> Vec<NamedFile> {
        Vec::from_iter(path.clone().map(NamedFile::Written))
    }
}

/// A verb with its arguments, whatever its type.
pub(super) trait AnyVerb: Any + Send + Sync {
    fn to_json(&self) -> Result<Map<String, Value>>;
    fn check(&self) -> Result<()>;
    fn files(&self) -> Vec<NamedFile>;
    fn addressee(&self, session: Option<String>) -> Addressee;
    fn local_only_flag(&self) -> Option<&'static str>;
    /// Passes the gate, and runs.
    fn execute(self: Box<Self>, daemon: Daemon) -> BoxFuture<'static, Result<Outcome>>;
}

type BoxedVerb = Box<dyn AnyVerb>;

/// Keeps `AnyVerb`'s methods apart from the `Verb`'s of the same names.
pub(super) struct Erased<V>(pub V);

impl<V: Verb> AnyVerb for Erased<V> {
    fn to_json(&self) -> Result<Map<String, Value>> {
        schema::to_json(&self.0)
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn files(&self) -> Vec<NamedFile> {
        self.0.files()
    }

    fn addressee(&self, session: Option<String>) -> Addressee {
        self.0.addressee(session)
    }

    fn local_only_flag(&self) -> Option<&'static str> {
        self.0.local_only_flag()
    }

    fn execute(self: Box<Self>, daemon: Daemon) -> BoxFuture<'static, Result<Outcome>> {
        Box::pin(async move {
            let relied_on = daemon.options.observation.clone();
            let on = V::On::enter(daemon).await?;
            match on.as_tab().cloned() {
                Some(tab) => news::run_and_tell(&tab, relied_on, async { self.0.run(on).await?.into_outcome() }).await,
                None => self.0.run(on).await?.into_outcome(),
            }
        })
    }
}

/// When MCP offers a verb as a tool.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Offered {
    Never,
    /// With `mcp --all`.
    OnRequest,
    /// Every tool's description is paid for in every prompt, so this is for what most tasks need.
    ByDefault,
}

/// What the front ends know of a verb, and where it may be used.
pub struct Row {
    pub name: &'static str,
    pub example: &'static str,
    pub class: Class,
    pub reach: Reach,
    /// Whether it is given a session's id.
    pub takes_session: bool,
    pub timeout: Duration,
    pub awaits_person: bool,
    pub queued: bool,
    pub may_send_input: bool,
    pub offered: Offered,
    pub is_open_to_servers: bool,
    pub may_be_step: bool,
    /// Whether its tool takes `overwrite`.
    pub may_overwrite: bool,
    pub grammar: fn(Command) -> Command,
    pub schema: fn() -> ObjectSchema,
    pub(super) from_matches: fn(&ArgMatches) -> Result<BoxedVerb>,
    pub(super) from_json: fn(Map<String, Value>) -> Result<BoxedVerb>,
}

/// A verb that works in a session is an MCP tool and a step of flows. One that needs none may show or disturb what
/// belongs to other agents, so it is neither unless its row says so. No verb is open to paired servers by default.
pub const fn row<V: Verb>() -> Row {
    let has_session = !matches!(V::On::REACH, Reach::Daemon);
    Row {
        name: V::NAME,
        example: V::EXAMPLE,
        class: V::CLASS,
        reach: V::On::REACH,
        takes_session: has_session,
        timeout: V::TIMEOUT,
        awaits_person: V::AWAITS_PERSON,
        queued: V::QUEUED,
        may_send_input: V::MAY_SEND_INPUT,
        offered: if has_session { Offered::OnRequest } else { Offered::Never },
        is_open_to_servers: false,
        may_be_step: has_session,
        may_overwrite: false,
        grammar: V::augment_args,
        schema: schema::of::<V>,
        from_matches: |matches| {
            Ok(Box::new(Erased(V::from_arg_matches(matches).or_code(Code::InvalidArgument, V::NAME)?)))
        },
        from_json: |fields| Ok(Box::new(Erased(schema::from_json::<V>(fields)?))),
    }
}

impl Row {
    /// For a verb that reaches files only through its `Caller`, and no session but its caller's own.
    pub const fn open_to_servers(self) -> Row {
        Row { is_open_to_servers: true, ..self }
    }

    /// For a verb that is about a session and yet stays outside its gate, as one does that also works after its end.
    pub const fn taking_session(self) -> Row {
        Row { takes_session: true, ..self }
    }

    pub const fn tool(self) -> Row {
        Row { offered: Offered::OnRequest, ..self }
    }

    pub const fn default_tool(self) -> Row {
        Row { offered: Offered::ByDefault, ..self }
    }

    pub const fn overwriting(self) -> Row {
        Row { may_overwrite: true, ..self }
    }

    pub const fn step(self, may_be_step: bool) -> Row {
        Row { may_be_step, ..self }
    }

    pub fn named(name: &str) -> Result<&'static Row> {
        let unknown = || Code::InvalidArgument.because(format!("there is no verb `{name}`"));
        all_rows().find(|row| row.name == name).ok_or_else(unknown)
    }

    pub fn is<V: Verb>(&self) -> bool {
        self.name == V::NAME
    }
}
