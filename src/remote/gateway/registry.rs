//! The links and devices that a gateway knows. It keeps only hashes of their secrets.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Config;
use crate::browser::Kind;
use crate::error::{Code, Result};
use crate::remote::wire::{Proof, SECRET_LENGTH, sanitize};
use crate::util::{one_line, random_id, sha256_hex};

const MAX_OPEN_LINKS: usize = 16;
pub const MAX_DEVICES: usize = 64;
/// How many spent links can still say what became of them.
const REMEMBERED_LINKS: usize = 128;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Registry {
    /// Present while the gateway is meant to listen.
    pub config: Option<Config>,
    links: Vec<IssuedLink>,
    pub devices: Vec<Record>,
}

#[derive(Clone, Serialize, Deserialize)]
struct IssuedLink {
    sha256: String,
    expires_ms: u64,
    used: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub name: String,
    pub browser: Kind,
    sha256: String,
    pub paired_ms: u64,
    pub expires_ms: u64,
}

/// Secrets are random and long, so neither a salt nor the time that a comparison of hashes takes tells anything.
fn hash(secret: &str) -> String {
    sha256_hex(secret)
}

impl Registry {
    /// Returns the link's secret.
    pub fn issue_link(&mut self, now_ms: u64, expires_ms: u64) -> Result<String> {
        let is_open = |link: &IssuedLink| !link.used && link.expires_ms > now_ms;
        if self.links.iter().filter(|link| is_open(link)).count() >= MAX_OPEN_LINKS {
            return Err(Code::LimitExceeded
                .because(format!("{MAX_OPEN_LINKS} links are open already"))
                .with_hint("Use one of them, or wait five minutes."));
        }
        if self.links.len() >= REMEMBERED_LINKS {
            self.links.iter().position(|link| !is_open(link)).map(|oldest| self.links.remove(oldest));
        }
        let secret = random_id(SECRET_LENGTH);
        self.links.push(IssuedLink { sha256: hash(&secret), expires_ms, used: false });
        Ok(secret)
    }

    /// Trades a device's credential for its next.
    pub fn renew(&mut self, proof: &Proof, now_ms: u64, lifetime: Duration) -> Result<Record> {
        let (shown, next) = (hash(&proof.credential), hash(&proof.next));
        let record = self.devices.iter_mut().find(|record| record.sha256 == shown || record.sha256 == next);
        let record = record.filter(|record| record.expires_ms > now_ms && is_strong(proof));
        let record = record.ok_or_else(|| Code::NotPaired.because("the server no longer knows this device"))?;
        (record.sha256, record.expires_ms) = (next, now_ms + lifetime.as_millis() as u64);
        Ok(record.clone())
    }

    /// Trades a link's secret for a device's first credential.
    pub fn pair(
        &mut self,
        proof: &Proof,
        (name, browser): (&str, Kind),
        now_ms: u64,
        lifetime: Duration,
    ) -> Result<Record> {
        let shown = hash(&proof.credential);
        let link = match self.links.iter_mut().find(|link| link.sha256 == shown && is_strong(proof)) {
            None => return Err(Code::InvalidLink.because("the server does not know this link")),
            Some(link) if link.used => return Err(Code::LinkUsed.because("this link has been used already")),
            Some(link) if link.expires_ms <= now_ms => return Err(Code::LinkExpired.because("this link has expired")),
            Some(link) => link,
        };
        self.devices.retain(|record| record.expires_ms > now_ms);
        if self.devices.len() >= MAX_DEVICES {
            return Err(Code::LimitExceeded.because(format!("the server has {MAX_DEVICES} devices already")));
        }
        link.used = true;
        let record = Record {
            id: format!("{browser}-{}", random_id(8)),
            name: one_line(&sanitize(name), 60),
            browser,
            sha256: hash(&proof.next),
            paired_ms: now_ms,
            expires_ms: now_ms + lifetime.as_millis() as u64,
        };
        self.devices.push(record.clone());
        Ok(record)
    }
}

fn is_strong(proof: &Proof) -> bool {
    proof.next.len() >= SECRET_LENGTH && proof.next != proof.credential
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::released;

    const LIFETIME: Duration = Duration::from_millis(100);

    fn pair(registry: &mut Registry, proof: &Proof, now_ms: u64) -> Result<String, Code> {
        registry.pair(proof, ("laptop", Kind::Chrome), now_ms, LIFETIME).map(|record| record.id).map_err(|e| e.code)
    }

    fn renew(registry: &mut Registry, proof: &Proof, now_ms: u64) -> Result<String, Code> {
        registry.renew(proof, now_ms, LIFETIME).map(|record| record.id).map_err(|error| error.code)
    }

    #[test]
    fn a_credential_survives_lost_replies_but_not_its_successor_or_its_time() {
        let registry = &mut Registry::default();
        let first = Proof::of(registry.issue_link(0, 10).unwrap());
        let id = pair(registry, &first, 9);
        assert_eq!(renew(registry, &first, 20), id, "the reply to the pairing was lost");
        let second = Proof::of(first.next.clone());
        assert_eq!([110, 200].map(|now| renew(registry, &second, now)), [id.clone(), id]);
        assert_eq!(renew(registry, &first, 201), Err(Code::NotPaired));
        assert_eq!(renew(registry, &Proof::of(second.credential.clone()), 201), Err(Code::NotPaired));
        assert_eq!(renew(registry, &Proof::of(second.next.clone()), 300), Err(Code::NotPaired));

        let stored = serde_json::to_string(registry).unwrap();
        assert!([first.credential, first.next, second.next].iter().all(|secret| !stored.contains(secret)));
    }

    #[test]
    fn a_link_pairs_once_and_in_time() {
        let registry = &mut Registry::default();
        let secret = registry.issue_link(0, 10).unwrap();
        assert_eq!(pair(registry, &Proof::of(secret.clone()), 10), Err(Code::LinkExpired));
        assert_eq!(pair(registry, &Proof { credential: secret.clone(), next: "a".into() }, 1), Err(Code::InvalidLink));
        assert!(pair(registry, &Proof::of(secret.clone()), 1).is_ok());
        assert_eq!(pair(registry, &Proof::of(secret.clone()), 2), Err(Code::LinkUsed));
        assert_eq!(renew(registry, &Proof::of(secret), 2), Err(Code::NotPaired));
    }

    #[test]
    fn the_released_registry_opens_whole_and_knows_its_device() {
        let (_folder, home) = released::home();
        let (path, stored) = (home.join("gateway.json"), released::json_at(&home.join("gateway.json")));
        let opened = crate::remote::stored::Stored::<Registry>::at(path.clone());
        opened.update(|_| {}).unwrap();
        released::assert_whole(&released::json_at(&path), &stored);

        let proof = Proof::deserialize(&released::json_at(&home.join("servers.json"))["servers"][0]["proof"]).unwrap();
        let mut registry = opened.get().unwrap();
        let known = registry.renew(&proof, registry.devices[0].paired_ms, Duration::from_secs(1)).unwrap();
        assert_eq!(known.id, "chrome-7748g3zt");
    }
}
