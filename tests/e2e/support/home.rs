//! A scratch home, and the end of everything that was started in it.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use rustix::process::Signal;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tabvalet");

/// Reads process groups until its pipe closes, which also happens when the tests are killed; then ends them.
const REAPER: &str = r#"groups=$(cat); for group in $groups; do kill -s KILL -- "-$group"; done
"$0" daemon stop; rm -rf "$HOME" || { sleep 1; rm -rf "$HOME"; }"#;

pub struct ScratchHome {
    path: PathBuf,
    display: Mutex<Option<String>>,
    reaper: Mutex<Child>,
    /// Not waited for until the end, so that their ids cannot pass to other processes.
    children: Mutex<Vec<Child>>,
}

impl Default for ScratchHome {
    fn default() -> ScratchHome {
        let path = tempfile::Builder::new().prefix("tabvalet-test-").tempdir().unwrap().keep();
        for folder in ["Downloads", "work", "tmp"] {
            std::fs::create_dir(path.join(folder)).unwrap();
        }
        let mut reaper = command_in(&path, "sh");
        reaper.args(["-c", REAPER, BINARY]).process_group(0);
        let reaper = reaper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        ScratchHome { path, display: Mutex::default(), reaper: Mutex::new(reaper), children: Mutex::default() }
    }
}

impl ScratchHome {
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.path.join(name)
    }

    /// Writes a file, with its folders.
    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub(super) fn set_display(&self, display: String) {
        *self.display.lock().unwrap() = Some(display);
    }

    /// A program that sees this home and its screen only, and works in its `work` folder.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = command_in(&self.path, program);
        command.envs(self.display.lock().unwrap().iter().map(|display| ("DISPLAY", display)));
        command
    }

    /// Starts a process that lasts until the home goes, and returns its id, which is also its group's.
    pub fn keep_running(&self, command: &mut Command) -> (u32, Option<std::process::ChildStdout>) {
        let program = command.get_program().to_owned();
        let spawned = command.process_group(0).spawn();
        let mut child =
            spawned.unwrap_or_else(|error| panic!("cannot start {program:?} (scripts/test installs it): {error}"));
        writeln!(self.reaper.lock().unwrap().stdin.as_ref().unwrap(), "{}", child.id()).unwrap();
        let started = (child.id(), child.stdout.take());
        self.children.lock().unwrap().push(child);
        started
    }
}

impl Drop for ScratchHome {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = std::fs::read_to_string(self.path(".tabvalet/daemon.log")).unwrap_or_default();
            eprintln!(
                "the daemon's log ends:\n{}",
                Vec::from_iter(log.lines().skip(log.lines().count().saturating_sub(12))).join("\n")
            );
        }
        // Waiting closes its pipe.
        let _ = self.reaper.get_mut().unwrap().wait();
        for child in self.children.get_mut().unwrap() {
            let ended_early = child.wait().ok().filter(|status| status.signal() != Some(Signal::KILL.as_raw()));
            // A crash of the browser would otherwise show only as a lost connection.
            if let Some(status) = ended_early.filter(|_| std::thread::panicking()) {
                eprintln!("process {} had ended before the test did, with {status}", child.id());
            }
        }
    }
}

fn command_in(home: &Path, program: impl AsRef<OsStr>) -> Command {
    // Given a bare name and a PATH, Rust forks this whole process to start the program.
    let mut command = Command::new(which::which(&program).unwrap_or_else(|_| program.as_ref().into()));
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home).env("LANG", "C.UTF-8");
    command.env("TMPDIR", home.join("tmp")).env("TABVALET_MAPPER", &*MAPPER).env("NO_AT_BRIDGE", "1");
    command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    command.current_dir(home.join("work")).stdin(Stdio::null());
    command
}

/// Sends a signal, by name, to a process (or with a minus, a group) that the test started.
pub fn signal(name: &str, id: impl std::fmt::Display) {
    let kill = Command::new("sh").args(["-c", r#"kill -s "$0" -- "$1""#, name, &id.to_string()]).status();
    assert!(kill.unwrap().success(), "process {id} was not there");
}

/// The mapper's npm package, which is a development dependency too.
pub fn mapper_archive(folder: &Path) -> PathBuf {
    let archive = folder.join(format!("{}.tgz", tabvalet::browser::mapper::PACKAGE.replace('@', "-")));
    let mut tar = Command::new("tar");
    tar.arg("czf").arg(&archive).args(["--transform", "s,^,package/,", "-C"]).arg(&*PACKAGE).arg(MAPPER_IN_PACKAGE);
    assert!(tar.status().unwrap().success());
    archive
}

const MAPPER_IN_PACKAGE: &str = "out/Default/gen/src/mapperTab.js";
static PACKAGE: LazyLock<PathBuf> =
    LazyLock::new(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("node_modules/chromium-bidi"));
pub static MAPPER: LazyLock<PathBuf> = LazyLock::new(|| {
    let path = PACKAGE.join(MAPPER_IN_PACKAGE);
    assert!(path.exists(), "{} is missing: scripts/test installs it", path.display());
    path
});
