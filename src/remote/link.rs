//! The link that pairs a browser: `wss://HOST/PATH#1.SECRET.FINGERPRINT`.
//!
//! The secret is in the fragment, which no request carries. Nothing in a link is special to a shell.

use std::fmt;
use std::str::FromStr;

use url::Url;

use super::wire::{SECRET_LENGTH, skew};
use crate::error::{Code, Error, Result};
use crate::net;

const VERSION: &str = "1";

pub struct Link {
    pub url: Url,
    pub secret: String,
    /// The fingerprint of the one certificate to believe.
    pub pin: Option<String>,
}

/// Why a gateway cannot be at this URL, if it cannot.
pub fn fault_of(url: &Url) -> Option<&'static str> {
    match url.scheme() {
        _ if !url.username().is_empty() || url.password().is_some() || url.query().is_some() => {
            Some("has a user name or a query")
        }
        "wss" => None,
        "ws" if net::is_loopback(url) => None,
        "ws" => Some("is not encrypted, which only loopback may be"),
        _ => Some("does not start with wss://"),
    }
}

impl FromStr for Link {
    type Err = Error;

    /// No error quotes the text.
    fn from_str(text: &str) -> Result<Link> {
        let invalid = |why: &str| Code::InvalidLink.because(format!("the link {why}"));
        let mut url = Url::parse(text.trim()).map_err(|_| invalid("is not a URL"))?;
        if let Some(fault) = fault_of(&url) {
            return Err(invalid(fault));
        }
        let fragment = url.fragment().unwrap_or_default().to_owned();
        url.set_fragment(None);
        let is_token = |text: &str, length| text.len() == length && text.chars().all(|c| c.is_ascii_alphanumeric());
        let (secret, pin) = match Vec::from_iter(fragment.split('.'))[..] {
            [VERSION, secret] if is_token(secret, SECRET_LENGTH) => (secret, None),
            [VERSION, secret, pin] if is_token(secret, SECRET_LENGTH) && is_token(pin, 64) => (secret, Some(pin)),
            [version, _, ..] if version != VERSION && version.parse::<u32>().is_ok() => {
                return Err(skew(format!("the link is of version {version}, and this tabvalet reads {VERSION}")));
            }
            _ => return Err(invalid("is cut short or altered")),
        };
        Ok(Link { url, secret: secret.to_owned(), pin: pin.map(str::to_owned) })
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{VERSION}.{}", self.url, self.secret)?;
        self.pin.iter().try_for_each(|pin| write!(f, ".{pin}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, Code> {
        let text = text.replace('S', &"s".repeat(SECRET_LENGTH)).replace('P', &"0".repeat(64));
        text.parse::<Link>().map(|link| assert_eq!(link.to_string(), text.trim())).map_err(|error| error.code)?;
        Ok(text)
    }

    #[test]
    fn a_link_reads_as_it_was_written() {
        for text in ["wss://a.example/#1.S.P", " wss://a.example:7443/b#1.S\n", "ws://[::1]:7/#1.S"] {
            assert!(read(text).is_ok(), "{text}");
        }
    }

    #[test]
    fn a_faulty_link_is_refused() {
        for text in [
            "",
            "wss://a.example/",
            "wss://a.example/#1.short",
            "wss://a.example/#1.S.",
            "wss://a.example/#1.S.0a",
            "ws://a.example/#1.S",
            "ws://localhost.a.example/#1.S",
            "https://a.example/#1.S",
            "wss://good.example@a.example/#1.S",
        ] {
            assert_eq!(read(text), Err(Code::InvalidLink), "{text}");
        }
        assert_eq!(read("wss://a.example/#2.S"), Err(Code::VersionSkew));
    }

    #[test]
    fn fuzzed_links_are_refused_without_their_secret_or_read_back() {
        let secret = "s".repeat(SECRET_LENGTH);
        let seeds =
            [format!("wss://a.example:7443/b#1.{secret}.{}", "0".repeat(64)), format!("ws://[::1]:7/#1.{secret}")];
        crate::fuzz::fuzz(seeds, |text| {
            let link = text.parse::<Link>().inspect_err(|error| assert!(!error.message.contains(&secret)));
            let Ok(link) = link else { return false };
            assert!(link.url.scheme() == "wss" || net::is_loopback(&link.url));
            assert_eq!(link.to_string().parse::<Link>().unwrap().to_string(), link.to_string());
            true
        });
    }
}
