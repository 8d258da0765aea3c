//! Whoever sent a command, as the daemon sees them.
//!
//! Files that a caller names are read and written by the caller's own process, with its rights and its view of the
//! disk. The daemon, which may run outside the caller's sandbox, only asks.

mod local_files;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncReadExt;
use tokio::sync::{mpsc, oneshot};

pub use local_files::LocalFiles;

use crate::error::{Code, Context, Result};

const CHUNK_BYTES: usize = 384 << 10;

/// The caller's surroundings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Environment {
    pub working_folder: PathBuf,
    pub temporary_folder: PathBuf,
    /// `TABVALET_SESSION`.
    pub session: Option<String>,
    /// What a launched browser needs to find the caller's screen.
    pub display: BTreeMap<String, String>,
}

const DISPLAY_VARIABLES: &[&str] = &["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"];

impl Environment {
    pub fn of_this_process() -> Environment {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
        let as_text = |path: PathBuf| PathBuf::from(path.to_string_lossy().into_owned());
        Environment {
            working_folder: as_text(std::env::current_dir().unwrap_or_default()),
            temporary_folder: as_text(std::env::temp_dir()),
            session: variable("TABVALET_SESSION"),
            display: DISPLAY_VARIABLES.iter().filter_map(|&name| Some((name.to_owned(), variable(name)?))).collect(),
        }
    }

    /// Only the display's variables, whatever else a request may hold: others could run code in the browser.
    pub fn display_variables(&self) -> BTreeMap<String, String> {
        let mut variables = self.display.clone();
        variables.retain(|name, _| DISPLAY_VARIABLES.contains(&name.as_str()));
        variables
    }
}

/// How far a long command has come.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// Something that the caller or the person should read, such as what to click.
    Notice(String),
    /// Shown as a bar, and only on a terminal.
    Step { what: String, done: u64, total: u64 },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileRequest {
    IsFolder { path: PathBuf },
    Read { path: PathBuf },
    Create { path: PathBuf, overwrite: bool },
    Append { path: PathBuf, base64: String },
    Commit { path: PathBuf },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileReply {
    Done,
    IsFolder(bool),
    Contents { base64: String },
    Failed { code: String, message: String },
}

pub enum ToCaller {
    Progress(Progress),
    File(FileRequest, oneshot::Sender<FileReply>),
}

#[derive(Clone)]
pub struct Caller {
    pub environment: Environment,
    channel: mpsc::UnboundedSender<ToCaller>,
}

/// A file on its way to the caller. Nothing appears at its path until `commit`.
pub struct Destination {
    caller: Caller,
    path: PathBuf,
}

impl Caller {
    pub fn new(environment: Environment) -> (Caller, mpsc::UnboundedReceiver<ToCaller>) {
        let (channel, requests) = mpsc::unbounded_channel();
        (Caller { environment, channel }, requests)
    }

    pub fn tell(&self, progress: Progress) {
        let _ = self.channel.send(ToCaller::Progress(progress));
    }

    /// The path as the caller means it.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.environment.working_folder.join(path).components().collect()
    }

    pub async fn is_folder(&self, path: &Path) -> Result<bool> {
        Ok(matches!(self.ask(FileRequest::IsFolder { path: self.absolute(path) }).await?, FileReply::IsFolder(true)))
    }

    /// A small file's contents; `-` is the caller's standard input.
    pub async fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let path = if path == Path::new("-") { path.to_owned() } else { self.absolute(path) };
        match self.ask(FileRequest::Read { path }).await? {
            FileReply::Contents { base64 } => BASE64_STANDARD.decode(base64).or_code(Code::FileError, "the file"),
            _ => Err(Code::FileError.because("the caller did not send the file")),
        }
    }

    /// Fails at once if the file cannot be written, so ask before acting.
    pub async fn destination(&self, path: &Path, overwrite: bool) -> Result<Destination> {
        let path = self.absolute(path);
        self.ask(FileRequest::Create { path: path.clone(), overwrite }).await?;
        Ok(Destination { caller: self.clone(), path })
    }

    async fn ask(&self, request: FileRequest) -> Result<FileReply> {
        let (sender, reply) = oneshot::channel();
        let _ = self.channel.send(ToCaller::File(request, sender));
        match reply.await.map_err(|_| Code::Cancelled.because("the caller is no longer there"))? {
            FileReply::Failed { code, message } => Err(Code::named(&code).unwrap_or(Code::FileError).because(message)),
            reply => Ok(reply),
        }
    }
}

impl Destination {
    pub async fn append(&self, bytes: &[u8]) -> Result<()> {
        for chunk in bytes.chunks(CHUNK_BYTES) {
            let append = FileRequest::Append { path: self.path.clone(), base64: BASE64_STANDARD.encode(chunk) };
            self.caller.ask(append).await?;
        }
        Ok(())
    }

    /// Appends a file of the daemon's machine, in bounded memory.
    pub async fn append_file(&self, source: &Path) -> Result<()> {
        let mut file = tokio::fs::File::open(source).await.or_code(Code::FileError, source.display())?;
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            match file.read(&mut chunk).await.or_code(Code::FileError, source.display())? {
                0 => return Ok(()),
                length => self.append(&chunk[..length]).await?,
            }
        }
    }

    /// Puts the file in place, and returns its absolute path.
    pub async fn commit(self) -> Result<PathBuf> {
        self.caller.ask(FileRequest::Commit { path: self.path.clone() }).await?;
        Ok(self.path)
    }

    /// Writes the whole file.
    pub async fn save(self, bytes: &[u8]) -> Result<PathBuf> {
        self.append(bytes).await?;
        self.commit().await
    }
}
