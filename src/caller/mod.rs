//! Whoever sent a command, as the daemon sees them.
//!
//! Files that a caller names are read and written by the caller's own process, with its rights and its view of the
//! disk. The daemon, which may run outside the caller's sandbox, only asks.

pub mod file_name;
mod local_files;
mod principal;
pub mod text;
mod transfer;
mod written;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

pub use local_files::LocalFiles;
pub use principal::{Principal, Server};
pub use transfer::{Copies, Destination};
pub use written::Written;

use crate::error::{Code, Context, Error, Result};
use crate::util::Locked;

const CHUNK_BYTES: usize = 384 << 10;
/// How long a command may go on after the last chunk of a file, whatever its timeout.
const AFTER_TRANSFER: Duration = Duration::from_secs(30);

/// The caller's surroundings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Environment {
    pub working_folder: PathBuf,
    pub temporary_folder: PathBuf,
    /// `TABVALET_SESSION`.
    pub session: Option<String>,
    /// What a launched browser needs to find the caller's screen.
    pub display: BTreeMap<String, String>,
    /// Its standard input is not the command's to read: in the MCP server, it carries the protocol.
    #[serde(default)]
    pub without_input: bool,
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
            without_input: false,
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

/// A large file is written by `Create`, `Append` and `Commit`, and read by `Open`, `Next` and `Close`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileRequest {
    IsFolder {
        path: PathBuf,
    },
    Read {
        path: PathBuf,
    },
    Create {
        path: PathBuf,
        overwrite: bool,
        /// Then the caller has not seen the name, so not even a file of tabvalet's own gives way.
        #[serde(default)]
        named_by_page: bool,
    },
    Append {
        path: PathBuf,
        base64: String,
    },
    Commit {
        path: PathBuf,
        sha256: String,
    },
    Open {
        path: PathBuf,
    },
    Next {
        path: PathBuf,
    },
    Close {
        path: PathBuf,
        sha256: String,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileReply {
    Done,
    IsFolder(bool),
    Opened { size: u64 },
    Contents { base64: String },
    Failed { code: String, message: String },
}

impl From<Error> for FileReply {
    fn from(error: Error) -> FileReply {
        FileReply::Failed { code: error.code.name().to_owned(), message: error.message }
    }
}

pub enum ToCaller {
    Progress(Progress),
    File(FileRequest, oneshot::Sender<FileReply>),
}

#[derive(Clone)]
pub struct Caller {
    pub environment: Environment,
    pub principal: Principal,
    /// `--overwrite`.
    overwrite: bool,
    channel: mpsc::UnboundedSender<ToCaller>,
    last_chunk: Arc<Mutex<Option<Instant>>>,
}

impl Caller {
    pub fn new(environment: Environment) -> (Caller, mpsc::UnboundedReceiver<ToCaller>) {
        let (channel, requests) = mpsc::unbounded_channel();
        (
            Caller { environment, principal: Principal::Local, overwrite: false, channel, last_chunk: Arc::default() },
            requests,
        )
    }

    pub fn acting_for(self, principal: Principal) -> Caller {
        Caller { principal, ..self }
    }

    /// The steps of a command that may overwrite may do so too.
    pub fn overwriting_if(self, overwrite: bool) -> Caller {
        Caller { overwrite: self.overwrite || overwrite, ..self }
    }

    pub fn tell(&self, progress: Progress) {
        let _ = self.channel.send(ToCaller::Progress(progress));
    }

    /// The path as the caller means it.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        let path: PathBuf = self.environment.working_folder.join(path).components().collect();
        // A caller on a server or in WSL, with the browser on Windows.
        let is_foreign = cfg!(windows) && self.environment.working_folder.to_string_lossy().starts_with('/');
        if is_foreign { path.to_string_lossy().replace('\\', "/").into() } else { path }
    }

    pub async fn is_folder(&self, path: &Path) -> Result<bool> {
        Ok(matches!(self.ask(FileRequest::IsFolder { path: self.absolute(path) }).await?, FileReply::IsFolder(true)))
    }

    /// A small file's contents; `-` is the caller's standard input.
    pub async fn read(&self, path: &Path) -> Result<Vec<u8>> {
        let is_input = path == Path::new("-");
        if is_input && self.environment.without_input {
            return Err(Code::InvalidArgument.because("there is no standard input here for - to stand for"));
        }
        let path = if is_input { path.to_owned() } else { self.absolute(path) };
        match self.ask(FileRequest::Read { path }).await? {
            FileReply::Contents { base64 } => BASE64_STANDARD.decode(base64).or_code(Code::FileError, "the file"),
            _ => Err(Code::FileError.because("the caller did not send the file")),
        }
    }

    /// Fails at once if the file cannot be written, so ask before acting.
    ///
    /// A file that is there is replaced only with `--overwrite`, or if tabvalet wrote it and it is unchanged.
    pub async fn destination(&self, path: &Path) -> Result<Destination> {
        self.create(path, false).await
    }

    /// The same in a folder, under the name that a page suggests.
    pub async fn destination_in(&self, folder: &Path, suggested: &str) -> Result<Destination> {
        self.create(&folder.join(file_name::of_download(suggested)), true).await
    }

    async fn create(&self, path: &Path, named_by_page: bool) -> Result<Destination> {
        let path = self.absolute(path);
        self.ask(FileRequest::Create { path: path.clone(), overwrite: self.overwrite, named_by_page }).await?;
        Ok(Destination::new(self.clone(), path))
    }

    /// Returns at once unless a file is crossing to or from another machine, which no timeout should cut short.
    pub async fn transfers_at_rest(&self) {
        let rest = || Some(*self.last_chunk.locked().as_ref()? + AFTER_TRANSFER).filter(|&at| at > Instant::now());
        while let Some(at) = rest() {
            tokio::time::sleep_until(at).await;
        }
    }

    /// The request goes out at once, so requests arrive in the order of these calls.
    pub fn ask(&self, request: FileRequest) -> impl Future<Output = Result<FileReply>> + Send + use<> {
        let (sender, reply) = oneshot::channel();
        let _ = self.channel.send(ToCaller::File(request, sender));
        async move {
            match reply.await.map_err(|_| Code::Cancelled.because("the caller is no longer there"))? {
                FileReply::Failed { code, message } => {
                    Err(Code::named(&code).unwrap_or(Code::FileError).because(message))
                }
                reply => Ok(reply),
            }
        }
    }
}
