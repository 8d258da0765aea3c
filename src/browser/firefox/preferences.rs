//! Firefox's preferences: those of a launched profile, and what automation did to the person's.

use std::collections::HashMap;
use std::path::Path;

use crate::browser::{Kind, Profile, Reach};
use crate::error::Result;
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

pub fn write_for_launch(profile: &Path, scratch: bool) -> Result<()> {
    let preferences = [FOR_LAUNCH, if scratch { FOR_SCRATCH } else { "" }].concat();
    write_atomically(&profile.join("user.js"), preferences.as_bytes())
}

/// The person's protections that remote debugging has switched off in this profile.
pub fn lowered_protections(profile: &Profile) -> Vec<&'static str> {
    if profile.kind != Kind::Firefox {
        return Vec::new();
    }
    let read = |name| std::fs::read_to_string(profile.folder.join(name)).unwrap_or_default();
    let text = [read("prefs.js"), read("user.js")].join("\n");
    let preferences: HashMap<_, _> = text.lines().filter_map(parse_line).collect();
    let is = |name: &str, value: &str| preferences.get(name) == Some(&value);
    // They apply from the start, before Firefox has saved them; and after a crash they stay.
    let applied_now = profile.reach() == Reach::Ready && !is("remote.prefs.recommended", "false");
    let left_behind = is("app.update.disabledForTesting", "true");
    let lowered = PROTECTIONS.iter().filter(|(_, name, value)| applied_now || (left_behind && is(name, value)));
    lowered.map(|&(protection, ..)| protection).collect()
}

fn parse_line(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix("user_pref(")?.split_once(',')?;
    Some((name.trim().trim_matches(['"', '\'']), rest.split_once(')')?.0.trim()))
}
