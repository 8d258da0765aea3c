//! Addresses that belong to the browsers themselves.

use url::Url;

/// Where extensions are installed from, as a host and the start of a path.
pub const EXTENSION_STORES: &[(&str, &str)] = &[
    ("chromewebstore.google.com", "/"),
    ("chrome.google.com", "/webstore"),
    ("addons.mozilla.org", "/"),
    ("microsoftedge.microsoft.com", "/addons"),
    ("addons.opera.com", "/"),
];

/// Whether it is what Firefox shows in place of a page whose process has died.
pub fn is_crash_page(url: &Url) -> bool {
    (url.scheme(), url.path()) == ("about", "tabcrashed")
}

/// Whether it is what a browser shows in place of a page that failed to load.
pub fn is_error_page(url: &Url) -> bool {
    matches!((url.scheme(), url.path()), ("chrome-error", _) | ("about", "neterror" | "certerror"))
}
