//! ffmpeg, fed one picture for each frame. It writes WebM, which plays as far as it got if ffmpeg or the daemon dies.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use crate::error::{Code, Context, Error, Result};
use crate::util::one_line;

pub const FRAMES_A_SECOND: u32 = 5;
const WIDEST: u32 = 1920;
/// In bytes. ffmpeg ends by itself there.
const LARGEST_FILE: &str = "1073741824";

pub struct Ffmpeg(PathBuf);

pub struct Encoder(Child);

impl Ffmpeg {
    pub async fn find() -> Result<Ffmpeg> {
        let missing = |_| Code::EncoderMissing.because("a video needs ffmpeg, which is not on the daemon's PATH");
        let ffmpeg = Ffmpeg(which::which("ffmpeg").map_err(missing)?);
        let help = ffmpeg.command().args(["-h", "encoder=libvpx"]).output().await;
        match help.or_code(Code::EncoderMissing, ffmpeg.0.display())?.stdout.starts_with(b"Encoder libvpx") {
            true => Ok(ffmpeg),
            false => Err(Code::EncoderMissing.because(format!("{} was built without libvpx", ffmpeg.0.display()))),
        }
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.0);
        command.args(["-hide_banner", "-loglevel", "error"]);
        // So that a signal for the daemon's group leaves it to finish the file.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(crate::util::WITHOUT_CONSOLE);
        command
    }

    /// A picture of another size than this one is fitted into it.
    pub fn start(&self, (width, height): (u32, u32), file: &Path) -> Result<Encoder> {
        let shrunk = |side: u32| (side * width.min(WIDEST) / width).max(2) & !1;
        let size = format!("{}:{}", shrunk(width), shrunk(height));
        let fit =
            format!("scale={size}:force_original_aspect_ratio=decrease,format=yuv420p,pad={size}:(ow-iw)/2:oh-ih");
        let mut command = self.command();
        command.args("-f image2pipe -c:v ppm -probesize 32 -framerate".split(' ')).arg(FRAMES_A_SECOND.to_string());
        command.args(["-i", "-", "-vf", &fit]);
        command.args("-c:v libvpx -deadline realtime -cpu-used 8 -threads 1 -crf 8 -b:v 3M -g 50".split(' '));
        command.args("-cluster_time_limit 1000 -flush_packets 1 -f webm -y -fs".split(' ')).arg(LARGEST_FILE).arg(file);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        command.spawn().map(Encoder).or_code(Code::EncoderMissing, self.0.display())
    }
}

impl Encoder {
    /// Waits while ffmpeg is behind, so no frames pile up. Returns whether it still takes any.
    pub async fn write(&mut self, ppm: &[u8]) -> bool {
        match &mut self.0.stdin {
            Some(input) => input.write_all(ppm).await.is_ok(),
            None => false,
        }
    }

    pub async fn finish(self) -> Result<()> {
        let output = self.0.wait_with_output().await.map_err(|error| failed(&error.to_string()))?;
        if output.status.success() { Ok(()) } else { Err(failed(&String::from_utf8_lossy(&output.stderr))) }
    }
}

fn failed(complaint: &str) -> Error {
    Code::CaptureFailed.because(format!("ffmpeg failed: {}", one_line(complaint, 300)))
}
