//! A browser's profile folder, and what can be told from it without connecting.

use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::package::real_home;
use super::{Package, chrome, firefox};
use crate::error::{Code, Error, Result};
use crate::util::plain_path;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Chrome, Chromium, Edge or Brave.
    #[default]
    Chrome,
    Firefox,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Kind::Chrome => "chrome",
            Kind::Firefox => "firefox",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile {
    pub kind: Kind,
    /// What people call it, such as `Brave`.
    pub product: &'static str,
    /// Chrome's user-data directory, or Firefox's profile folder.
    pub folder: PathBuf,
}

/// Whether a profile's browser can be attached to, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Ready,
    DebuggingOff,
    /// The system keeps this process out of the profile's folder.
    Unreadable,
    StalePortFile,
    NotRunning,
}

impl Reach {
    /// Of a browser whose port file cannot be read.
    pub(super) fn without_port_file(error: &io::Error, running: bool) -> Reach {
        match error.kind() {
            io::ErrorKind::PermissionDenied => Reach::Unreadable,
            _ if running => Reach::DebuggingOff,
            _ => Reach::NotRunning,
        }
    }
}

impl Profile {
    pub fn new(kind: Kind, folder: PathBuf) -> Profile {
        let product = match kind {
            Kind::Chrome => "Chrome",
            Kind::Firefox => "Firefox",
        };
        Profile { kind, product, folder: plain_path(dunce::canonicalize(&folder).unwrap_or(folder)) }
    }

    /// The profile in a folder that the caller named.
    pub fn at(folder: &Path) -> Result<Profile> {
        let has_any = |names: &[&str]| names.iter().any(|name| folder.join(name).symlink_metadata().is_ok());
        if has_any(chrome::PROFILE_FILES) {
            Ok(Profile::new(Kind::Chrome, folder.to_owned()))
        } else if has_any(firefox::PROFILE_FILES) {
            Ok(Profile::new(Kind::Firefox, folder.to_owned()))
        } else if is_denied(folder) {
            Err(unreadable(&folder.display().to_string(), std::env::consts::OS))
        } else {
            Err(Code::NoBrowser.because(format!("{} is not a browser's profile folder", folder.display())).with_hint(
                "Name Chrome's user-data directory (the parent of the Profile Path at chrome://version) \
                 or Firefox's Profile Directory from about:support.",
            ))
        }
    }

    /// The same for a profile on every run.
    pub fn id(&self) -> String {
        let digest = Sha256::digest(self.folder.as_os_str().as_encoded_bytes());
        format!("{}-{}", self.kind, hex::encode(&digest[..4]))
    }

    /// `wanted` is a kind or an id. Without one, any profile will do.
    pub fn is_called(&self, wanted: Option<&str>) -> bool {
        wanted.is_none_or(|name| [self.kind.to_string(), self.id()].iter().any(|own| own.eq_ignore_ascii_case(name)))
    }

    /// The Snap or Flatpak that confines its browser.
    pub fn package(&self) -> Option<Package> {
        Package::holding(&self.folder, &real_home()?)
    }

    /// Never opens a WebSocket, which in Chrome would put a dialog before the person.
    pub fn reach(&self) -> Reach {
        match self.kind {
            Kind::Chrome => chrome::endpoint(&self.folder).err(),
            Kind::Firefox => firefox::endpoint(&self.folder).err(),
        }
        .unwrap_or(Reach::Ready)
    }

    /// Whether connecting puts a dialog before the person.
    pub fn asks_for_approval(&self) -> bool {
        self.kind == Kind::Chrome && chrome::may_ask(&self.folder)
    }

    /// Why it cannot be attached to, and what the person can do about it.
    pub fn unreachable(&self, reach: Reach) -> Error {
        let browser = format!("{} ({})", self.product, self.folder.display());
        let error = match reach {
            Reach::DebuggingOff => Code::DebuggingOff.because(format!("{browser} runs with remote debugging off")),
            Reach::Ready | Reach::StalePortFile => {
                Code::StalePortFile.because(format!("{browser} left a port file, but does not answer there"))
            }
            Reach::Unreadable => return unreadable(&browser, std::env::consts::OS),
            Reach::NotRunning => Code::NoBrowser.because(format!("{browser} is not running")),
        };
        match self.kind {
            Kind::Chrome => error,
            Kind::Firefox => error.with_hint(firefox::HOW_TO_START),
        }
    }
}

pub(super) fn is_denied(folder: &Path) -> bool {
    std::fs::read_dir(folder).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

fn unreadable(whose: &str, system: &str) -> Error {
    let error = Code::ProfileUnreadable.because(format!("the system denies tabvalet access to the folder of {whose}"));
    match system {
        "macos" => error.with_hint(
            "macOS guards other applications' data. Ask the person to allow the terminal or the agent's application in \
             System Settings > Privacy & Security > Full Disk Access, then run `tabvalet daemon stop`.",
        ),
        _ => error,
    }
}

pub(super) fn is_listening(address: impl Into<SocketAddr>) -> bool {
    TcpStream::connect_timeout(&address.into(), Duration::from_secs(1)).is_ok()
}

pub(super) fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_is_denied_is_not_taken_for_a_closed_browser() {
        let reach = |kind: io::ErrorKind, running| Reach::without_port_file(&kind.into(), running);
        assert_eq!(reach(io::ErrorKind::PermissionDenied, false), Reach::Unreadable);
        assert_eq!(reach(io::ErrorKind::NotFound, false), Reach::NotRunning);
        assert_eq!(reach(io::ErrorKind::NotFound, true), Reach::DebuggingOff);
        assert!(unreadable("Chrome", "macos").hint().contains("Full Disk Access"));
        assert!(!unreadable("Chrome", "linux").hint().contains("Full Disk Access"));
    }
}
