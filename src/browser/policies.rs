//! The enterprise policies that switch off remote debugging or unpacked extensions.

use serde_json::Value;

use super::{Kind, Profile};

const NO_DEBUGGING: &str = "remote debugging";
const NO_EXTENSION: &str = "tabvalet's extension";

/// Where each product's policies are on Linux, macOS and Windows. Its name starts with the first column.
const PLACES: &[(&str, &str, &str, &str)] = &[
    ("Chrome", "/etc/opt/chrome", "com.google.Chrome", r"Google\Chrome"),
    ("Chromium", "/etc/chromium", "org.chromium.Chromium", "Chromium"),
    ("Edge", "/etc/opt/edge", "com.microsoft.Edge", r"Microsoft\Edge"),
    ("Brave", "/etc/brave", "com.brave.Browser", r"BraveSoftware\Brave"),
    ("Firefox", "/etc/firefox", "org.mozilla.firefox", r"Mozilla\Firefox"),
];

impl Profile {
    /// Each policy that is in the way, with what it switches off.
    pub(super) fn hindering_policies(&self) -> Vec<(&'static str, &'static str)> {
        let place = PLACES.iter().find(|(product, ..)| self.product.starts_with(product));
        let mut sets = place.map(of_system).unwrap_or_default();
        let installation = super::firefox::installation_of(&self.folder);
        sets.extend(installation.and_then(|folder| json_at(&folder.join("distribution/policies.json"))));
        let mut found = Vec::from_iter(sets.iter().flat_map(|set| hindering(self.kind, set)));
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn hindering(kind: Kind, set: &Value) -> Vec<(&'static str, &'static str)> {
    // Firefox's files wrap the set. The registry has numbers for booleans, and keys for lists.
    let set = set.get("policies").unwrap_or(set);
    let is = |value: &Value, wanted: bool| *value == wanted || *value == u8::from(wanted);
    let lists = |name: &str, entry: &str| match &set[name] {
        Value::Object(numbered) => numbered.values().any(|listed| listed == entry),
        list => list.as_array().is_some_and(|list| list.iter().any(|listed| listed == entry)),
    };
    let blocks_all = set["ExtensionSettings"]["*"]["installation_mode"] == "blocked";
    let judged = match kind {
        Kind::Chrome => vec![
            ("RemoteDebuggingAllowed", NO_DEBUGGING, is(&set["RemoteDebuggingAllowed"], false)),
            ("DeveloperToolsAvailability", NO_DEBUGGING, set["DeveloperToolsAvailability"] == 2),
            ("ExtensionDeveloperModeSettings", NO_EXTENSION, set["ExtensionDeveloperModeSettings"] == 1),
            ("ExtensionInstallBlocklist", NO_EXTENSION, lists("ExtensionInstallBlocklist", "*")),
            ("ExtensionSettings", NO_EXTENSION, blocks_all),
        ],
        Kind::Firefox => vec![
            ("DisableDeveloperTools", NO_DEBUGGING, is(&set["DisableDeveloperTools"], true)),
            ("InstallAddonsPermission", NO_EXTENSION, is(&set["InstallAddonsPermission"]["Default"], false)),
            ("ExtensionSettings", NO_EXTENSION, blocks_all),
        ],
    };
    judged.into_iter().filter(|&(.., hinders)| hinders).map(|(name, what, _)| (name, what)).collect()
}

fn json_at(path: &std::path::Path) -> Option<Value> {
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}

#[cfg(all(unix, not(target_os = "macos")))]
fn of_system((_, folder, ..): &(&str, &str, &str, &str)) -> Vec<Value> {
    let folders = ["policies", "policies/managed"].map(|inner| std::fs::read_dir(format!("{folder}/{inner}")));
    folders.into_iter().flatten().flatten().flatten().filter_map(|file| json_at(&file.path())).collect()
}

#[cfg(target_os = "macos")]
fn of_system((_, _, domain, _): &(&str, &str, &str, &str)) -> Vec<Value> {
    let for_whom = [String::new(), std::env::var("USER").unwrap_or_default()];
    let files = for_whom.map(|user| format!("/Library/Managed Preferences/{user}/{domain}.plist"));
    files.into_iter().flat_map(plist::from_file).collect()
}

#[cfg(windows)]
fn of_system((.., key): &(&str, &str, &str, &str)) -> Vec<Value> {
    use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};

    fn read(key: &Key) -> Value {
        // A dictionary is a string of JSON.
        let parsed = |text: String| serde_json::from_str(&text).unwrap_or(Value::String(text));
        let values = key.values().into_iter().flatten().filter_map(|(name, _)| {
            let value = key.get_u32(&name).map(Value::from).or_else(|_| key.get_string(&name).map(parsed));
            Some((name, value.ok()?))
        });
        let keys = key.keys().into_iter().flatten();
        values.chain(keys.filter_map(|name| key.open(&name).ok().map(|inner| (name, read(&inner))))).collect()
    }
    let path = format!(r"SOFTWARE\Policies\{key}");
    [LOCAL_MACHINE, CURRENT_USER].iter().flat_map(|root| root.open(&path)).map(|key| read(&key)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn names(kind: Kind, set: Value) -> Vec<&'static str> {
        hindering(kind, &set).into_iter().map(|(name, _)| name).collect()
    }

    #[test]
    fn policies_count_as_files_and_as_the_registry_give_them() {
        for set in [
            json!({"RemoteDebuggingAllowed": false, "ExtensionInstallBlocklist": ["abc", "*"]}),
            json!({"RemoteDebuggingAllowed": 0, "ExtensionInstallBlocklist": {"1": "*"}}),
        ] {
            assert_eq!(names(Kind::Chrome, set), ["RemoteDebuggingAllowed", "ExtensionInstallBlocklist"]);
        }
        let firefox = json!({"policies": {"ExtensionSettings": {"*": {"installation_mode": "blocked"}}}});
        assert_eq!(names(Kind::Firefox, firefox), ["ExtensionSettings"]);
    }

    #[test]
    fn policies_that_allow_are_not_named() {
        let set =
            json!({"RemoteDebuggingAllowed": 1, "DeveloperToolsAvailability": 1, "ExtensionInstallBlocklist": ["abc"]});
        assert_eq!(names(Kind::Chrome, set), [""; 0]);
        assert_eq!(names(Kind::Firefox, json!({"policies": {"DisableDeveloperTools": false}})), [""; 0]);
    }
}
