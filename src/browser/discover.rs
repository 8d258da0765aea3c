//! The usual places of browsers' profiles, and the choice among those found.

use std::path::{Path, PathBuf};

use super::profile::is_denied;
use super::{Kind, Profile, Reach, advice_for_system, firefox};
use crate::error::{Code, Error, Result};

/// The folders under which a system keeps applications' data.
struct Roots {
    home: PathBuf,
    /// `~/.config`, `~/Library/Application Support` or `%LOCALAPPDATA%`.
    local: PathBuf,
    /// The same, except on Windows: `%APPDATA%`.
    roaming: PathBuf,
}

/// Each product's folder under `Roots::local` on Linux, macOS and Windows.
const CHROMES: &[(&str, &str, &str, &str)] = &[
    ("Chrome", "google-chrome", "Google/Chrome", "Google/Chrome/User Data"),
    ("Chrome Beta", "google-chrome-beta", "Google/Chrome Beta", "Google/Chrome Beta/User Data"),
    ("Chrome Dev", "google-chrome-unstable", "Google/Chrome Dev", "Google/Chrome Dev/User Data"),
    ("Chrome Canary", "google-chrome-canary", "Google/Chrome Canary", "Google/Chrome SxS/User Data"),
    ("Chromium", "chromium", "Chromium", "Chromium/User Data"),
    ("Edge", "microsoft-edge", "Microsoft Edge", "Microsoft/Edge/User Data"),
    ("Brave", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser", "BraveSoftware/Brave-Browser/User Data"),
];

/// Snap and Flatpak packages, under the home folder.
const PACKAGED_CHROMES: &[(&str, &str)] = &[
    ("Chromium", "snap/chromium/common/chromium"),
    ("Brave", "snap/brave/current/.config/BraveSoftware/Brave-Browser"),
    ("Chrome", ".var/app/com.google.Chrome/config/google-chrome"),
    ("Chromium", ".var/app/org.chromium.Chromium/config/chromium"),
    ("Edge", ".var/app/com.microsoft.Edge/config/microsoft-edge"),
    ("Brave", ".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser"),
];

/// Every profile in the usual places, running or not.
pub fn discover() -> Vec<Profile> {
    let roots =
        || Some(Roots { home: dirs::home_dir()?, local: dirs::config_local_dir()?, roaming: dirs::config_dir()? });
    roots().map(|roots| profiles_under(&roots, std::env::consts::OS)).unwrap_or_default()
}

fn profiles_under(roots: &Roots, system: &str) -> Vec<Profile> {
    let installed = CHROMES.iter().map(|&(product, linux, macos, windows)| {
        let folder = match system {
            "macos" => macos,
            "windows" => windows,
            _ => linux,
        };
        (product, roots.local.join(folder))
    });
    let packaged = PACKAGED_CHROMES.iter().map(|&(product, folder)| (product, roots.home.join(folder)));
    let chromes = installed.chain(packaged).filter(|(_, folder)| folder.is_dir() || is_denied(folder));
    let chromes = chromes.map(|(product, folder)| Profile { product, ..Profile::new(Kind::Chrome, folder) });

    let firefox_roots = match system {
        "macos" => vec![roots.roaming.join("Firefox")],
        "windows" => vec![roots.roaming.join("Mozilla/Firefox")],
        _ => vec![
            roots.home.join(".mozilla/firefox"),
            roots.local.join("mozilla/firefox"),
            roots.home.join("snap/firefox/common/.mozilla/firefox"),
            roots.home.join("snap/firefox/common/.config/mozilla/firefox"),
            roots.home.join(".var/app/org.mozilla.firefox/.mozilla/firefox"),
            roots.home.join(".var/app/org.mozilla.firefox/config/mozilla/firefox"),
        ],
    };
    let firefoxes = firefox_roots.iter().flat_map(|root| firefox_profiles(root));

    let mut profiles = Vec::<Profile>::new();
    for profile in chromes.chain(firefoxes) {
        if !profiles.iter().any(|known| known.folder == profile.folder) {
            profiles.push(profile);
        }
    }
    profiles
}

/// Those that `profiles.ini` lists, wherever they are, and those beside it that it does not.
fn firefox_profiles(root: &Path) -> Vec<Profile> {
    if is_denied(root) {
        // It stands for the profiles that cannot be listed, so that the cause is told.
        return vec![Profile::new(Kind::Firefox, root.to_owned())];
    }
    let index = std::fs::read_to_string(root.join("profiles.ini")).unwrap_or_default();
    let listed = index.lines().filter_map(|line| Some(root.join(line.trim().strip_prefix("Path=")?)));
    let beside = [root.to_owned(), root.join("Profiles")].into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let folders = listed.chain(beside.map(|entry| entry.path()));
    folders.filter_map(|folder| Profile::at(&folder).ok()).filter(|profile| profile.kind == Kind::Firefox).collect()
}

/// The one browser that the caller means. `wanted` is a kind or an id.
pub fn choose(mut found: Vec<(Profile, Reach)>, wanted: Option<&str>) -> Result<Profile> {
    let wanted = wanted.map(str::to_ascii_lowercase);
    found.retain(|(profile, _)| profile.is_called(wanted.as_deref()));
    found.sort_by_key(|&(_, reach)| reach);
    let ready = found.iter().filter(|(_, reach)| *reach == Reach::Ready);
    let ready: Vec<_> = ready.map(|(profile, _)| format!("{} ({})", profile.id(), profile.product)).collect();
    match (found.into_iter().next(), wanted.as_deref()) {
        _ if ready.len() > 1 => Err(Code::AmbiguousBrowser.because(format!("several are open: {}", ready.join(", ")))),
        (Some((profile, Reach::Ready)), _) => Ok(profile),
        (Some((profile, reach)), _) => Err(profile.unreachable(reach)),
        (None, None) => Err(none_found("Chrome or Firefox")),
        (None, Some("chrome")) => Err(none_found("Chrome")),
        (None, Some("firefox")) => {
            Err(none_found("Firefox").with_hint(advice_for_system().unwrap_or(firefox::HOW_TO_START)))
        }
        (None, Some(other)) => Err(Code::NoBrowser
            .because(format!("no browser is called {other:?}"))
            .with_hint("Pass chrome, firefox or an id from `tabvalet browsers`.")),
    }
}

pub fn none_found(what: &str) -> Error {
    let error = Code::NoBrowser.because(format!("no {what} was found in the usual places"));
    advice_for_system().into_iter().fold(error, Error::with_hint)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn products_found(system: &str, files: &[&str]) -> Vec<&'static str> {
        let home = tempfile::tempdir().unwrap();
        for file in files.iter().map(|file| home.path().join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "[Profile0]\r\nPath=../../elsewhere\r\n").unwrap();
        }
        let roots = Roots { home: home.path().into(), local: home.path().join("L"), roaming: home.path().join("R") };
        profiles_under(&roots, system).iter().map(|profile| profile.product).collect()
    }

    #[test]
    fn finds_each_product_on_each_system() {
        let linux = [
            "L/google-chrome/Local State",
            "L/microsoft-edge/Local State",
            "snap/chromium/common/chromium/Local State",
            ".mozilla/firefox/profiles.ini",
            ".mozilla/firefox/Crash Reports/log",
            "elsewhere/prefs.js",
            ".var/app/org.mozilla.firefox/config/mozilla/firefox/a.default/prefs.js",
        ];
        assert_eq!(products_found("linux", &linux), ["Chrome", "Edge", "Chromium", "Firefox", "Firefox"]);
        let macos = ["L/BraveSoftware/Brave-Browser/Local State", "R/Firefox/Profiles/a.default/prefs.js"];
        assert_eq!(products_found("macos", &macos), ["Brave", "Firefox"]);
        let windows = ["L/Microsoft/Edge/User Data/Local State", "R/Mozilla/Firefox/Profiles/a.default/prefs.js"];
        assert_eq!(products_found("windows", &windows), ["Edge", "Firefox"]);
    }

    #[test]
    fn never_guesses_between_two_browsers() {
        let [chrome, firefox] = [Kind::Chrome, Kind::Firefox].map(|kind| Profile::new(kind, kind.to_string().into()));
        let both = |reach| vec![(chrome.clone(), reach), (firefox.clone(), Reach::Ready)];
        assert_eq!(choose(both(Reach::Ready), None).unwrap_err().code, Code::AmbiguousBrowser);
        assert_eq!(choose(both(Reach::Ready), Some("Firefox")).unwrap(), firefox);
        assert_eq!(choose(both(Reach::Ready), Some(&chrome.id())).unwrap(), chrome);
        assert_eq!(choose(both(Reach::NotRunning), None).unwrap(), firefox);
        assert_eq!(choose(both(Reach::DebuggingOff), Some("chrome")).unwrap_err().code, Code::DebuggingOff);
    }
}
