//! How each browser knows an extension, and how a person loads one by hand.

use std::path::Path;

use super::Kind;

impl Kind {
    /// Whether a request from this origin can be that of the extension whose key gives it this id in Chrome.
    /// Firefox gives each extension a random origin, so there it says only that some extension has sent it.
    pub fn may_be_origin_of(self, origin: &str, id: &str) -> bool {
        match self {
            Kind::Chrome => origin.strip_prefix("chrome-extension://") == Some(id),
            Kind::Firefox => origin.starts_with("moz-extension://"),
        }
    }

    pub fn steps_to_load_extension(self, folder: &Path) -> String {
        let folder = folder.display();
        match self {
            Kind::Chrome => {
                format!("Open chrome://extensions, turn on Developer mode, and load {folder} with \"Load unpacked\".")
            }
            Kind::Firefox => format!(
                "Open about:debugging#/runtime/this-firefox, and load {folder}/manifest.json with \"Load Temporary Add-on\"."
            ),
        }
    }
}
