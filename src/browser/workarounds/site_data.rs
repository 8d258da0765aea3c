//! What the profile holds of a site's. BiDi lists cookies, but knows nothing of other stored data.

use std::io::ErrorKind;
use std::path::Path;

use serde_json::json;
use url::Origin;

use crate::bidi::ContextId;
use crate::bidi::storage::{CookieHost, GetCookies};
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Engine};
use crate::error::{Code, Context, Result};

impl Browser {
    /// The host of each cookie in the profile that this tab belongs to.
    pub async fn cookie_hosts(&self, tab: &ContextId) -> Result<Vec<CookieHost>> {
        if let Engine::Chrome(_) = self.engine {
            // The mapper would list those of whichever profile was used last.
            return self.cdp().get(Recipient::Scope, "Tabvalet.cookieHosts", json!({"targetId": tab}), "cookies").await;
        }
        // In a task of its own, which keeps the cookies' values out of the command's trace.
        let client = self.client.clone();
        let listing = tokio::spawn(async move { client.send(&GetCookies {}).await });
        Ok(listing.await.or_code(Code::Internal, "listing cookies")??.cookies)
    }

    /// Whether an origin has local storage, a database, a cache or a service worker. It fails if that cannot be told.
    pub async fn has_site_data(&self, origin: &Origin) -> Result<bool> {
        let origin = origin.ascii_serialization();
        match &self.engine {
            Engine::Chrome(chrome) => {
                let params = json!({"origin": origin, "browserContextId": chrome.pin.context});
                self.cdp().get(Recipient::Scope, "Tabvalet.hasSiteData", params, "found").await
            }
            Engine::Firefox(_) => has_storage_folder(&self.profile.folder, &origin),
            Engine::Grid(_) => Err(Code::Unsupported.because("a grid's profile is out of reach")),
        }
    }
}

/// Firefox keeps an origin's data in a folder that is named after it, and after its container if it has one.
fn has_storage_folder(profile: &Path, origin: &str) -> Result<bool> {
    let (name, storage) = (origin.replace([':', '/'], "+"), profile.join("storage"));
    let folders = match std::fs::read_dir(storage.join("default")) {
        Err(error) if error.kind() == ErrorKind::NotFound && storage.is_dir() => return Ok(false),
        listed => listed.or_code(Code::FileError, "the profile's storage")?,
    };
    let is_its_own = |folder: &str| folder.split('^').next() == Some(&name) && !folder.contains("partitionKey=");
    Ok(folders.flatten().any(|folder| is_its_own(&folder.file_name().to_string_lossy())))
}
