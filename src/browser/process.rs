//! What the system knows of the process that holds a profile.

use std::path::Path;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::package::{Package, real_home};

/// The live process named at the end of a lock link's target, as in `host-4242` or `127.0.0.1:+4242`.
pub fn lock_holder(link: &Path) -> Option<u32> {
    let target = std::fs::read_link(link).ok()?;
    let pid = target.to_str()?.rsplit(['-', '+']).next()?.parse().ok()?;
    command_line(pid).map(|_| pid)
}

/// A Flatpak numbers its processes by itself, so there its lock link is all that can be told.
pub fn is_held(link: &Path) -> bool {
    let is_flatpak = || matches!(real_home().and_then(|home| Package::holding(link, &home)), Some(Package::Flatpak(_)));
    lock_holder(link).is_some() || (link.is_symlink() && is_flatpak())
}

/// Whether a browser holds this file as it does where there are no lock links.
pub fn is_locked(file: &Path) -> bool {
    match std::fs::OpenOptions::new().write(true).open(file) {
        Ok(file) => cfg!(target_os = "macos") && file.try_lock().is_err(),
        Err(error) => cfg!(windows) && error.kind() != std::io::ErrorKind::NotFound,
    }
}

/// The arguments of a live process, joined by spaces. Chrome rewrites its own as a single one.
pub fn command_line(pid: u32) -> Option<String> {
    let (mut system, pid) = (System::new(), Pid::from_u32(pid));
    let arguments = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, arguments);
    let process = system.process(pid).filter(|process| process.status() != ProcessStatus::Zombie)?;
    Some(process.cmd().join(" ".as_ref()).to_string_lossy().into_owned())
}
