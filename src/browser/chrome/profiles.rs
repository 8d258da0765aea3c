//! The profiles of one Chrome, as its user-data directory lists them, and the caller's choice among them.

use std::fmt;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::util::{one_line, printable};

/// One identity in a Chrome. All of them share a process, a debugging socket and a user-data directory.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, serde::Deserialize)]
pub struct ChromeProfile {
    /// Its folder in the user-data directory, such as `Profile 1`.
    pub directory: String,
    /// As in Chrome's profile menu.
    pub name: String,
}

/// What Chrome last saved of its profiles, which is up to ten seconds behind.
#[derive(Default)]
pub struct Saved {
    pub all: Vec<ChromeProfile>,
    pub open: Vec<ChromeProfile>,
}

impl Saved {
    pub fn read(user_data: &Path) -> Saved {
        let state = std::fs::read(user_data.join("Local State")).unwrap_or_default();
        let state = &serde_json::from_slice::<Value>(&state).unwrap_or_default()["profile"];
        let describe = |(directory, info): (&String, &Value)| ChromeProfile {
            directory: directory.clone(),
            name: one_line(&printable(info["name"].as_str().unwrap_or(directory)), 100),
        };
        let all = Vec::from_iter(state["info_cache"].as_object().into_iter().flatten().map(describe));
        let active = state["last_active_profiles"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let open = active.filter_map(|directory| all.iter().find(|it| it.directory == directory)).cloned().collect();
        Saved { all, open }
    }

    pub fn in_directory(&self, directory: &str) -> ChromeProfile {
        let saved = self.all.iter().find(|profile| profile.directory == directory).cloned();
        saved.unwrap_or_else(|| ChromeProfile { directory: directory.to_owned(), name: directory.to_owned() })
    }
}

impl ChromeProfile {
    /// The one of the open profiles that the caller means. `wanted` is a directory or a name.
    pub fn choose<'a>(open: &'a [ChromeProfile], wanted: Option<&str>) -> Result<&'a ChromeProfile> {
        let matching = |text: fn(&ChromeProfile) -> &str| {
            let is_wanted = |it: &&ChromeProfile| wanted.is_none_or(|w| w.to_lowercase() == text(it).to_lowercase());
            Vec::from_iter(open.iter().filter(is_wanted))
        };
        let by_directory = matching(|profile| &profile.directory);
        let meant = if by_directory.is_empty() { matching(|profile| &profile.name) } else { by_directory };
        let listed = Vec::from_iter(open.iter().map(ChromeProfile::to_string)).join(", ");
        let refusal = match meant[..] {
            [only] => return Ok(only),
            [] => Code::NoSuchProfile
                .because(format!("no open profile is called {:?}; open are {listed}", wanted.unwrap_or_default())),
            _ => Code::AmbiguousProfile.because(format!("several profiles are open: {listed}")),
        };
        Err(refusal.with_detail("chrome_profiles", open))
    }

    pub fn not_active(&self) -> Error {
        Code::ProfileNotActive.because(format!("the person is using another profile than {self}"))
    }
}

impl fmt::Display for ChromeProfile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ({})", self.name, self.directory)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_is_chosen_by_directory_or_name_and_never_guessed() {
        let open = [("Default", "Ada"), ("Profile 1", "Work"), ("Profile 2", "Ada"), ("Profile 3", "Default")]
            .map(|(directory, name)| ChromeProfile { directory: directory.into(), name: name.into() });
        let chosen = |wanted| ChromeProfile::choose(&open, wanted).map(|it| &*it.directory).map_err(|it| it.code);
        assert_eq!(chosen(Some("work")), Ok("Profile 1"));
        assert_eq!(chosen(Some("Default")), Ok("Default"));
        assert_eq!(chosen(Some("Ada")), Err(Code::AmbiguousProfile));
        assert_eq!(chosen(None), Err(Code::AmbiguousProfile));
        assert_eq!(chosen(Some("")), Err(Code::NoSuchProfile));
        assert_eq!(ChromeProfile::choose(&open[..1], None).unwrap(), &open[0]);
    }
}
