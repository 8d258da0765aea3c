//! What the system knows of the process that holds a profile.

use std::path::Path;

/// The live process named at the end of a lock link's target, as in `host-4242` or `127.0.0.1:+4242`.
pub fn lock_holder(link: &Path) -> Option<u32> {
    let target = std::fs::read_link(link).ok()?;
    let pid = target.to_str()?.rsplit(['-', '+']).next()?.parse().ok()?;
    is_alive(pid).then_some(pid)
}

/// Whether a browser holds this file as it does where there are no lock links.
pub fn is_locked(file: &Path) -> bool {
    match std::fs::OpenOptions::new().write(true).open(file) {
        Ok(file) => cfg!(target_os = "macos") && file.try_lock().is_err(),
        Err(error) => cfg!(windows) && error.kind() != std::io::ErrorKind::NotFound,
    }
}

#[cfg(unix)]
fn is_alive(pid: u32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let is_zombie = || std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
    i32::try_from(pid).ok().and_then(Pid::from_raw).is_some_and(|pid| test_kill_process(pid).is_ok()) && !is_zombie()
}

#[cfg(not(unix))]
fn is_alive(_pid: u32) -> bool {
    false
}

/// The process's arguments, joined by spaces.
pub fn command_line(pid: u32) -> Option<String> {
    let bytes = std::fs::read(format!("/proc/{pid}/cmdline")).or_else(|_| {
        std::process::Command::new("ps")
            .args(["-ww", "-o", "args=", "-p", &pid.to_string()])
            .output()
            .map(|ps| ps.stdout)
    });
    Some(String::from_utf8_lossy(&bytes.ok()?).replace('\0', " "))
}
