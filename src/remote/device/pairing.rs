//! What is kept of a server that the person has confirmed, and the dialling of it.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::browser::{Kind, Profile};
use crate::error::{Code, Error, Result};
use crate::net;
use crate::remote::line::Line;
use crate::remote::link::Link;
use crate::remote::wire::{self, Hello, MAX_FRAME_BYTES, PROTOCOLS, Proof, ToDevice, ToGateway, Welcome};
use crate::session::Host;
use crate::util::random_id;
use crate::verbs::all_rows;

const DIAL_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Pairings {
    pub servers: Vec<Pairing>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pairing {
    pub id: String,
    pub url: Url,
    pin: Option<String>,
    pub browser: Kind,
    pub profile: PathBuf,
    /// In Chrome, the directory of the profile in which the person confirmed it.
    pub chrome_profile: Option<String>,
    name: String,
    grace_ms: u64,
    pub proof: Proof,
}

pub type Admitted = (Line, Welcome);

impl Pairing {
    pub fn new(link: Link, host: &Host, name: Option<String>, grace: Duration) -> Pairing {
        let profile = host.profile();
        Pairing {
            id: random_id(10),
            url: link.url,
            pin: link.pin,
            browser: profile.kind,
            profile: profile.folder.clone(),
            chrome_profile: host.chrome_profile().map(|profile| profile.directory),
            name: wire::sanitize(name.as_deref().unwrap_or(profile.product)),
            grace_ms: grace.as_millis() as u64,
            proof: Proof::of(link.secret),
        }
    }

    pub fn address(&self) -> &str {
        net::address_of(&self.url)
    }

    pub fn browser_id(&self) -> String {
        Profile::new(self.browser, self.profile.clone()).id()
    }

    pub fn grace(&self) -> Duration {
        Duration::from_millis(self.grace_ms)
    }

    /// If the first reply is lost the link is spent, but the same proof still gets in.
    pub async fn dial_first(&self) -> Result<Admitted> {
        match self.dial(self.proof.clone(), Vec::new()).await {
            Err(error) if error.code == Code::ConnectionLost => self.dial(self.proof.clone(), Vec::new()).await,
            dialled => dialled,
        }
    }

    pub async fn dial(&self, proof: Proof, sessions: Vec<String>) -> Result<Admitted> {
        let hello = ToGateway::Hello(Hello {
            protocols: PROTOCOLS.to_vec(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            proof,
            name: self.name.clone(),
            browser: self.browser,
            verbs: all_rows().map(|row| row.name.to_owned()).collect(),
            sessions,
        });
        let handshake = async {
            let socket = net::dial(&self.url, self.pin.as_deref(), MAX_FRAME_BYTES).await;
            let mut line = Line::new(socket.map_err(|error| self.explain(&error))?);
            line.outbox.send(&hello).await?;
            match line.receive().await? {
                ToDevice::Welcome(welcome) if PROTOCOLS.contains(&welcome.protocol) => Ok((line, welcome)),
                ToDevice::Refused { code, message } => Err(wire::refusal(&code, &message)),
                _ => Err(wire::skew("the server speaks a protocol that this tabvalet does not")),
            }
        };
        let silent = |_| Err(Code::GatewayUnreachable.because(format!("{} does not answer", self.address())));
        tokio::time::timeout(DIAL_TIMEOUT, handshake).await.unwrap_or_else(silent)
    }

    fn explain(&self, error: &std::io::Error) -> Error {
        let (address, cause) = (self.address(), wire::sanitize(&error.to_string()));
        match (net::is_distrust(error), &self.pin) {
            (true, Some(_)) => Code::UntrustedServer.because(format!("{address} lacks the certificate that the link pins")),
            (true, None) => Code::UntrustedServer
                .because(format!("this machine does not trust the certificate of {address} ({cause})"))
                .with_hint("Nothing was sent. The certificate must be for that name, from an authority that this system knows."),
            (false, _) => Code::GatewayUnreachable.because(format!("cannot reach {address}: {cause}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::released;

    #[test]
    fn the_released_pairings_open_whole() {
        let (_folder, home) = released::home();
        let (path, stored) = (home.join("servers.json"), released::json_at(&home.join("servers.json")));
        let opened = crate::remote::stored::Stored::<Pairings>::at(path.clone());
        opened.update(|_| {}).unwrap();
        released::assert_whole(&released::json_at(&path), &stored);
    }
}
