//! What remote debugging costs the person, for `doctor` to tell them.

use super::{Kind, Profile, Reach, firefox};
use crate::error::Result;

pub struct Exposure {
    pub name: &'static str,
    pub message: String,
    pub remedy: &'static str,
}

impl Profile {
    /// Fails for an everyday profile in which remote debugging has switched the person's protections off.
    pub fn require_protections(&self) -> Result<()> {
        firefox::everyday::require_protections(self)
    }

    pub fn exposures(&self, reach: Reach) -> Vec<Exposure> {
        let lowered = firefox::lowered_protections(self);
        let protections = (!lowered.is_empty()).then(|| Exposure {
            name: "protections",
            message: format!("Firefox's automation preferences have switched off {}", lowered.join(", ")),
            remedy: "Quit Firefox from its menu, and start it with `tabvalet start-firefox`.",
        });
        let port = (reach == Reach::Ready && !self.asks_for_approval()).then(|| Exposure {
            name: "port",
            message: format!("{}'s debugging port is open to every user and program on this machine", self.product),
            remedy: "Do not use it on a shared machine, and start it normally when no agent needs it.",
        });
        protections.into_iter().chain(port).collect()
    }
}

impl Kind {
    /// Whether it speaks BiDi only through the mapper.
    pub fn needs_mapper(self) -> bool {
        self == Kind::Chrome
    }
}
