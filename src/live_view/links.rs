//! Who may watch what, at which address, until when.

use std::sync::Mutex;
use std::time::Duration;

use url::Url;

use crate::util::{Locked, random_id, sha256_hex, unix_ms};
use crate::verbs::watch::WatchLink;

/// 160 bits.
const SECRET_LENGTH: usize = 32;
/// Of each kind, so that an agent cannot push the person's out. The oldest gives way.
const MOST_LINKS: usize = 256;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Audience {
    /// Sees every session, and may resume one.
    Person,
    /// Has no more than whoever has this session's id.
    Session(String),
}

struct Link {
    /// Of the secret, so that the time of a comparison tells nothing about it.
    digest: String,
    page: Url,
    audience: Audience,
    expires_ms: u64,
}

#[derive(Default)]
pub struct Links(Mutex<Vec<Link>>);

impl Links {
    /// The secret is in the fragment, which no request line, log or referrer carries.
    pub fn issue(&self, page: &Url, audience: Audience, lifetime: Duration) -> WatchLink {
        let (secret, expires_ms) = (random_id(SECRET_LENGTH), unix_ms() + lifetime.as_millis() as u64);
        let mut links = self.0.locked();
        links.retain(|link| link.expires_ms > unix_ms());
        let is_alike = |link: &Link| (link.audience == Audience::Person) == (audience == Audience::Person);
        if links.iter().filter(|link| is_alike(link)).count() >= MOST_LINKS {
            links.iter().position(is_alike).map(|oldest| links.remove(oldest));
        }
        links.push(Link { digest: sha256_hex(&secret), page: page.clone(), audience, expires_ms });
        WatchLink { link: format!("{page}#{secret}"), expires_ms }
    }

    pub fn audience_of(&self, page: &Url, secret: &str) -> Option<Audience> {
        let (digest, links) = (sha256_hex(secret), self.0.locked());
        let link = links.iter().find(|link| link.digest == digest && link.page == *page && link.expires_ms > unix_ms());
        link.map(|link| link.audience.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR: Duration = Duration::from_secs(3600);

    fn secret_of(issued: &WatchLink) -> &str {
        issued.link.split_once('#').unwrap().1
    }

    #[test]
    fn a_secret_works_only_at_its_own_address_and_in_its_time() {
        let [here, gateway] = ["http://127.0.0.1:1/a/", "https://a.example/a/"].map(|page| Url::parse(page).unwrap());
        let links = Links::default();
        let [good, expired] = [HOUR, Duration::ZERO].map(|lifetime| links.issue(&here, Audience::Person, lifetime));
        assert_eq!(links.audience_of(&here, secret_of(&good)), Some(Audience::Person));
        assert_eq!(links.audience_of(&gateway, secret_of(&good)), None);
        assert_eq!(links.audience_of(&here, secret_of(&expired)), None);
    }

    #[test]
    fn an_agents_links_do_not_push_the_persons_out() {
        let (links, page) = (Links::default(), Url::parse("http://127.0.0.1:1/a/").unwrap());
        let persons = links.issue(&page, Audience::Person, HOUR);
        let agents = Vec::from_iter((0..=MOST_LINKS).map(|_| links.issue(&page, Audience::Session("a".into()), HOUR)));
        let works = |issued| links.audience_of(&page, secret_of(issued)).is_some();
        assert_eq!([&persons, &agents[0], &agents[1]].map(works), [true, false, true]);
    }
}
