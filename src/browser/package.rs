//! Snap and Flatpak browsers, which can read neither tabvalet's home nor the system's temporary folder.

use std::path::{Path, PathBuf};

use crate::util::sha256_hex;

const SNAP_PROGRAMS: &str = "/snap/bin/";
const FLATPAK_PROGRAMS: &str = "flatpak/exports/bin";
/// A program that is larger is no wrapper script.
const LARGEST_SCRIPT: u64 = 64 << 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Package {
    Snap(String),
    Flatpak(String),
}

impl Package {
    /// The package in whose own folder this path lies.
    pub(super) fn holding(path: &Path, home: &Path) -> Option<Package> {
        let name_under = |root: &str| Some(path.strip_prefix(home.join(root)).ok()?.iter().next()?.to_str()?.into());
        name_under("snap").map(Package::Snap).or_else(|| name_under(".var/app").map(Package::Flatpak))
    }

    /// Ubuntu's `/usr/bin/firefox` and `chromium-browser` are scripts that start a Snap.
    pub fn of_program(program: &Path) -> Option<Package> {
        let name = program.file_name()?.to_str()?;
        if program.parent()?.ends_with(FLATPAK_PROGRAMS) {
            return Some(Package::Flatpak(name.into()));
        }
        if program.starts_with(SNAP_PROGRAMS) {
            return Some(Package::Snap(name.into()));
        }
        program.metadata().ok().filter(|file| file.len() <= LARGEST_SCRIPT)?;
        let script = std::fs::read_to_string(program).ok()?;
        let started = script.lines().find_map(|line| line.trim().strip_prefix("exec ")?.strip_prefix(SNAP_PROGRAMS))?;
        Some(Package::Snap(started.split_whitespace().next()?.into()))
    }

    pub(super) fn program(&self) -> Option<PathBuf> {
        match self {
            Package::Snap(name) => which::which(format!("{SNAP_PROGRAMS}{name}")).ok(),
            Package::Flatpak(id) => {
                let installations = dirs::data_dir().into_iter().chain(["/var/lib".into()]);
                installations.map(|root| root.join(FLATPAK_PROGRAMS).join(id)).find(|program| program.exists())
            }
        }
    }

    /// Where tabvalet keeps what this browser must read. It has the same path inside the confinement.
    pub fn folder(&self) -> Option<PathBuf> {
        Some(real_home()?.join(match self {
            Package::Snap(name) => format!("snap/{name}/common/tabvalet"),
            Package::Flatpak(id) => format!(".var/app/{id}/data/tabvalet"),
        }))
    }
}

/// The folder that stands in for `usual`, if the browser is confined and cannot read that.
pub fn readable_by(package: Option<Package>, usual: PathBuf) -> PathBuf {
    match package.and_then(|package| package.folder()) {
        Some(folder) if !usual.starts_with(&folder) => {
            let name = usual.file_name().unwrap_or_default().display();
            folder.join(format!("{name}-{}", &sha256_hex(usual.as_os_str().as_encoded_bytes())[..8]))
        }
        _ => usual,
    }
}

/// Without links, as a profile's folder is. On some systems `/home` is one.
pub(super) fn real_home() -> Option<PathBuf> {
    dunce::canonicalize(dirs::home_dir()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_is_told_by_its_profile() {
        let of = |folder: &str| Package::holding(&Path::new("/home/ada").join(folder), Path::new("/home/ada"));
        assert_eq!(of("snap/firefox/common/.mozilla/firefox/a.default"), Some(Package::Snap("firefox".into())));
        assert_eq!(of(".var/app/com.brave.Browser/config"), Some(Package::Flatpak("com.brave.Browser".into())));
        assert_eq!([of(".config/chromium"), of("snapshots/firefox")], [None, None]);
    }

    #[test]
    fn a_package_is_told_by_its_program() {
        let of = |program: &str| Package::of_program(Path::new(program));
        assert_eq!(of("/snap/bin/chromium"), Some(Package::Snap("chromium".into())));
        let flatpak = of("/var/lib/flatpak/exports/bin/org.mozilla.firefox");
        assert_eq!(flatpak, Some(Package::Flatpak("org.mozilla.firefox".into())));
        let script = tempfile::NamedTempFile::new().unwrap();
        for (text, package) in [
            ("#!/bin/sh\nexec /snap/bin/firefox \"$@\"\n", Some(Package::Snap("firefox".into()))),
            ("#!/bin/sh\n# Not /snap/bin/firefox\nexec /usr/lib/firefox/firefox \"$@\"\n", None),
        ] {
            std::fs::write(&script, text).unwrap();
            assert_eq!(Package::of_program(script.path()), package);
        }
    }

    #[test]
    fn each_folder_has_a_stand_in_of_its_own() {
        let snap = || Some(Package::Snap("firefox".into()));
        let [one, other] = ["/a/unpacked", "/b/unpacked"].map(|usual| readable_by(snap(), usual.into()));
        assert!(one != other && one.starts_with(real_home().unwrap().join("snap/firefox/common")));
        assert_eq!(readable_by(snap(), one.clone()), one);
        assert_eq!(readable_by(None, "/a/unpacked".into()), Path::new("/a/unpacked"));
    }
}
