//! On whose authority a command runs.

use std::path::PathBuf;
use std::sync::Arc;

/// The daemon decides it by where a command came in. Nothing in a command can change it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Principal {
    /// A process of the daemon's own user.
    #[default]
    Local,
    Server(Arc<Server>),
}

/// A server that the person has paired one browser with.
#[derive(Debug, PartialEq, Eq)]
pub struct Server {
    /// New with each pairing.
    pub id: String,
    /// Its host and port, as the person confirmed them.
    pub address: String,
    /// The profile folder of the one browser that it may use.
    pub profile: PathBuf,
    /// In Chrome, the directory of the one profile.
    pub chrome_profile: Option<String>,
}

impl Principal {
    pub fn is_local(&self) -> bool {
        *self == Principal::Local
    }

    /// Whether it may know of a session that `owner` started.
    pub fn sees(&self, owner: &Principal) -> bool {
        self.is_local() || self == owner
    }

    /// What the person is told that an agent is called. The server comes first, so that the name cannot hide it.
    pub fn introduce(&self, name: Option<String>) -> Option<String> {
        let Principal::Server(server) = self else { return name };
        Some(format!("{}: {}", server.address, name.as_deref().unwrap_or("remote agent")))
    }
}
