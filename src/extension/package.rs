//! The extension's files, embedded in the binary and unpacked for the browser to load.

use std::io::Write;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::browser::Kind;
use crate::error::{Code, Context, Result};
use crate::home;

/// Follows from the `key` in Chrome's manifest, so the extension keeps its settings whichever folder it is loaded from.
pub(super) const ID: &str = "mohalkhnocbdfbhplegkppepeicgogng";

macro_rules! embed {
    ($($name:literal),* $(,)?) => { &[$(($name, include_bytes!(concat!("../../extension-lite/", $name)))),*] };
}

const FILES: &[(&str, &[u8])] = embed![
    "api.js",
    "background/answers.js",
    "background/capture.js",
    "background/cover.js",
    "background/focus.js",
    "background/sessions.js",
    "background/link.js",
    "background/loans.js",
    "background/main.js",
    "background/questions.js",
    "background/seats.js",
    "background/tabs.js",
    "background/marker.js",
    "settings.js",
    "ui/ask.html",
    "ui/ask.js",
    "ui/capture.html",
    "ui/capture.js",
    "ui/cover.html",
    "ui/denials.js",
    "ui/dom.js",
    "ui/icon.png",
    "ui/options.html",
    "ui/options.js",
    "ui/page.js",
    "ui/popup.html",
    "ui/popup.js",
    "ui/style.css",
];

const MANIFESTS: &[(&str, &[u8])] = embed!["manifest.chrome.json", "manifest.firefox.json"];

fn manifest(kind: Kind) -> &'static [u8] {
    let wanted = format!("manifest.{kind}.json");
    MANIFESTS.iter().find(|(name, _)| *name == wanted).expect("each kind of browser has a manifest").1
}

/// Differs between any two versions of the files.
pub(super) fn build() -> String {
    hex::encode(FILES.iter().fold(Sha256::new(), |digest, (_, contents)| digest.chain_update(contents)).finalize())
}

/// Writes whichever files are missing or differ. They are not synced: the next start would mend a torn one.
pub(super) fn unpack(kind: Kind, folder: &Path, pairing: &str) -> Result<()> {
    let generated = [("manifest.json", manifest(kind)), ("pairing.json", pairing.as_bytes())];
    let unpacked = home::Home::at(folder);
    for &(name, contents) in FILES.iter().chain(&generated) {
        let path = unpacked.join(name);
        if std::fs::read(&path).is_ok_and(|present| present == contents) {
            continue;
        }
        unpacked.folder(Path::new(name).parent().unwrap_or(Path::new("")))?;
        let file = home::private_file().write(true).truncate(true).open(&path);
        file.and_then(|mut file| file.write_all(contents))
            .or_code(Code::StorageFailed, format_args!("cannot write {}", path.display()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde_json::{Value, json};

    use super::*;

    fn parsed(kind: Kind) -> Value {
        serde_json::from_slice(manifest(kind)).unwrap()
    }

    #[test]
    fn the_extension_can_reach_no_page() {
        for manifest in [parsed(Kind::Chrome), parsed(Kind::Firefox)] {
            assert_eq!(manifest["permissions"], json!(["alarms", "storage", "tabGroups", "tabs"]));
            assert_eq!(manifest["incognito"], "not_allowed");
            for key in ["host_permissions", "optional_permissions", "content_scripts", "web_accessible_resources"] {
                assert_eq!(manifest.get(key), None, "{key}");
            }
        }
    }

    #[test]
    fn chromes_id_follows_from_the_key() {
        let key = BASE64_STANDARD.decode(parsed(Kind::Chrome)["key"].as_str().unwrap()).unwrap();
        let digest = Sha256::digest(key);
        let id: String =
            digest[..16].iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|n| char::from(b'a' + n)).collect();
        assert_eq!(ID, id);
    }

    #[test]
    fn every_file_of_the_extension_is_embedded() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("extension-lite");
        for folder in ["background", "ui"] {
            for entry in std::fs::read_dir(root.join(folder)).unwrap() {
                let name = format!("{folder}/{}", entry.unwrap().file_name().display());
                assert!(FILES.iter().any(|(embedded, _)| *embedded == name), "{name}");
            }
        }
    }
}
