//! What the daemon keeps for one browser profile.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::browser::{Browser, Package, readable_by};
use crate::home::{Home, write_atomically};
use crate::util::sha256_hex;

pub struct Folder {
    pub(super) path: PathBuf,
    /// What confines the browser.
    pub(super) package: Option<Package>,
}

/// Which of a Chrome's profiles has the folder that is named after the browser alone.
#[derive(Serialize, Deserialize)]
struct Owner {
    version: u32,
    directory: String,
}

impl Folder {
    const ALL: &str = "extension";

    /// Each of a Chrome's profiles has settings of its own. The first to be used takes over those kept for the browser.
    pub fn of(home: &Home, browser: &Browser) -> Folder {
        let named = |suffix: &str| Folder {
            path: home.join(Self::ALL).join(browser.profile.id() + suffix),
            package: browser.profile.package(),
        };
        match browser.chrome_profile().map(|profile| profile.directory) {
            Some(directory) if !named("").claim_for(&directory) => named(&format!("-{}", &sha256_hex(directory)[..8])),
            _ => named(""),
        }
    }

    /// Whether the folder is that profile's, as it becomes if it is nobody's yet.
    fn claim_for(&self, directory: &str) -> bool {
        let path = self.path.join("profile.json");
        match std::fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).is_ok_and(|owner: Owner| owner.directory == directory),
            Err(_) => {
                let owner = serde_json::json!(Owner { version: 1, directory: directory.to_owned() });
                write_atomically(&path, owner.to_string().as_bytes()).is_ok()
            }
        }
    }

    /// Of every profile that this home has been used with.
    pub fn all(home: &Home) -> impl Iterator<Item = Folder> {
        std::fs::read_dir(home.join(Self::ALL))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| Folder { path: entry.path(), package: None })
    }

    /// The settings that the profile's extension gave last.
    pub fn kept_settings(&self) -> Settings {
        Settings::kept_at(&self.settings_file())
    }

    pub fn settings_file(&self) -> PathBuf {
        self.path.join("settings.json")
    }

    /// What the browser loads.
    pub fn unpacked(&self) -> PathBuf {
        readable_by(self.package.clone(), self.path.join("unpacked"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::released;

    #[test]
    fn the_released_settings_open_whole() {
        let (_folder, home) = released::home();
        let folder = Folder::all(&home).next().unwrap();
        let mut stored = released::json_at(&folder.settings_file());
        // The migration hides titles, which version 1 showed without asking.
        (stored["version"], stored["show_titles"]) = (2.into(), false.into());
        released::assert_whole(&folder.kept_settings(), &stored);
        assert!(folder.claim_for("Default"), "the first profile to be used takes them over");
    }
}
