//! A video of a session: its current tab as `screenshot` would show it, with a caption for each command.

mod encoder;
mod frame;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

pub use encoder::Ffmpeg;

use super::see::still;
use crate::error::{Code, Result};
use crate::home::Home;
use crate::session::state::{Cue, Point, Still};
use crate::session::{Session, TabId, Viewer, policy};
use crate::util::{Locked, sha256_hex};
use encoder::{Encoder, FRAMES_A_SECOND};
use frame::Painter;

const FOLDER: &str = "videos";
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// A page that cannot be pictured holds a command up for no longer than this.
const CUE_TIMEOUT: Duration = Duration::from_secs(2);
/// The time between two frames. Once the session has been idle for the longer one, the video runs ten times as fast.
const WHILE_BUSY: Duration = Duration::from_millis(1000 / FRAMES_A_SECOND as u64);
const WHILE_IDLE: Duration = Duration::from_secs(2);
const FRAMES_FOR_COMMAND: u32 = 4;
const FRAMES_FOR_CLICK: u32 = 3;
/// While nothing changes, the video does not go on for longer than this.
const MOST_EQUAL_FRAMES: u32 = FRAMES_A_SECOND;

/// Where a session's video lies until it is handed over. Only the session's whole id leads there.
pub fn file_of(home: &Home, session_id: &str) -> PathBuf {
    home.join(FOLDER).join(format!("{}.webm", &sha256_hex(session_id)[..32]))
}

/// Removes the videos that no one has come for.
pub fn prune(home: &Home) {
    for entry in std::fs::read_dir(home.join(FOLDER)).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Has the session's video, if it has one, show this moment: a command's end, or a click that is about to be made.
pub async fn cue(session: &Session, click: Option<(TabId, Point)>) {
    let Some(cues) = session.state.video.locked().clone() else { return };
    let (taken, is_taken) = oneshot::channel();
    let _ = tokio::time::timeout(CUE_TIMEOUT, async { (cues.send(Cue { click, taken }).await, is_taken.await) }).await;
}

pub struct Recorder {
    session: Arc<Session>,
    cues: mpsc::Receiver<Cue>,
    painter: Painter,
    /// The digest of the picture that the painter has, or else why the page is dark.
    shown: Result<String, Code>,
    /// The last frame's picture and caption, and how many frames in a row had them.
    last: (Result<String, Code>, String, u32),
}

/// A recorder that has written its first frame.
pub struct Running(Recorder, Encoder);

impl Recorder {
    pub async fn start(session: Arc<Session>, ffmpeg: &Ffmpeg, home: &Home) -> Result<Running> {
        home.folder(FOLDER)?;
        let (sender, cues) = mpsc::channel(4);
        let nothing = || Err(Code::Pending);
        let mut recorder =
            Recorder { session, cues, painter: Painter::new(), shown: nothing(), last: (nothing(), String::new(), 0) };
        recorder.look().await?;
        let first = recorder.painter.paint("", None)?;
        let mut encoder = ffmpeg.start((first.width, first.height), &file_of(home, recorder.session.id()))?;
        encoder.write(&first.to_ppm()).await;
        *recorder.session.state.video.locked() = Some(sender);
        Ok(Running(recorder, encoder))
    }

    async fn picture(&self) -> Result<Still> {
        let tab = self.session.current_tab_id().ok_or_else(|| Code::TabClosed.because("the session has no tab"))?;
        let taking = async { still::take(&self.session.view(tab, Viewer::Agent).await?).await };
        tokio::time::timeout(CUE_TIMEOUT, taking).await.unwrap_or_else(|_| Err(Code::Timeout.because("no picture")))
    }

    /// A page that may not be seen goes dark. One that only gives no picture just now stays as it was.
    async fn look(&mut self) -> Result<()> {
        use Code::{PersonHasControl, SessionPaused, VerbDisabled};
        match self.picture().await {
            Ok(still) if self.shown.as_ref() != Ok(&still.digest) => {
                self.painter.show(Some(&still))?;
                self.shown = Ok(still.digest);
            }
            Err(why)
                if policy::is_refusal(&why) || matches!(why.code, PersonHasControl | SessionPaused | VerbDisabled) =>
            {
                self.painter.show(None)?;
                self.shown = Err(why.code);
            }
            _ => {}
        }
        Ok(())
    }

    /// The next frame as a PPM, unless it would only lengthen a stretch in which nothing happens.
    fn frame(&mut self, click: Option<Point>, copies: u32) -> Result<Option<Vec<u8>>> {
        let command = self.session.feed.latest().map(|entry| entry.to_string()).unwrap_or_default();
        let caption = match self.shown {
            Err(code) if code != Code::Pending => format!("{command} (not shown: {})", code.name()),
            _ => command,
        };
        let (shown, captioned, count) = &self.last;
        let equal = if click.is_none() && (shown, captioned) == (&self.shown, &caption) { *count } else { 0 };
        if equal >= MOST_EQUAL_FRAMES {
            return Ok(None);
        }
        let frame = self.painter.paint(&caption, click)?.to_ppm();
        self.last = (self.shown.clone(), caption, equal + copies);
        Ok(Some(frame))
    }
}

impl Running {
    /// Records until it is stopped, the session ends or the file is as large as it may be.
    pub async fn finish_at(self, stop: CancellationToken) -> Result<()> {
        let Running(mut recorder, mut encoder) = self;
        let session = recorder.session.clone();
        let recorded = 'recording: loop {
            let pause = if session.queue.idle_for() < WHILE_IDLE { WHILE_BUSY } else { WHILE_IDLE };
            let cue = tokio::select! {
                biased;
                () = stop.cancelled() => break Ok(()),
                () = session.ended() => break Ok(()),
                cue = recorder.cues.recv() => cue,
                () = tokio::time::sleep(pause) => None,
            };
            let (click, copies) = match &cue {
                Some(Cue { click: Some((tab, point)), .. }) => {
                    (Some(*point).filter(|_| session.current_tab_id() == Some(*tab)), FRAMES_FOR_CLICK)
                }
                Some(_) => (None, FRAMES_FOR_COMMAND),
                None => (None, 1),
            };
            let frame = match recorder.look().await.and_then(|()| recorder.frame(click, copies)) {
                Ok(frame) => frame,
                Err(error) => break Err(error),
            };
            cue.into_iter().for_each(|cue| _ = cue.taken.send(()));
            for frame in std::iter::repeat_n(&frame, copies as usize).flatten() {
                if !encoder.write(frame).await {
                    break 'recording Ok(());
                }
            }
        };
        *session.state.video.locked() = None;
        drop(recorder);
        recorded.and(encoder.finish().await)
    }
}
