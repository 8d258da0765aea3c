//! Firefox's preferences: those of a launched profile, and what automation did to the person's.

use std::collections::HashMap;
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::browser::{Kind, Profile, Reach};
use crate::error::{Code, Context, Result};
use crate::home::write_atomically;

const FOR_LAUNCH: &str = r#"// Written by tabvalet at each launch.
user_pref("remote.prefs.recommended", false);
user_pref("marionette.port", 0);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("browser.startup.page", 0);
user_pref("browser.sessionstore.resume_from_crash", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("termsofuse.bypassNotification", true);
"#;

/// Loopback never goes through a proxy, so one that is not there keeps a scratch browser off the network.
const FOR_SCRATCH: &str = r#"user_pref("network.proxy.type", 1);
user_pref("network.proxy.socks", "127.0.0.1");
user_pref("network.proxy.socks_port", 9);
user_pref("network.proxy.socks5_remote_dns", true);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.dns.disabled", true);
user_pref("signon.rememberSignons", false);
"#;

/// What Firefox's automation preferences switch off: the protection, its preference and the lowered value.
const PROTECTIONS: &[(&str, &str, &str)] = &[
    ("Safe Browsing", "browser.safebrowsing.malware.enabled", "false"),
    ("updates", "app.update.disabledForTesting", "true"),
    ("the popup blocker", "dom.disable_open_during_load", "false"),
    ("tracking protection", "privacy.trackingprotection.enabled", "false"),
    ("password saving", "signon.rememberSignons", "false"),
];

/// Only automation sets this, so it shows that its preferences are still in the profile.
const LEFT_BEHIND: (&str, &str) = ("app.update.disabledForTesting", "true");

/// What an everyday profile needs before it is started with remote debugging.
const FOR_EVERYDAY: [(&str, &str); 2] = [("remote.prefs.recommended", "false"), ("marionette.port", "0")];

/// How the names start of further preferences that automation sets to `false`, and that bear on safety.
const SWITCHED_OFF: &[&str] = &[
    "browser.safebrowsing.",
    "extensions.systemAddon.update.",
    "extensions.update.",
    "privacy.trackingprotection.pbmode.",
    "security.certerrors.mitm.",
    "security.fileuri.",
    "security.remote_settings.",
    "signon.management.page.",
];

/// The others that bear on safety, with the values that automation gives them.
const LOOSENED: &[(&str, &str)] = &[
    ("dom.file.createInChild", "true"),
    ("dom.input_events.security.minNumTicks", "0"),
    ("dom.input_events.security.minTimeElapsedInMS", "0"),
    ("dom.permissions.testing.enabled", "true"),
    ("extensions.autoDisableScopes", "0"),
    ("focusmanager.testmode", "true"),
    ("geo.provider.testing", "true"),
    ("remote.prefs.recommended.applied", "true"),
    ("security.notification_enable_delay", "0"),
];

/// Readies a profile that is not running. Returns the names of the preferences that it has reset.
pub fn make_safe(profile: &Path) -> Result<Vec<String>> {
    let user_js = profile.join("user.js");
    let own = read(&user_js)?;
    let set: HashMap<_, _> = own.lines().filter_map(parse_line).collect();
    let missing = FOR_EVERYDAY.iter().filter(|(name, value)| set.get(name) != Some(value));
    let lines: String = missing.map(|(name, value)| format!("user_pref(\"{name}\", {value});\n")).collect();
    if !lines.is_empty() {
        // Appended, because the file is the person's and may be a link. Its last value of a preference counts.
        let added = format!("\n// Added by tabvalet, so that remote debugging leaves the protections on.\n{lines}");
        let file = std::fs::OpenOptions::new().create(true).append(true).open(&user_js);
        file.and_then(|mut file| file.write_all(added.as_bytes())).or_code(Code::FileError, user_js.display())?;
    }
    reset_leftovers(profile)
}

/// Firefox takes its automation preferences back only when it quits in good order.
fn reset_leftovers(profile: &Path) -> Result<Vec<String>> {
    let saved = read(&profile.join("prefs.js"))?;
    if !saved.lines().any(|line| parse_line(line) == Some(LEFT_BEHIND)) {
        return Ok(Vec::new());
    }
    let (reset, kept): (Vec<_>, Vec<_>) = saved.split_inclusive('\n').partition(|line| is_lowered(line));
    write_atomically(&profile.join("prefs.js.before-tabvalet"), saved.as_bytes())?;
    write_atomically(&profile.join("prefs.js"), kept.concat().as_bytes())?;
    Ok(reset.into_iter().filter_map(parse_line).map(|(name, _)| name.to_owned()).collect())
}

fn is_lowered(line: &str) -> bool {
    let Some((name, value)) = parse_line(line) else { return false };
    let names_no_server =
        ["://%(server)s/", "://{server}/", "#remote-settings-dummy"].iter().any(|it| line.contains(it));
    names_no_server
        || PROTECTIONS.iter().any(|&(_, lowered, to)| (lowered, to) == (name, value))
        || LOOSENED.contains(&(name, value))
        || (value == "false" && SWITCHED_OFF.iter().any(|start| name.starts_with(start)))
}

fn read(path: &Path) -> Result<String> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        text => text.or_code(Code::FileError, path.display()),
    }
}

pub fn write_for_launch(profile: &Path, scratch: bool) -> Result<()> {
    let preferences = [FOR_LAUNCH, if scratch { FOR_SCRATCH } else { "" }].concat();
    write_atomically(&profile.join("user.js"), preferences.as_bytes())
}

/// The person's protections that remote debugging has switched off in this profile.
pub fn lowered_protections(profile: &Profile) -> Vec<&'static str> {
    if profile.kind != Kind::Firefox {
        return Vec::new();
    }
    let text = saved_in(profile);
    let preferences: HashMap<_, _> = text.lines().filter_map(parse_line).collect();
    let is = |name: &str, value: &str| preferences.get(name) == Some(&value);
    // They apply from the start, before Firefox has saved them; and after a crash they stay.
    let applied_now = profile.reach() == Reach::Ready && !is("remote.prefs.recommended", "false");
    let left_behind = is(LEFT_BEHIND.0, LEFT_BEHIND.1);
    let lowered = PROTECTIONS.iter().filter(|(_, name, value)| applied_now || (left_behind && is(name, value)));
    lowered.map(|&(protection, ..)| protection).collect()
}

pub fn asks_where_to_save(profile: &Profile) -> bool {
    let text = saved_in(profile);
    let preferences: HashMap<_, _> = text.lines().filter_map(parse_line).collect();
    preferences.get("browser.download.useDownloadDir") == Some(&"false")
        || preferences.get("browser.download.always_ask_before_handling_new_types") == Some(&"true")
}

/// The lines of both files, those that win last.
fn saved_in(profile: &Profile) -> String {
    ["prefs.js", "user.js"].map(|name| read(&profile.folder.join(name)).unwrap_or_default()).join("\n")
}

fn parse_line(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix("user_pref(")?.split_once(',')?;
    Some((name.trim().trim_matches(['"', '\'']), rest.split_once(')')?.0.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWN: &str = "user_pref(\"browser.startup.page\", 3);\n";
    const LOWERED: &str = "user_pref(\"browser.safebrowsing.phishing.enabled\", false);\n";

    fn after_making_safe(prefs_js: &str) -> (String, String) {
        let profile = tempfile::tempdir().unwrap();
        std::fs::write(profile.path().join("prefs.js"), prefs_js).unwrap();
        std::fs::write(profile.path().join("user.js"), "// mine").unwrap();
        for _ in 0..2 {
            make_safe(profile.path()).unwrap();
        }
        (read(&profile.path().join("prefs.js")).unwrap(), read(&profile.path().join("user.js")).unwrap())
    }

    #[test]
    fn the_persons_own_choices_stay() {
        let (prefs_js, user_js) = after_making_safe(&[OWN, LOWERED].concat());
        assert_eq!(prefs_js, [OWN, LOWERED].concat());
        assert!(user_js.starts_with("// mine\n"));
        assert_eq!(Vec::from_iter(user_js.lines().filter_map(parse_line)), FOR_EVERYDAY);
    }

    #[test]
    fn what_automation_left_behind_is_reset() {
        let marks = "user_pref(\"app.update.disabledForTesting\", true);\n\
            user_pref(\"extensions.update.url\", \"http://%(server)s/extensions-dummy/updateURL\");\n";
        assert_eq!(after_making_safe(&[marks, OWN, LOWERED].concat()).0, OWN);
    }
}
