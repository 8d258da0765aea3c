//! Hosts, compared after parsing.

use std::fmt;
use std::str::FromStr;

use url::{Host, Url};

/// A host in its one canonical spelling. As a rule it covers its subdomains, and every port unless it names one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Domain {
    host: Host,
    port: Option<u16>,
}

impl Domain {
    /// The site that a URL reaches or, for a blob, that made it.
    pub fn of(url: &Url) -> Option<Domain> {
        match url.origin() {
            url::Origin::Tuple(_, host, port) => Some(Domain { host: canonical(host), port: Some(port) }),
            url::Origin::Opaque(_) => None,
        }
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    pub fn port(&self) -> Option<u16> {
        self.port
    }

    pub fn covers(&self, site: &Domain) -> bool {
        let same_host = match (&self.host, &site.host) {
            (Host::Domain(rule), Host::Domain(name)) => {
                name.strip_suffix(rule.as_str()).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            }
            (rule, address) => rule == address,
        };
        same_host && (self.port.is_none() || self.port == site.port)
    }
}

fn canonical(host: Host) -> Host {
    match host {
        // Without its dots a name may be an address.
        Host::Domain(name) => Host::parse(name.trim_matches('.')).unwrap_or(Host::Domain(name)),
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or(Host::Ipv6(address), Host::Ipv4),
        address => address,
    }
}

impl FromStr for Domain {
    type Err = String;

    /// Takes what people paste: `*.example.com`, `https://Example.com/path`, `bücher.example:8443`.
    fn from_str(text: &str) -> Result<Domain, String> {
        let invalid = || format!("{text:?} is not a domain such as example.com or localhost:3000");
        let rest = text.trim().split_once("://").map_or(text.trim(), |(_, rest)| rest);
        let rest = rest.strip_prefix("*.").or(rest.strip_prefix('.')).unwrap_or(rest);
        // A parser drops its scheme's default port, so ask two schemes for it.
        let [http, https] = ["http", "https"].map(|scheme| Url::parse(&format!("{scheme}://{rest}")));
        let (http, https) = http.ok().zip(https.ok()).ok_or_else(invalid)?;
        let host = canonical(http.host().ok_or_else(invalid)?.to_owned());
        if matches!(&host, Host::Domain(name) if name.starts_with('.') || name.contains('*')) {
            return Err(invalid());
        }
        Ok(Domain { host, port: http.port().or(https.port()) })
    }
}

impl serde::Serialize for Domain {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({"host": self.host.to_string(), "port": self.port}).serialize(serializer)
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            None | Some(80 | 443) => write!(f, "{}", self.host),
            Some(port) => write!(f, "{}:{port}", self.host),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn covers(rule: &str, url: &str) -> bool {
        rule.parse::<Domain>().unwrap().covers(&Domain::of(&url.parse().unwrap()).unwrap())
    }

    #[test]
    fn compares_hosts_not_spellings() {
        for (rule, url, expected) in [
            ("bücher.example", "https://xn--bcher-kva.example/", true),
            ("XN--BCHER-KVA.example.", "https://www.BÜCHER.example/", true),
            ("https://bank.example/login", "wss://bank.example:8443/", true),
            ("*.bank.example", "blob:https://a.bank.example/1", true),
            ("..bank.example", "https://bank.example/", true),
            ("127.0.0.1", "http://0x7f.1/", true),
            ("127.0.0.1..", "http://127.0.0.1/", true),
            ("127.0.0.1", "http://[::ffff:127.0.0.1]/", true),
            ("bank.example:443", "https://bank.example/", true),
            ("bank.example:80", "https://bank.example/", false),
            ("localhost:3000", "http://localhost:3001/", false),
            ("bank.example", "https://bank.example@evil.example/", false),
            ("bank.example", "https://evil.example\\@bank.example/", false),
        ] {
            assert_eq!(covers(rule, url), expected, "{rule} {url}");
        }
        for rule in ["", "*", ".", "a b", "a.*.example", "a:port"] {
            assert!(rule.parse::<Domain>().is_err(), "{rule}");
        }
    }

    proptest! {
        #[test]
        fn a_rule_covers_its_domain_however_it_is_spelled(
            name in "[a-w]{1,8}\\.[a-w]{2,5}",
            sub in "([a-w]{1,5}\\.){0,2}",
            user in "([a-z.]{1,8}(:[a-z]{1,4})?@)?",
            dot in "\\.?",
            port in "(:[1-9][0-9]{0,3})?",
        ) {
            let url = format!("https://{user}{sub}{}{dot}{port}/", name.to_uppercase());
            prop_assert!(covers(&name, &url));
        }

        #[test]
        fn a_rule_covers_no_look_alike(name in "[a-w]{1,8}\\.[a-w]{2,5}", other in "[x-z]{1,5}") {
            for host in [format!("{other}{name}"), format!("{name}.{other}"), format!("{name}@{other}"), format!("{other}/{name}")] {
                let url = format!("https://{host}/");
                prop_assert!(!covers(&name, &url), "{}", url);
            }
        }
    }

    #[test]
    fn fuzzed_rules_are_refused_or_cover_their_own_host() {
        let seeds = [
            "*.bank.example",
            "https://Bücher.example:8443/a?b",
            "localhost:3000",
            "127.0.0.1",
            "[::ffff:10.0.0.1]:80",
            "a.co.uk.",
        ];
        crate::fuzz::fuzz(seeds, |text| {
            let Ok(rule) = text.parse::<Domain>() else { return false };
            let url = format!("https://{}:{}/", rule.host, rule.port.unwrap_or(443));
            assert!(covers(text, &url) && covers(&rule.to_string(), &url));
            let site = crate::session::Site::at(&url).unwrap();
            assert_eq!(site.to_string().parse(), Ok(site));
            true
        });
    }
}
