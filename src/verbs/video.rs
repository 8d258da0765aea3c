//! `video start` and `video stop`.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::scope::{Conductor, session_required};
use super::{Addressee, Class, Daemon, NamedFile, Row, Runner, Verb, row};
use crate::caller::Caller;
use crate::error::{Code, Context, Result};
use crate::page::video::{self, Ffmpeg, Recorder};
use crate::session::Session;
use crate::util::{Locked, random_id};

pub static VERBS: &[Row] =
    &[row::<StartVideo>().open_to_servers(), row::<StopVideo>().taking_session().open_to_servers().tool().step(true)];

/// By session id. They are not the sessions' own, because a video outlasts its session until it is handed over.
#[derive(Default)]
pub(super) struct Videos(Mutex<HashMap<String, Video>>);

#[derive(Clone)]
struct Video {
    stop: CancellationToken,
    finished: Shared<BoxFuture<'static, Result<()>>>,
    /// The absolute path that `session start --video` gave.
    out: Option<PathBuf>,
}

pub(super) fn require_webm(path: &Option<PathBuf>) -> Result<()> {
    let is_webm = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("webm"));
    let other = path.as_deref().filter(|path| !is_webm(path));
    let refuse = |path: &Path| {
        Code::InvalidArgument.because(format!("a video is WebM, so {} must end in .webm", path.display()))
    };
    other.map_or(Ok(()), |path| Err(refuse(path)))
}

impl Runner {
    pub(super) async fn start_video(
        &self,
        session: &Arc<Session>,
        ffmpeg: &Ffmpeg,
        out: Option<PathBuf>,
    ) -> Result<()> {
        if self.videos.0.locked().contains_key(session.id()) {
            let hint = "Take it with `tabvalet video stop --out FILE` first.";
            return Err(Code::InvalidArgument.because("this session has a video already").with_hint(hint));
        }
        let running = Recorder::start(session.clone(), ffmpeg, &self.sessions.home).await?;
        let stop = CancellationToken::new();
        let finished = tokio::spawn(running.finish_at(stop.clone()));
        let finished = finished.map(|ended| ended.or_code(Code::Internal, "the video")?).boxed().shared();
        self.videos.0.locked().insert(session.id().to_owned(), Video { stop, finished, out });
        Ok(())
    }

    /// Whether the session's start named a file for its video, which has not been written yet.
    pub(super) fn owes_video(&self, session_id: &str) -> bool {
        self.videos.0.locked().get(session_id).is_some_and(|video| video.out.is_some())
    }

    /// Ends the recording, and writes it. It also finds one that an earlier daemon left.
    pub(super) async fn hand_video_over(
        &self,
        session_id: &str,
        caller: &Caller,
        out: Option<PathBuf>,
    ) -> Result<Saved> {
        let (video, file) =
            (self.videos.0.locked().get(session_id).cloned(), video::file_of(&self.sessions.home, session_id));
        if video.is_none() && !file.exists() {
            let hint = "Begin one with `tabvalet video start`.";
            return Err(Code::InvalidArgument.because("this session has no video").with_hint(hint));
        }
        let fresh = || caller.environment.temporary_folder.join(format!("tabvalet-{}.webm", random_id(8)));
        let path = out.or(video.as_ref().and_then(|video| video.out.clone())).unwrap_or_else(fresh);
        let destination = caller.destination(&path).await?;
        let mut ended_early = None;
        if let Some(Video { stop, finished, .. }) = video {
            let had_ended = finished.clone().now_or_never().is_some();
            stop.cancel();
            let is_full = had_ended && self.sessions.get(session_id, &caller.principal).is_ok();
            ended_early =
                finished.await.err().map(|error| error.message).or(is_full.then(|| "it reached 1 GiB".into()));
        }
        let bytes = file.metadata().map_or(0, |file| file.len());
        if bytes == 0 {
            self.videos.0.locked().remove(session_id);
            return Err(Code::CaptureFailed.because(ended_early.unwrap_or_else(|| "nothing was recorded".into())));
        }
        destination.append_file(&file).await?;
        let path = destination.commit().await?;
        self.videos.0.locked().remove(session_id);
        let _ = std::fs::remove_file(file);
        Ok(Saved { path, bytes, ended_early })
    }
}

/// Begin a video of the session's current tab, with a caption for each command; it needs ffmpeg
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct StartVideo {}

#[derive(Serialize)]
pub struct Began {
    recording: bool,
}

impl Verb for StartVideo {
    const NAME: &str = "video start";
    const EXAMPLE: &str = "video start";
    const CLASS: Class = Class::Manage;
    type On = Conductor;
    type Output = Began;

    async fn run(self, Conductor { daemon, turn }: Conductor) -> Result<Began> {
        daemon.runner.start_video(&turn.session, &Ffmpeg::find().await?, None).await.map(|()| Began { recording: true })
    }
}

impl fmt::Display for Began {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("recording; `tabvalet video stop --out FILE.webm` writes the video")
    }
}

/// End the session's video and write it; this also works after the session or the daemon has ended
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct StopVideo {
    /// The .webm file to write [default: that of `session start --video`, or a new one in the temporary folder]
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Saved {
    pub path: PathBuf,
    bytes: u64,
    /// Why the recording ended before it was stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    ended_early: Option<String>,
}

impl Verb for StopVideo {
    const NAME: &str = "video stop";
    const EXAMPLE: &str = "video stop --out checkout.webm";
    const CLASS: Class = Class::Manage;
    const TIMEOUT: Duration = Duration::from_secs(120);
    type On = Daemon;
    type Output = Saved;

    fn check(&self) -> Result<()> {
        require_webm(&self.out)
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::written(&self.out)
    }

    fn addressee(&self, session: Option<String>) -> Addressee {
        session.map_or(Addressee::ThisMachine, Addressee::Session)
    }

    async fn run(self, daemon: Daemon) -> Result<Saved> {
        let session = daemon.session_id().ok_or_else(|| session_required(Self::NAME))?;
        daemon.runner.hand_video_over(session, &daemon.call.caller, self.out).await
    }
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "wrote {}: {} bytes", self.path.display(), self.bytes)?;
        self.ended_early.iter().try_for_each(|why| write!(f, "; the video ends early, because {why}"))
    }
}
