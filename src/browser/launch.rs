//! Starting a separate browser, on a profile that is not the person's.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};

use super::{Browser, Kind, Package, Profile, Reach, chrome, firefox};
use crate::error::{Code, Context, Result};
use crate::util::one_line;

const START_TIMEOUT: Duration = Duration::from_secs(90);
const QUIT_TIMEOUT: Duration = Duration::from_secs(10);
const OUTPUT_FILE: &str = "tabvalet-output.log";

pub struct Launch {
    pub profile: Profile,
    pub headless: bool,
    /// The caller's `DISPLAY` and its like.
    pub display: BTreeMap<String, String>,
    /// For a profile that will be thrown away: no updates, no sync and no calls home.
    pub scratch: bool,
    /// The page of its first window.
    pub url: Option<String>,
}

/// A browser's process, which is killed if this is dropped.
pub struct Launched(Child);

pub fn find_program(kind: Kind) -> Result<PathBuf> {
    let (names, flatpaks) = match kind {
        Kind::Chrome => (chrome::PROGRAMS, chrome::FLATPAKS),
        Kind::Firefox => (firefox::PROGRAMS, firefox::FLATPAKS),
    };
    let as_flatpak = || flatpaks.iter().find_map(|&id| Package::Flatpak(id.into()).program());
    names.iter().find_map(|name| which::which(name).ok()).or_else(as_flatpak).ok_or_else(|| {
        let on_path: Vec<_> = names.iter().copied().filter(|name| !name.contains(['/', '\\'])).collect();
        Code::LaunchFailed
            .because(format!("none of {} is on PATH", on_path.join(", ")))
            .with_hint("Install that browser, or choose the other one with --browser.")
    })
}

impl Launch {
    pub fn is_headless(&self) -> bool {
        let needs_display = cfg!(all(unix, not(target_os = "macos")));
        self.headless
            || (needs_display && !["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|v| self.display.contains_key(*v)))
    }

    /// Returns once the browser can be attached to.
    pub async fn start(&self) -> Result<Launched> {
        let program = find_program(self.profile.kind)?;
        let arguments = match self.profile.kind {
            Kind::Chrome => chrome::prepare_launch(self),
            Kind::Firefox => firefox::prepare_launch(self)?,
        };
        let output_path = self.profile.folder.join(OUTPUT_FILE);
        let output = std::fs::File::create(&output_path).or_code(Code::LaunchFailed, output_path.display())?;
        let mut command = Command::new(&program);
        command
            .args(arguments)
            .arg(self.url.as_deref().unwrap_or("about:blank"))
            .envs(&self.display)
            .kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(output);
        let mut child = command.spawn().or_code(Code::LaunchFailed, program.display())?;

        let reachable = async {
            while self.profile.reach() != Reach::Ready {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        };
        let failure = tokio::select! {
            () = reachable => None,
            _ = child.wait() => Some("quit as it started"),
            () = tokio::time::sleep(START_TIMEOUT) => Some("did not open its debugging port"),
        };
        let Some(failure) = failure else { return Ok(Launched(child)) };
        let output = std::fs::read_to_string(&output_path).unwrap_or_default();
        let last_words = one_line(output.lines().next_back().unwrap_or_default(), 300);
        Err(Code::LaunchFailed.because(format!("{} {failure}: {last_words}", program.display())))
    }
}

impl Launched {
    /// Ends the browser, in good order if it is still connected.
    pub async fn quit(mut self, browser: Option<&Browser>) {
        match browser {
            Some(browser) => browser.quit().await,
            None => self.terminate(),
        }
        if tokio::time::timeout(QUIT_TIMEOUT, self.0.wait()).await.is_err() {
            let _ = self.0.kill().await;
        }
    }

    #[cfg(unix)]
    fn terminate(&mut self) {
        use rustix::process::{Pid, Signal, kill_process};
        if let Some(pid) = self.0.id().and_then(|pid| Pid::from_raw(pid.try_into().ok()?)) {
            let _ = kill_process(pid, Signal::TERM);
        }
    }

    #[cfg(not(unix))]
    fn terminate(&mut self) {
        let _ = self.0.start_kill();
    }
}

impl Kind {
    /// The Snap or Flatpak that a launch would start.
    pub fn package_to_launch(self) -> Option<Package> {
        Package::of_program(&find_program(self).ok()?)
    }

    /// The one to launch when the caller does not say.
    pub fn installed() -> Option<Kind> {
        [Kind::Chrome, Kind::Firefox].into_iter().find(|&kind| find_program(kind).is_ok())
    }
}
