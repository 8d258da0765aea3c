//! The person's settings. The extension is their authority; the daemon keeps a copy for when the extension is missing.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::messages::Choice;
use crate::error::{Code, Context, Result};
use crate::home;

const VERSION: u32 = 2;

/// What the person allows in one browser profile. `extension-lite/settings.js` has the same fields and defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub version: u32,
    /// Whether a loan needs the person's Allow.
    pub confirm_borrows: bool,
    /// Whether `request-help` may interrupt the person.
    pub allow_help: bool,
    /// Whether the list of the person's tabs has titles also on sites that are not lent.
    pub show_titles: bool,
    /// Set by Stop all: no session starts until the person resumes.
    pub stopped: bool,
    /// The only domains that agents may reach, each with its subdomains. Empty allows all.
    pub allowed_domains: Vec<String>,
    /// Domains that agents may never reach, each with its subdomains. These win over `allowed_domains`.
    pub denied_domains: Vec<String>,
    /// Whether a session needs a loan for a site of which the profile holds cookies or data.
    pub ask_before_sign_in: bool,
    /// Whether it needs one for every other site too.
    pub ask_before_new_site: bool,
    /// The answers that hold for every session, by site.
    pub sign_ins: BTreeMap<String, Choice>,
    /// When each Deny runs out, in Unix milliseconds, by site.
    pub denied_until: BTreeMap<String, u64>,
    /// After a flood of requests for loans, the extension shows none until then.
    pub muted_until_ms: u64,
    /// Verbs that are switched off, as the command line spells them (`evaluate`, `tab borrow`).
    pub disabled_verbs: Vec<String>,
    pub allow_file_urls: bool,
    /// The only folders that uploads may come from. Empty means the caller's working and temporary folders.
    pub upload_folders: Vec<PathBuf>,
    /// Whether `session start --launch` may start a second browser.
    pub allow_launch: bool,
    pub audit: bool,
    pub activity: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            confirm_borrows: true,
            allow_help: true,
            show_titles: false,
            stopped: false,
            allowed_domains: Vec::new(),
            denied_domains: Vec::new(),
            ask_before_sign_in: true,
            ask_before_new_site: false,
            sign_ins: BTreeMap::new(),
            denied_until: BTreeMap::new(),
            muted_until_ms: 0,
            disabled_verbs: Vec::new(),
            allow_file_urls: false,
            upload_folders: Vec::new(),
            allow_launch: true,
            audit: false,
            activity: false,
        }
    }
}

impl Settings {
    /// The copy kept at `path`, or the defaults if there has never been one.
    ///
    /// A copy that cannot be read may have held any restriction, so it counts as Stop all.
    pub fn kept_at(path: &Path) -> Self {
        match Self::read(path) {
            Ok(settings) => settings,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::default(),
            Err(error) => {
                tracing::warn!("cannot read the settings in {}: {error}", path.display());
                Self { stopped: true, allow_launch: false, ..Self::default() }
            }
        }
    }

    fn read(path: &Path) -> io::Result<Self> {
        let settings: Self = serde_json::from_slice(&std::fs::read(path)?)?;
        if settings.version > VERSION {
            return Err(io::Error::other("a newer tabvalet wrote them"));
        }
        // Version 1 showed titles by default, so its `true` was nobody's choice.
        Ok(Self { version: VERSION, show_titles: settings.show_titles && settings.version > 1, ..settings })
    }

    /// Replaces the copy at `path`, whole or not at all.
    pub fn keep_at(&self, path: &Path) -> Result<()> {
        home::write_atomically(path, &serde_json::to_vec_pretty(self).or_code(Code::Internal, "the settings")?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(text: &str) -> Settings {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        std::fs::write(&path, text).unwrap();
        Settings::kept_at(&path)
    }

    #[test]
    fn a_kept_copy_comes_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        assert_eq!(Settings::kept_at(&path), Settings::default());
        let settings = Settings { denied_domains: vec!["bank.example".into()], audit: true, ..Settings::default() };
        settings.keep_at(&path).unwrap();
        assert_eq!(Settings::kept_at(&path), settings);
    }

    #[test]
    fn a_field_that_an_older_copy_lacks_has_its_default() {
        assert_eq!(kept(r#"{"version":1,"allow_help":false}"#), Settings { allow_help: false, ..Settings::default() });
    }

    #[test]
    fn version_1_opens_whole() {
        let stored = r#"{"version":1,"confirm_borrows":false,"allow_help":false,"show_titles":true,"stopped":true,
            "allowed_domains":["a.example"],"denied_domains":["b.example"],"ask_before_new_site":true,
            "disabled_verbs":["evaluate"],"allow_file_urls":true,"upload_folders":["/out"],"allow_launch":false,
            "audit":true,"activity":true}"#;
        let opened = serde_json::to_value(kept(stored)).unwrap();
        let mut expected: serde_json::Map<_, _> = serde_json::from_str(stored).unwrap();
        (expected["version"], expected["show_titles"]) = (VERSION.into(), false.into());
        expected.insert("ask_before_sign_in".to_owned(), true.into());
        expected.iter().for_each(|(name, value)| assert_eq!(&opened[name], value, "{name}"));
    }

    #[test]
    fn a_damaged_or_newer_copy_stops_everything() {
        assert!(kept(r#"{"version":1,"denied_dom"#).stopped);
        assert!(kept(r#"{"version":3}"#).stopped);
    }
}
