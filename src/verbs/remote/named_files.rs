//! The files that a command names, with those of its steps.

use std::path::PathBuf;

use crate::browser::Kind;
use crate::caller::Caller;
use crate::error::Result;
use crate::verbs::flows::Batch;
use crate::verbs::flows::format::Playback;
use crate::verbs::{NamedFile, Request};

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
    pub async fn of(request: &Request, caller: Caller, browser: Kind) -> Result<NamedFiles> {
        let mut named = NamedFiles::default();
        named.add(request, false);
        if let Some(batch) = request.verb::<Batch>() {
            let flow = batch.read(&caller).await?;
            let playback = Playback::new(&flow, &browser.to_string());
            let steps = flow.steps.iter().flat_map(|step| playback.request(step));
            steps.for_each(|step| named.add(&step, request.options.overwrite));
        }
        Ok(named)
    }

    fn add(&mut self, request: &Request, batch_overwrites: bool) {
        self.commands += 1;
        let overwrite = batch_overwrites || request.options.overwrite;
        for file in request.files() {
            self.takes_folders |= matches!(file, NamedFile::WrittenInto(_));
            match file {
                NamedFile::Read(path) => self.sources.push(path),
                NamedFile::Uploaded(path) => self.uploads.push(path),
                NamedFile::Written(path) | NamedFile::WrittenInto(path) => self.destinations.push((path, overwrite)),
            }
        }
    }
}
