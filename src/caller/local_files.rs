//! The caller's end of the file requests.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::transfer::damaged;
use super::{CHUNK_BYTES, FileReply, FileRequest, Written};
use crate::error::{Code, Error, Result};
use crate::home::Home;

const MAX_READ_BYTES: u64 = 4 << 20;

/// Dropping it removes the files that were never committed.
#[derive(Default)]
pub struct LocalFiles {
    unfinished: HashMap<PathBuf, Unfinished>,
    being_read: HashMap<PathBuf, (File, Sha256)>,
    written: Written,
}

struct Unfinished {
    file: NamedTempFile,
    replaces: Replaces,
    checksum: Sha256,
}

#[derive(Clone, Copy)]
enum Replaces {
    Nothing,
    /// A file that tabvalet wrote, and that is unchanged since.
    Own,
    Anything,
}

impl LocalFiles {
    pub fn of_this_process() -> LocalFiles {
        LocalFiles { written: Home::from_env().map(Written::in_home).unwrap_or_default(), ..LocalFiles::default() }
    }

    fn may_replace(&self, path: &Path, replaces: Replaces) -> bool {
        match replaces {
            Replaces::Nothing => false,
            Replaces::Own => self.written.is_unchanged(path),
            Replaces::Anything => true,
        }
    }

    pub fn serve(&mut self, request: FileRequest) -> FileReply {
        self.try_serve(request).unwrap_or_else(FileReply::from)
    }

    fn try_serve(&mut self, request: FileRequest) -> Result<FileReply> {
        let not_open = |path: &Path| Code::Internal.because(format!("{} is not open", path.display()));
        match request {
            FileRequest::IsFolder { path } => return Ok(FileReply::IsFolder(path.is_dir())),
            FileRequest::Read { path } => {
                return Ok(FileReply::Contents { base64: BASE64_STANDARD.encode(read(&path)?) });
            }
            FileRequest::Create { path, overwrite, named_by_page } => {
                let replaces = match (overwrite, named_by_page) {
                    (true, _) => Replaces::Anything,
                    (false, true) => Replaces::Nothing,
                    (false, false) => Replaces::Own,
                };
                let file =
                    create_beside(&path, self.may_replace(&path, replaces)).map_err(|error| explain(&path, error))?;
                self.unfinished.insert(path, Unfinished { file, replaces, checksum: Sha256::new() });
            }
            FileRequest::Append { path, base64 } => {
                let unfinished = self.unfinished.get_mut(&path).ok_or_else(|| not_open(&path))?;
                let bytes = BASE64_STANDARD.decode(base64).map_err(|_| damaged(&path))?;
                unfinished.checksum.update(&bytes);
                unfinished.file.write_all(&bytes).map_err(|error| explain(&path, error))?;
            }
            FileRequest::Commit { path, sha256 } => {
                let Unfinished { file, replaces, checksum } =
                    self.unfinished.remove(&path).ok_or_else(|| not_open(&path))?;
                verify(&path, checksum, &sha256)?;
                // Asked again, since the file may have been changed while the command ran.
                let placed =
                    if self.may_replace(&path, replaces) { file.persist(&path) } else { file.persist_noclobber(&path) };
                placed.map_err(|failure| explain(&path, failure.error))?;
                self.written.note(&path, sha256);
            }
            FileRequest::Open { path } => {
                let (file, size) = open_regular(&path).map_err(|error| explain(&path, error))?;
                self.being_read.insert(path, (file, Sha256::new()));
                return Ok(FileReply::Opened { size });
            }
            FileRequest::Next { path } => {
                let (file, checksum) = self.being_read.get_mut(&path).ok_or_else(|| not_open(&path))?;
                let mut chunk = Vec::with_capacity(CHUNK_BYTES);
                file.take(CHUNK_BYTES as u64).read_to_end(&mut chunk).map_err(|error| explain(&path, error))?;
                checksum.update(&chunk);
                return Ok(FileReply::Contents { base64: BASE64_STANDARD.encode(chunk) });
            }
            FileRequest::Close { path, sha256 } => {
                let (_, checksum) = self.being_read.remove(&path).ok_or_else(|| not_open(&path))?;
                verify(&path, checksum, &sha256)?;
            }
        }
        Ok(FileReply::Done)
    }
}

fn verify(path: &Path, here: Sha256, there: &str) -> Result<()> {
    if hex::encode(here.finalize()) == there { Ok(()) } else { Err(damaged(path)) }
}

fn open_regular(path: &Path) -> io::Result<(File, u64)> {
    match path.metadata()? {
        found if found.is_file() => Ok((File::open(path)?, found.len())),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}

fn create_beside(path: &Path, overwrite: bool) -> io::Result<NamedTempFile> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    if !overwrite && path.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    tempfile::Builder::new().prefix(".tabvalet-").tempfile_in(folder)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read_from = |source: &mut dyn Read| source.take(MAX_READ_BYTES + 1).read_to_end(&mut bytes);
    let length = match path.to_str() {
        Some("-") => read_from(&mut io::stdin()),
        _ => File::open(path).and_then(|mut file| read_from(&mut file)),
    };
    if length.map_err(|error| explain(path, error))? as u64 > MAX_READ_BYTES {
        return Err(Code::LimitExceeded.because(format!(
            "{} is larger than {} MiB",
            path.display(),
            MAX_READ_BYTES >> 20
        )));
    }
    Ok(bytes)
}

fn explain(path: &Path, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::AlreadyExists => Code::FileExists.because(format!("{} exists", path.display())),
        io::ErrorKind::NotFound => Code::FileNotFound.because(format!("{} does not exist", path.display())),
        _ => Code::FileError.because(format!("cannot use {}: {error}", path.display())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::util::sha256_hex;

    /// Writes "new", and calls `meanwhile` before the file is put in place.
    fn write(files: &mut LocalFiles, path: &Path, named_by_page: bool, meanwhile: impl FnOnce()) -> Result<(), Code> {
        let mut serve = |request| files.try_serve(request).map(drop).map_err(|error| error.code);
        serve(FileRequest::Create { path: path.into(), overwrite: false, named_by_page })?;
        serve(FileRequest::Append { path: path.into(), base64: BASE64_STANDARD.encode("new") })?;
        meanwhile();
        serve(FileRequest::Commit { path: path.into(), sha256: sha256_hex("new") })
    }

    #[test]
    fn only_an_unchanged_file_of_its_own_gives_way() {
        let folder = tempfile::tempdir().unwrap();
        let [own, copy, home] = ["own", "copy", "home"].map(|name| folder.path().join(name));
        std::fs::create_dir(&home).unwrap();
        let files = &mut LocalFiles { written: Written::in_home(Home::at(&home)), ..LocalFiles::default() };
        assert_eq!([(); 2].map(|()| write(files, &own, false, || {})), [Ok(()); 2]);
        assert_eq!(write(files, &own, true, || {}), Err(Code::FileExists));

        std::fs::copy(&own, &copy).unwrap();
        assert_eq!(write(files, &copy, false, || {}), Err(Code::FileExists));

        assert_eq!(write(files, &own, false, || std::fs::write(&own, "old").unwrap()), Err(Code::FileExists));
        assert_eq!(write(files, &own, false, || {}), Err(Code::FileExists));
        assert_eq!(std::fs::read(&own).unwrap(), b"old");

        std::fs::remove_file(&own).unwrap();
        files.written.prune();
        assert_eq!(home.join("written").read_dir().unwrap().count(), 0);
    }
}
