//! Files on their way to and from the caller: in chunks, a few at a time, with progress and a checksum.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::stream::{FuturesOrdered, StreamExt};
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{CHUNK_BYTES, Caller, FileReply, FileRequest, Progress, file_name};
use crate::error::{Code, Context, Error, Result};
use crate::util::Locked;

/// How many chunks may be under way, so that a distant caller's round trips overlap.
const WINDOW: usize = 4;
const MAX_COPIED_BYTES: u64 = 4 << 30;
const MAX_COPIES: usize = 1000;

/// A file on its way to the caller. Nothing appears at its path until `commit`.
pub struct Destination {
    caller: Caller,
    path: PathBuf,
    sent: Mutex<Sha256>,
}

impl Destination {
    pub(super) fn new(caller: Caller, path: PathBuf) -> Destination {
        Destination { caller, path, sent: Mutex::default() }
    }

    pub async fn append(&self, bytes: &[u8]) -> Result<()> {
        self.append_from(bytes, bytes.len() as u64).await
    }

    /// Appends a file of the daemon's machine, in bounded memory.
    pub async fn append_file(&self, source: &Path) -> Result<()> {
        let unreadable = "cannot read the file to send";
        let file = tokio::fs::File::open(source).await.or_code(Code::FileError, unreadable)?;
        let size = file.metadata().await.or_code(Code::FileError, unreadable)?.len();
        self.append_from(file, size).await
    }

    async fn append_from(&self, mut source: impl AsyncReadExt + Unpin, size: u64) -> Result<()> {
        let mut under_way = FuturesOrdered::new();
        let mut chunk = vec![0; CHUNK_BYTES];
        for start in (0..size).step_by(CHUNK_BYTES) {
            let chunk = &mut chunk[..(size - start).min(CHUNK_BYTES as u64) as usize];
            source.read_exact(chunk).await.or_code(Code::FileError, "cannot read the file to send")?;
            self.sent.locked().update(&*chunk);
            let append = FileRequest::Append { path: self.path.clone(), base64: BASE64_STANDARD.encode(chunk) };
            under_way.push_back(self.caller.ask(append));
            if under_way.len() == WINDOW {
                under_way.next().await.transpose()?;
            }
            self.caller.moved("Saving", &self.path, start, size);
        }
        while under_way.next().await.transpose()?.is_some() {}
        Ok(())
    }

    /// Puts the file in place if it arrived whole, and returns its absolute path.
    pub async fn commit(self) -> Result<PathBuf> {
        let sha256 = hex::encode(self.sent.locked().clone().finalize());
        self.caller.ask(FileRequest::Commit { path: self.path.clone(), sha256 }).await?;
        Ok(self.path)
    }

    /// Writes the whole file.
    pub async fn save(self, bytes: &[u8]) -> Result<PathBuf> {
        self.append(bytes).await?;
        self.commit().await
    }
}

/// Copies on this machine of a distant caller's files. A page reads an upload late, so they last until this is dropped.
#[derive(Default)]
pub struct Copies(Mutex<Vec<(TempDir, u64)>>);

impl Copies {
    /// The folder in tabvalet's home that holds them all.
    pub const FOLDER: &str = "uploads";

    /// Fetches the caller's file to a new place under `folder`. The caller's path decides only the copy's name.
    pub async fn fetch(&self, caller: &Caller, named: &Path, folder: &Path) -> Result<PathBuf> {
        let path = caller.absolute(named);
        let FileReply::Opened { size } = caller.ask(FileRequest::Open { path: path.clone() }).await? else {
            return Err(damaged(&path));
        };
        let copy = self.make_room(size, folder)?.join(file_name::of_copy(&path));
        let received = receive(caller, &path, size, &copy).await;
        if received.is_err() {
            self.0.locked().retain(|(folder, _)| !copy.starts_with(folder));
        }
        received.map(|()| copy)
    }

    fn make_room(&self, size: u64, folder: &Path) -> Result<PathBuf> {
        let mut copies = self.0.locked();
        let room = MAX_COPIED_BYTES - copies.iter().map(|(_, size)| size).sum::<u64>();
        if size > room || copies.len() >= MAX_COPIES {
            let limit = format!("{MAX_COPIES} files and {} GiB", MAX_COPIED_BYTES >> 30);
            return Err(Code::LimitExceeded.because(format!("a remote session uploads at most {limit}")));
        }
        let own = tempfile::tempdir_in(folder).map_err(cannot_keep)?;
        let path = own.path().to_owned();
        copies.push((own, size));
        Ok(path)
    }
}

async fn receive(caller: &Caller, path: &Path, size: u64, copy: &Path) -> Result<()> {
    let mut file = tokio::fs::File::create_new(copy).await.map_err(cannot_keep)?;
    let (mut received, mut checksum) = (0, Sha256::new());
    let requests = (0..size).step_by(CHUNK_BYTES).map(|_| FileRequest::Next { path: path.to_owned() });
    let mut replies = futures_util::stream::iter(requests).map(|next| caller.ask(next)).buffered(WINDOW).boxed();
    while let Some(reply) = replies.next().await {
        let FileReply::Contents { base64 } = reply? else { return Err(damaged(path)) };
        let chunk = BASE64_STANDARD.decode(base64).map_err(|_| damaged(path))?;
        received += chunk.len() as u64;
        if received > size {
            return Err(damaged(path));
        }
        checksum.update(&chunk);
        file.write_all(&chunk).await.map_err(cannot_keep)?;
        caller.moved("Sending", path, received, size);
    }
    file.flush().await.map_err(cannot_keep)?;
    let sha256 = hex::encode(checksum.finalize());
    caller.ask(FileRequest::Close { path: path.to_owned(), sha256 }).await.map(drop)
}

pub(super) fn damaged(path: &Path) -> Error {
    Code::FileError
        .because(format!("{} did not arrive as it was sent", path.display()))
        .with_hint("Nothing of it was kept. Check that nothing is writing to it, then try again.")
}

fn cannot_keep(error: std::io::Error) -> Error {
    Code::FileError.because(format!("the browser's machine cannot keep a copy of the file: {}", error.kind()))
}

impl Caller {
    fn moved(&self, verb: &str, path: &Path, done: u64, total: u64) {
        if !self.principal.is_local() {
            *self.last_chunk.locked() = Some(tokio::time::Instant::now());
        }
        if total > (WINDOW * CHUNK_BYTES) as u64 {
            self.tell(Progress::Step { what: format!("{verb} {}", file_name::of_copy(path)), done, total });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::caller::{Environment, LocalFiles, ToCaller};

    /// A caller whose chunks pass through `on_the_way`.
    fn caller(on_the_way: fn(&mut String)) -> Caller {
        let (caller, mut requests) = Caller::new(Environment::default());
        tokio::spawn(async move {
            let mut files = LocalFiles::default();
            while let Some(request) = requests.recv().await {
                let ToCaller::File(mut request, asker) = request else { continue };
                if let FileRequest::Append { base64, .. } = &mut request {
                    on_the_way(base64);
                }
                let mut reply = files.serve(request);
                if let FileReply::Contents { base64 } = &mut reply {
                    on_the_way(base64);
                }
                let _ = asker.send(reply);
            }
        });
        caller
    }

    #[tokio::test]
    async fn a_file_of_any_length_goes_and_comes_back() {
        let (folder, caller, copies) = (tempfile::tempdir().unwrap(), caller(|_| {}), Copies::default());
        for size in [0, 1, CHUNK_BYTES, (WINDOW + 1) * CHUNK_BYTES + 1] {
            let bytes = Vec::from_iter((0..size).map(|index| (index % 251) as u8));
            let destination =
                caller.clone().overwriting_if(true).destination(&folder.path().join("a.bin")).await.unwrap();
            let copy = copies.fetch(&caller, &destination.save(&bytes).await.unwrap(), folder.path()).await.unwrap();
            assert!(copy.ends_with("a.bin") && std::fs::read(copy).unwrap() == bytes, "{size}");
        }
        drop(copies);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[tokio::test]
    async fn a_file_that_changes_on_the_way_is_not_kept() {
        let (folder, caller) = (tempfile::tempdir().unwrap(), caller(|chunk| chunk.replace_range(..1, "B")));
        let path = folder.path().join("a.txt");
        let saved = caller.destination(&path).await.unwrap().save(b"text").await;
        assert_eq!((saved.unwrap_err().code, path.exists()), (Code::FileError, false));

        std::fs::write(&path, "text").unwrap();
        let copies = Copies::default();
        assert_eq!(copies.fetch(&caller, &path, folder.path()).await.unwrap_err().code, Code::FileError);
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
