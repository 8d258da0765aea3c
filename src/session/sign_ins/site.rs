//! What a sign-in belongs to.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use url::{Host, Url};

use crate::session::policy::Domain;

/// A registrable domain, by the Public Suffix List, or an IP address. Cookies are shared within one, on every port.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
pub struct Site(String);

impl Site {
    /// The site that a URL reaches or, for a blob, that made it.
    pub fn of(url: &Url) -> Option<Site> {
        Domain::of(url).map(|domain| Site::around(&domain))
    }

    pub fn at(address: &str) -> Option<Site> {
        Site::of(&address.parse().ok()?)
    }

    pub fn around(domain: &Domain) -> Site {
        Site(match domain.host() {
            // A name that is a suffix itself, such as `localhost`, is its own site. So is one with an empty label.
            Host::Domain(name) => {
                psl::domain_str(name).filter(|site| !site.split('.').any(str::is_empty)).unwrap_or(name).to_owned()
            }
            address => address.to_string(),
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_loopback(&self) -> bool {
        match self.0.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback(),
            Err(_) => self.0.rsplit('.').next() == Some("localhost"),
        }
    }
}

impl FromStr for Site {
    type Err = String;

    /// Takes any host or address on the site.
    fn from_str(text: &str) -> Result<Site, String> {
        let domain = text.parse().map_err(|_| format!("{text:?} is not a site such as example.com"))?;
        Ok(Site::around(&domain))
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_a_registrable_domain_or_an_address() {
        for (url, site) in [
            ("https://Mail.Example.com.:8443/a", "example.com"),
            ("https://www.bank.co.uk/", "bank.co.uk"),
            ("https://ada.github.io/", "ada.github.io"),
            ("wss://a.bücher.example/", "xn--bcher-kva.example"),
            ("blob:https://a.example.com/1", "example.com"),
            ("https://example.com@evil.example/", "evil.example"),
            ("http://intranet/", "intranet"),
            ("http://bank..example/", "bank..example"),
            ("http://bank.0.1../", "bank.0.1.."),
            ("http://0xa.1/", "10.0.0.1"),
            ("http://[::ffff:10.0.0.1]/", "10.0.0.1"),
        ] {
            assert_eq!(Site::at(url).unwrap().as_str(), site);
        }
        assert_eq!(Site::at("about:blank"), None);
        assert_eq!(".mail.example.com".parse(), Ok(Site("example.com".into())));
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let is_loopback = |host: &str| host.parse::<Site>().unwrap().is_loopback();
        assert!(["localhost:3000", "a.b.localhost", "127.0.0.2", "[::1]"].into_iter().all(is_loopback));
        assert!(!["localhost.example", "notlocalhost", "127.0.0.1.example", "10.0.0.1"].into_iter().any(is_loopback));
    }
}
