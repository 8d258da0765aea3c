//! Addresses as people type them, and the ones that no agent may reach.

use url::Url;

use super::Domain;
use crate::browser::own_pages::{EXTENSION_STORES, is_crash_page, is_error_page};
use crate::error::{Code, Result};
use crate::util::one_line;

/// The folder at which the live view is served, by a daemon or a gateway. No tab of an agent's may be in it.
pub const LIVE_VIEW_FOLDER: &str = "/tabvalet-live-view/";

/// Reads a URL as an address bar would: `example.com` and `localhost:3000/a` are web addresses.
pub fn parse_address(text: &str) -> Result<Url> {
    let text = text.trim();
    let invalid = |why: &dyn std::fmt::Display| {
        Code::InvalidUrl.because(format!("{:?} is not a URL: {why}", one_line(text, 200)))
    };
    let after_colon = text.split_once(':').map(|(_, rest)| rest.split(['/', '?', '#']).next().unwrap_or_default());
    let has_port = after_colon.is_some_and(|port| !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit()));
    match Url::parse(text) {
        Ok(url) if !has_port || NEVER_A_HOST.contains(&url.scheme()) => Ok(url),
        Ok(_) | Err(url::ParseError::RelativeUrlWithoutBase) => {
            if text.starts_with(['/', '.', '~', '\\']) && !text.starts_with("//") {
                return Err(invalid(&"it has no host"));
            }
            let text = text.trim_start_matches('/');
            let plain = Url::parse(&format!("http://{text}")).map_err(|why| invalid(&why))?;
            // Names that cannot have a public certificate are served without one.
            let is_local = plain.domain().is_none_or(|name| !name.contains('.') || name.ends_with(".localhost"));
            if is_local { Ok(plain) } else { Url::parse(&format!("https://{text}")).map_err(|why| invalid(&why)) }
        }
        Err(why) => Err(invalid(&why)),
    }
}

/// Schemes that can be followed by digits alone, as a host is by its port.
const NEVER_A_HOST: &[&str] = &["javascript", "data", "about", "tel", "sms", "file"];

pub fn check_destination(url: &Url, allow_files: bool) -> Result<()> {
    let refuse = |what: &str| Err(Code::UrlNotAllowed.because(format!("{what} cannot be opened by an agent")));
    match url.scheme() {
        "http" | "https" if is_extension_store(url) => refuse("an extension store"),
        "http" | "https" if url.path().contains(LIVE_VIEW_FOLDER) => {
            refuse("the live view").map_err(|error| error.with_hint("Give the link to the person who is to watch."))
        }
        "http" | "https" => Ok(()),
        "about" if url.path() == "blank" => Ok(()),
        "file" if allow_files => Ok(()),
        "file" => refuse("a file: URL").map_err(|error| {
            error.with_hint(
                "Serve it over http. The person can allow file: URLs, but never into a profile or tabvalet's home.",
            )
        }),
        "javascript" => refuse("a javascript: URL").map_err(|error| error.with_hint("Use `tabvalet evaluate`.")),
        "about" => refuse("a page of the browser's own"),
        scheme => refuse(&format!("a {scheme}: URL")),
    }
}

/// Pages also make documents of their own, and browsers show an error page in place of one that failed.
pub fn check_page(url: &Url, allow_files: bool) -> Result<()> {
    match (url.scheme(), url.path()) {
        ("data", _) | ("about", "srcdoc") => Ok(()),
        _ if is_error_page(url) => Ok(()),
        _ if is_crash_page(url) => Err(Code::TabCrashed.because("the page has crashed")),
        ("blob", inner) => Url::parse(inner).map_or(Ok(()), |inner| check_destination(&inner, allow_files)),
        _ => check_destination(url, allow_files),
    }
}

fn is_extension_store(url: &Url) -> bool {
    let path = url.path().to_ascii_lowercase();
    let is_at =
        |host: &str| Domain::of(url).zip(host.parse::<Domain>().ok()).is_some_and(|(site, store)| store.covers(&site));
    EXTENSION_STORES.iter().any(|(host, start)| path.starts_with(start) && is_at(host))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> Result<String, Code> {
        let url = parse_address(text).map_err(|error| error.code)?;
        check_destination(&url, false).map(|()| url.into()).map_err(|error| error.code)
    }

    #[test]
    fn reads_addresses_as_people_type_them() {
        for (typed, meant) in [
            ("example.com", "https://example.com/"),
            (" Example.com/a b?c:1 ", "https://example.com/a%20b?c:1"),
            ("example.com:8443/a", "https://example.com:8443/a"),
            ("example.com:80", "https://example.com:80/"),
            ("//example.com", "https://example.com/"),
            ("localhost:3000", "http://localhost:3000/"),
            ("app.localhost:3000?a", "http://app.localhost:3000/?a"),
            ("127.0.0.1:8080/a", "http://127.0.0.1:8080/a"),
            ("[::1]:8080", "http://[::1]:8080/"),
            ("HTTP://example.com", "http://example.com/"),
            ("about:blank", "about:blank"),
        ] {
            assert_eq!(check(typed).as_deref(), Ok(meant), "{typed}");
        }
    }

    #[test]
    fn refuses_what_is_no_address() {
        for typed in ["", "http://", "two words", "http://[bad", "example.com:99999", "/tmp/a.html", "./a.html"] {
            assert_eq!(check(typed), Err(Code::InvalidUrl), "{typed}");
        }
    }

    #[test]
    fn refuses_what_is_no_web_page() {
        for typed in [
            "javascript:alert(1)",
            " JavaScript:1",
            "java\nscript:alert(1)",
            "chrome://settings",
            "edge://flags",
            "about:config",
            "view-source:https://example.com",
            "chrome-extension://abc/page.html",
            "moz-extension://abc/page.html",
            "devtools://devtools/",
            "file:///etc/passwd",
            "data:text/html,a",
            "https://chromewebstore.google.com./detail",
            "https://user@ADDONS.mozilla.org:443/",
            "chrome.google.com/webstore/a",
            "127.0.0.1:4000/a/../tabvalet-live-view/#secret",
        ] {
            assert_eq!(check(typed), Err(Code::UrlNotAllowed), "{typed}");
        }
    }
}
