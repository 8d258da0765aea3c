//! A device reads and writes this machine's files through the caller, and only those that the command names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::browser::{Kind, discover};
use crate::caller::{Caller, FileReply, FileRequest, ToCaller};
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::remote::wire::sanitize;
use crate::session::policy::{check_upload, is_hidden};
use crate::verbs::Request;
use crate::verbs::remote::NamedFiles;

/// How a file's name starts when the caller gave none.
const DEFAULT_NAME: &str = "tabvalet-";

pub struct Allowance {
    caller: Caller,
    named: NamedFiles,
    /// What was read to learn a batch's steps. Standard input cannot be read twice.
    already_read: HashMap<PathBuf, FileReply>,
    /// One for each step of the command, and one for each path that it names.
    files_left: usize,
    written: Vec<PathBuf>,
    protected: Vec<PathBuf>,
}

impl Allowance {
    pub async fn of(command: &Request, caller: &Caller, browser: Kind, home: &Home) -> Result<Allowance> {
        let (reader, mut requests) = Caller::new(caller.environment.clone());
        let mut already_read = HashMap::new();
        let read_and_keep = async {
            while let Some(ToCaller::File(FileRequest::Read { path }, asker)) = requests.recv().await {
                let reply = caller.ask(FileRequest::Read { path: path.clone() }).await.unwrap_or_else(FileReply::from);
                already_read.insert(path, reply.clone());
                let _ = asker.send(reply);
            }
        };
        let named = tokio::join!(NamedFiles::of(command, reader, browser), read_and_keep).0?;
        let (files_left, protected) = (named.commands + named.destinations.len(), vec![home.path().to_owned()]);
        Ok(Allowance { caller: caller.clone(), named, already_read, files_left, written: Vec::new(), protected })
    }

    pub async fn serve(&mut self, request: FileRequest) -> FileReply {
        if let FileRequest::Read { path } = &request
            && let Some(reply) = self.already_read.get(path)
        {
            return reply.clone();
        }
        let committed = if let FileRequest::Commit { path, .. } = &request { Some(path.clone()) } else { None };
        let reply = async { self.caller.clone().ask(self.permit(request)?).await }.await;
        reply.inspect(|_| self.written.extend(committed)).unwrap_or_else(FileReply::from)
    }

    pub fn has_written(&self, path: &Path) -> bool {
        self.written.iter().any(|written| written == path)
    }

    fn permit(&mut self, request: FileRequest) -> Result<FileRequest> {
        match &request {
            FileRequest::Read { path } => self.check_among(&self.named.sources, path)?,
            FileRequest::Open { path } => {
                self.check_among(&self.named.uploads, path)?;
                let ours = &self.caller.environment;
                let profiles = discover().into_iter().map(|profile| profile.folder);
                let protected = Vec::from_iter(profiles.chain(self.protected.clone()));
                let allowed = [ours.working_folder.clone(), ours.temporary_folder.clone()];
                // The device asks the person about a hidden file, but sees only the name that the command gives.
                if is_hidden(&check_upload(path, &allowed, &protected)?, &allowed) && !is_hidden(path, &allowed) {
                    return Err(Code::PathNotAllowed.because(format!("{} is a link to a hidden file", path.display())));
                }
            }
            FileRequest::IsFolder { path } => drop(self.destination(path).ok_or_else(|| not_named(path))?),
            FileRequest::Create { path, overwrite, .. } => {
                let may_overwrite =
                    self.place_for(path).filter(|_| self.files_left > 0).ok_or_else(|| not_named(path))?;
                self.files_left -= 1;
                let (overwrite, named_by_page) = (*overwrite && may_overwrite, self.destination(path).is_none());
                return Ok(FileRequest::Create { path: path.clone(), overwrite, named_by_page });
            }
            // The caller refuses these for a file that was not opened or created first.
            FileRequest::Next { .. } | FileRequest::Close { .. } => {}
            FileRequest::Append { .. } | FileRequest::Commit { .. } => {}
        }
        Ok(request)
    }

    fn check_among(&self, named: &[PathBuf], path: &Path) -> Result<()> {
        let is_it = |named: &PathBuf| self.caller.absolute(named) == path || (named == path && path == Path::new("-"));
        if named.iter().any(is_it) { Ok(()) } else { Err(not_named(path)) }
    }

    /// Whether a file there may be replaced, if it was named.
    fn destination(&self, path: &Path) -> Option<bool> {
        let named = self.named.destinations.iter().filter(|(named, _)| self.caller.absolute(named) == path);
        named.map(|&(_, overwrite)| overwrite).max()
    }

    /// The same, also for a file that the device names: in a named folder, or else among the temporary files.
    fn place_for(&self, path: &Path) -> Option<bool> {
        self.destination(path).or_else(|| {
            let (folder, name) = (path.parent()?, path.file_name()?.to_str().filter(|name| !name.starts_with('.'))?);
            let is_default = folder == self.caller.environment.temporary_folder && name.starts_with(DEFAULT_NAME);
            let in_folder = self.destination(folder).filter(|_| self.named.takes_folders);
            in_folder.or(is_default.then_some(false))
        })
    }
}

fn not_named(path: &Path) -> Error {
    let path = sanitize(&path.to_string_lossy());
    Code::PathNotAllowed.because(format!("the device asked for {path}, which the command does not name"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::caller::Environment;

    /// Whether the request passes, and if it creates a file, whether it may replace one.
    async fn check(line: &str, request: FileRequest) -> Option<bool> {
        let folders = Environment { working_folder: "/w".into(), temporary_folder: "/t".into(), ..Default::default() };
        let mut allowance =
            Allowance::of(&Request::of_line(line), &Caller::new(folders).0, Kind::Chrome, &Home::at("/h"))
                .await
                .unwrap();
        allowance.permit(request).ok().map(|request| matches!(request, FileRequest::Create { overwrite: true, .. }))
    }

    #[tokio::test]
    async fn a_device_writes_only_where_the_command_says() {
        for (line, path, passed) in [
            ("screenshot --out a.png", "/w/a.png", Some(false)),
            ("screenshot --out a.png --overwrite", "/w/a.png", Some(true)),
            ("screenshot --out a.png", "/w/b.png", None),
            ("screenshot --out .", "/w/b.png", None),
            ("screenshot", "/t/tabvalet-1.png", Some(false)),
            ("screenshot", "/t/other", None),
            ("download a", "/w/report.pdf", Some(false)),
            ("download a --out d --overwrite", "/w/d/report.pdf", Some(true)),
            ("download a", "/w/.profile", None),
            ("download a", "/w/../report.pdf", None),
            ("download a", "/w/d/report.pdf", None),
            ("upload a --file a.txt", "/w/a.txt", None),
        ] {
            let create = FileRequest::Create { path: path.into(), overwrite: true, named_by_page: false };
            assert_eq!(check(line, create).await, passed, "{line}: {path}");
        }
    }

    #[tokio::test]
    async fn a_device_reads_only_what_the_command_says() {
        for (line, path, passes) in [
            ("evaluate --file a.js", "/w/a.js", true),
            ("evaluate --file a.js", "/w/b.js", false),
            ("evaluate --file a.js", "-", false),
            ("fill a --value-file -", "-", true),
            ("fill a --value a.js", "/w/a.js", false),
            ("upload a --file a.txt", "/w/a.txt", false),
            ("screenshot --out a.png", "/w/a.png", false),
        ] {
            assert_eq!(check(line, FileRequest::Read { path: path.into() }).await.is_some(), passes, "{line}: {path}");
        }
    }
}
