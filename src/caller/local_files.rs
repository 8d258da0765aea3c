//! The caller's end of the file requests.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tempfile::NamedTempFile;

use super::{FileReply, FileRequest};
use crate::error::{Code, Error, Result};

const MAX_READ_BYTES: u64 = 4 << 20;

/// Dropping it removes the files that were never committed.
#[derive(Default)]
pub struct LocalFiles {
    unfinished: HashMap<PathBuf, Unfinished>,
}

struct Unfinished {
    file: NamedTempFile,
    overwrite: bool,
}

impl LocalFiles {
    pub fn serve(&mut self, request: FileRequest) -> FileReply {
        self.try_serve(request)
            .unwrap_or_else(|error| FileReply::Failed { code: error.code.name().to_owned(), message: error.message })
    }

    fn try_serve(&mut self, request: FileRequest) -> Result<FileReply> {
        let never_created = |path: &Path| Code::Internal.because(format!("{} was not created", path.display()));
        match request {
            FileRequest::IsFolder { path } => return Ok(FileReply::IsFolder(path.is_dir())),
            FileRequest::Read { path } => {
                return Ok(FileReply::Contents { base64: BASE64_STANDARD.encode(read(&path)?) });
            }
            FileRequest::Create { path, overwrite } => {
                let file = create_beside(&path, overwrite).map_err(|error| explain(&path, error))?;
                self.unfinished.insert(path, Unfinished { file, overwrite });
            }
            FileRequest::Append { path, base64 } => {
                let unfinished = self.unfinished.get_mut(&path).ok_or_else(|| never_created(&path))?;
                let bytes = BASE64_STANDARD.decode(base64).map_err(io::Error::other);
                bytes.and_then(|bytes| unfinished.file.write_all(&bytes)).map_err(|error| explain(&path, error))?;
            }
            FileRequest::Commit { path } => {
                let Unfinished { file, overwrite } =
                    self.unfinished.remove(&path).ok_or_else(|| never_created(&path))?;
                let placed = if overwrite { file.persist(&path) } else { file.persist_noclobber(&path) };
                placed.map_err(|failure| explain(&path, failure.error))?;
            }
        }
        Ok(FileReply::Done)
    }
}

fn create_beside(path: &Path, overwrite: bool) -> io::Result<NamedTempFile> {
    match path.metadata() {
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(_) if !overwrite => return Err(io::ErrorKind::AlreadyExists.into()),
        _ => {}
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
        _ => std::fs::File::open(path).and_then(|mut file| read_from(&mut file)),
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
