//! Starting a browser as a person would have it: before the tool, in its usual place, and off the network.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::ScratchHome;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Browser {
    Chrome,
    Firefox,
}

/// How the person's browser differs from the usual: remote debugging on, with no dialog.
#[derive(Default, Clone)]
pub struct Setup {
    /// Instead of the usual flags for remote debugging.
    pub debugging_flags: Option<Vec<String>>,
    /// Chrome: turn on the switch of chrome://inspect.
    pub switch_on: bool,
    pub flags: Vec<String>,
    /// Firefox: further lines of user.js. Chrome: the profile's Preferences file.
    pub preferences: String,
    /// Further tabs, as paths on the server.
    pub tabs: Vec<String>,
    /// The same on other sites, each as a host and a path.
    pub tabs_on_sites: Vec<(String, String)>,
    /// Confine it to this folder of the home, as a Snap or a Flatpak is.
    pub confined_to: Option<&'static str>,
}

impl Setup {
    pub fn with_debugging_flags(flags: &[&str]) -> Setup {
        Setup { debugging_flags: Some(flags.iter().map(|&flag| flag.into()).collect()), ..Setup::default() }
    }
}

const CHROME_FLAGS: &[&str] = &[
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--password-store=basic",
    "--hide-crash-restore-bubble",
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost",
    // Hides the warning bar about the flags above.
    "--test-type",
    // Work that only costs time here. Chrome's own pages for the toolbar alone double what a window costs.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,\
     SpareRendererForSitePerProcess,OptimizationHints,Translate,MediaRouter,AutofillServerCommunication",
    "--wm-window-animations-disabled",
    "--animation-duration-scale=0",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--window-size=1100,800",
];

pub const FIREFOX_PREFERENCES: &str = include_str!("firefox-user.prefs");
/// No extension can make a split view in Firefox, and it comes without a shortcut.
const FIREFOX_SHORTCUTS: &str = r#"{"key_addTabSplitView": {"modifiers": "accel,alt", "key": "S"}}"#;

impl Browser {
    pub fn name(self) -> &'static str {
        match self {
            Browser::Chrome => "chrome",
            Browser::Firefox => "firefox",
        }
    }

    pub fn profile(self, home: &ScratchHome) -> PathBuf {
        home.path(match self {
            Browser::Chrome => ".config/google-chrome",
            Browser::Firefox => ".mozilla/firefox/person.default",
        })
    }

    pub fn program(self) -> PathBuf {
        let names = match self {
            Browser::Chrome => ["chromium", "google-chrome"],
            Browser::Firefox => ["firefox-esr", "firefox"],
        };
        let found = names.into_iter().find_map(|name| which::which(name).ok());
        found.unwrap_or_else(|| panic!("{} is not installed: scripts/test installs it", names[0]))
    }

    pub fn offline_chrome_flags() -> Vec<&'static str> {
        CHROME_FLAGS.iter().copied().chain(rustix::process::geteuid().is_root().then_some("--no-sandbox")).collect()
    }

    /// Its profile lies in that folder, with a link to it in the usual place.
    fn confined(self, home: &ScratchHome, folder: &str) -> Command {
        let (own, usual) = (home.path(folder), self.profile(home));
        [&own, &usual].iter().for_each(|folder| std::fs::create_dir_all(folder).unwrap());
        std::fs::rename(&usual, own.join("profile")).unwrap();
        std::os::unix::fs::symlink(own.join("profile"), &usual).unwrap();
        let mut bwrap = home.program("bwrap");
        bwrap.args(["--dev-bind", "/", "/", "--tmpfs", "/tmp", "--bind", "/tmp/.X11-unix", "/tmp/.X11-unix"]);
        bwrap.arg("--tmpfs").arg(home.path("")).arg("--bind").args([&own, &own]);
        bwrap.arg("--symlink").args([own.join("profile"), usual]).arg("--dir").arg(home.path("tmp"));
        bwrap
            .args(folder.starts_with(".var/app").then_some(["--unshare-pid", "--proc", "/proc"]).into_iter().flatten());
        bwrap.arg(self.program());
        bwrap
    }

    pub fn command(self, home: &ScratchHome, setup: &Setup) -> Command {
        let profile = self.profile(home);
        let mut command = match setup.confined_to {
            Some(folder) => self.confined(home, folder),
            None => home.program(self.program()),
        };
        let usual_flags: &[&str] = match self {
            Browser::Chrome => {
                if setup.switch_on {
                    home.write(
                        profile.join("Local State"),
                        r#"{"devtools":{"remote_debugging":{"user-enabled":true}}}"#,
                    );
                }
                if !setup.preferences.is_empty() && !profile.exists() {
                    home.write(profile.join("Default/Preferences"), &setup.preferences);
                }
                command.args(Browser::offline_chrome_flags()).arg(format!("--user-data-dir={}", profile.display()));
                if setup.switch_on { &[] } else { &["--remote-debugging-port=0"] }
            }
            Browser::Firefox => {
                home.write(profile.join("user.js"), format!("{FIREFOX_PREFERENCES}{}", setup.preferences));
                home.write(profile.join("customKeys.json"), FIREFOX_SHORTCUTS);
                command.args(["--no-remote", "--profile"]).arg(&profile);
                &["--marionette", "--remote-debugging-port", "0"]
            }
        };
        match &setup.debugging_flags {
            Some(flags) => command.args(flags),
            None => command.args(usual_flags),
        };
        command.args(&setup.flags).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}
