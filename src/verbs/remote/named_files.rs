//! The files that a command names.

use std::path::PathBuf;

use clap::{Command, FromArgMatches};

use crate::browser::Kind;
use crate::caller::Caller;
use crate::error::{Code, Context, Result};
use crate::verbs::flows::Batch;
use crate::verbs::flows::format::Playback;
use crate::verbs::{Invocation, Verb};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct NamedFiles {
    pub sources: Vec<PathBuf>,
    /// Sources that are open only to the rules for uploads.
    pub uploads: Vec<PathBuf>,
    /// Files, or folders to put one in; each with whether a file that is there may be replaced.
    pub destinations: Vec<(PathBuf, bool)>,
    pub takes_folders: bool,
    /// The command itself, and its steps.
    pub commands: usize,
}

impl NamedFiles {
    /// A batch names what its steps name, so they are read from the caller here.
    pub async fn of(invocation: &Invocation, caller: Caller, browser: Kind) -> Result<NamedFiles> {
        let mut named = NamedFiles::default();
        named.add(invocation, false);
        if invocation.row.name == Batch::NAME {
            let batch = Batch::from_arg_matches(&invocation.matches).or_code(Code::InvalidArgument, Batch::NAME)?;
            let flow = batch.read(&caller).await?;
            let playback = Playback::new(&flow, &browser.to_string());
            flow.steps
                .iter()
                .flat_map(|step| playback.command(step))
                .for_each(|step| named.add(&step.invocation, invocation.options.overwrite));
        }
        Ok(named)
    }

    /// A verb reads the paths of `--file` and of flags that end so, and writes all others.
    fn add(&mut self, invocation: &Invocation, batch_overwrites: bool) {
        self.commands += 1;
        let overwrite = batch_overwrites || invocation.options.overwrite;
        self.takes_folders |= invocation.row.name == "download";
        for argument in (invocation.row.arguments)(Command::new(invocation.row.name)).get_arguments() {
            let paths = invocation.matches.try_get_many::<PathBuf>(argument.get_id().as_str());
            let paths = paths.ok().flatten().into_iter().flatten().cloned();
            match argument.get_long().is_some_and(|flag| flag.ends_with("file")) {
                true if invocation.row.name == "upload" => self.uploads.extend(paths),
                true => self.sources.extend(paths),
                false => self.destinations.extend(paths.map(|path| (path, overwrite))),
            }
        }
    }
}
