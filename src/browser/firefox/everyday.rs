//! Starting the person's own Firefox with remote debugging on, and its protections on too.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::{PROGRAMS, preferences};
use crate::browser::{Kind, Profile, Reach, discover, find_program};
use crate::error::{Code, Context, Result};

const START_TIMEOUT: Duration = Duration::from_secs(90);

pub struct Started {
    pub profile: Profile,
    pub was_running: bool,
    /// The preferences that an earlier automation session had left behind, and that were reset.
    pub reset: Vec<String>,
}

/// Prepares the profile in `folder`, or else the default one, and returns once its Firefox can be attached to.
pub async fn start_firefox(folder: Option<&Path>) -> Result<Started> {
    let profile = folder.map_or_else(default_profile, Profile::at)?;
    if profile.kind != Kind::Firefox {
        return Err(Code::InvalidArgument.because(format!("{} is not a Firefox profile", profile.folder.display())));
    }
    let quit_first = "Quit Firefox from its menu, then run this again.";
    match profile.reach() {
        Reach::Ready => {
            refuse_if_lowered(&profile).map_err(|error| error.with_hint(quit_first))?;
            return Ok(Started { profile, was_running: true, reset: Vec::new() });
        }
        Reach::DebuggingOff => return Err(profile.unreachable(Reach::DebuggingOff).with_hint(quit_first)),
        Reach::Unreadable => return Err(profile.unreachable(Reach::Unreadable)),
        Reach::StalePortFile | Reach::NotRunning => {}
    }
    let program = program_of(&profile)?;
    let reset = preferences::make_safe(&profile.folder)?;
    super::remove_port_files(&profile.folder);
    run(&program, &profile).await?;
    Ok(Started { profile, was_running: false, reset })
}

/// A profile in one of Firefox's usual places is one that the person browses in.
pub(in crate::browser) fn require_protections(profile: &Profile) -> Result<()> {
    let is_everyday = || discover().iter().any(|found| found.folder == profile.folder);
    refuse_if_lowered(profile).or_else(|refusal| if is_everyday() { Err(refusal) } else { Ok(()) })
}

fn refuse_if_lowered(profile: &Profile) -> Result<()> {
    match preferences::lowered_protections(profile).join(", ") {
        none if none.is_empty() => Ok(()),
        lowered => Err(Code::ProtectionsOff
            .because(format!("Firefox's automation preferences have switched off {lowered} in the person's profile"))),
    }
}

/// The only profile, or the one that Firefox would start with.
fn default_profile() -> Result<Profile> {
    let mut found = discover();
    found.retain(|profile| profile.kind == Kind::Firefox);
    let defaults = Vec::from_iter(found.iter().filter(|profile| is_default(&profile.folder)));
    match (&found[..], &defaults[..]) {
        ([only], _) | (_, &[only]) => Ok(only.clone()),
        ([], _) => Err(Code::NoBrowser
            .because("no Firefox profile was found in the usual places")
            .with_hint("Start Firefox once and quit it, or pass --profile DIR.")),
        _ => {
            let folders = Vec::from_iter(found.iter().map(|profile| profile.folder.display().to_string()));
            Err(Code::AmbiguousBrowser
                .because(format!("Firefox has several profiles: {}", folders.join(", ")))
                .with_hint("Choose one with --profile DIR; about:support shows a running Firefox's."))
        }
    }
}

/// Each installation names its profile in `profiles.ini`, which is one or two folders up.
fn is_default(folder: &Path) -> bool {
    folder.ancestors().skip(1).take(2).any(|root| {
        let index = std::fs::read_to_string(root.join("profiles.ini")).unwrap_or_default();
        index.lines().filter_map(|line| line.trim().strip_prefix("Default=")).any(|path| root.join(path) == folder)
    })
}

/// The Firefox that last ran the profile, if it is on PATH: a newer one would upgrade the profile for good.
fn program_of(profile: &Profile) -> Result<PathBuf> {
    if let Some(program) = profile.package().and_then(|package| package.program()) {
        return Ok(program);
    }
    let installed_in = super::installation_of(&profile.folder);
    let is_it = |program: &PathBuf| {
        dunce::canonicalize(program).ok().zip(installed_in.as_ref()).is_some_and(|(real, at)| real.starts_with(at))
    };
    PROGRAMS.iter().flat_map(which::which).find(is_it).map_or_else(|| find_program(Kind::Firefox), Ok)
}

/// On macOS a child of the terminal would have the terminal's permissions, and not be Firefox in the Dock.
fn command_for(program: &Path, system: &str) -> Command {
    let real = dunce::canonicalize(program).unwrap_or_else(|_| program.into());
    let bundle = real.ancestors().find(|folder| folder.extension().is_some_and(|extension| extension == "app"));
    let Some(bundle) = bundle.filter(|_| system == "macos") else { return Command::new(program) };
    let mut open = Command::new("/usr/bin/open");
    open.args(["-n", "-a"]).arg(bundle).arg("--args");
    open
}

async fn run(program: &Path, profile: &Profile) -> Result<()> {
    let mut command = command_for(program, std::env::consts::OS);
    command.args(["--marionette", "--remote-debugging-port", "0", "--profile"]).arg(&profile.folder);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // So that it outlives this command and its terminal.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().or_code(Code::LaunchFailed, program.display())?;
    let failed = |how: &str| Code::LaunchFailed.because(format!("{} {how}", program.display()));
    let reachable = async {
        while profile.reach() != Reach::Ready {
            // A launcher that hands over to the real process ends with success.
            if child.try_wait().ok().flatten().is_some_and(|status| !status.success()) {
                return Err(failed("quit as it started"));
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    };
    tokio::time::timeout(START_TIMEOUT, reachable).await.map_err(|_| failed("did not open its debugging port"))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macos_opens_the_application_and_other_systems_run_the_program() {
        let program = Path::new("/nowhere/Firefox.app/Contents/MacOS/firefox");
        let on_macos = command_for(program, "macos");
        assert_eq!(Vec::from_iter(on_macos.get_args()), ["-n", "-a", "/nowhere/Firefox.app", "--args"]);
        assert_eq!(command_for(program, "linux").get_program(), program);
    }
}
