//! What remote debugging costs the person, and what their browser or system lacks, for `doctor` to tell them.

use super::{Browser, Kind, Profile, Reach, firefox};
use crate::error::Result;

/// The first version of Chrome for each thing that tabvalet needs of it.
const NEEDS: [(u32, &str); 3] = [
    (144, "be connected to without a restart"),
    (149, "be given the extension that asks for consent"),
    (150, "lend a tab"),
];

const IN_WSL: &str = "This is WSL, which cannot reach a browser on Windows. Install tabvalet on Windows, and call \
                      `tabvalet.exe` from here.";

pub struct Warning {
    pub name: &'static str,
    pub message: String,
    pub remedy: &'static str,
}

impl Profile {
    /// Fails for an everyday profile in which remote debugging has switched the person's protections off.
    pub fn require_protections(&self) -> Result<()> {
        firefox::everyday::require_protections(self)
    }

    /// What the person has to do next. Nothing for a Firefox that is closed, which tabvalet can start.
    pub fn step_to_ready(&self, reach: Reach) -> Option<String> {
        match (self.kind, reach) {
            (Kind::Firefox, Reach::StalePortFile | Reach::NotRunning) => None,
            (Kind::Firefox, _) => {
                Some("Quit Firefox from its menu, so that it can be started with remote debugging.".into())
            }
            (Kind::Chrome, _) => Some(format!(
                "Open {}, go to chrome://inspect/#remote-debugging, and turn on the switch there.",
                self.product
            )),
        }
    }

    pub fn warnings(&self, reach: Reach) -> Vec<Warning> {
        let lowered = firefox::lowered_protections(self);
        let protections = (!lowered.is_empty()).then(|| Warning {
            name: "protections",
            message: format!("Firefox's automation preferences have switched off {}", lowered.join(", ")),
            remedy: "Quit Firefox from its menu, and start it with `tabvalet start-firefox`.",
        });
        let port = (reach == Reach::Ready && !self.asks_for_approval()).then(|| Warning {
            name: "port",
            message: format!("{}'s debugging port is open to every user and program on this machine", self.product),
            remedy: "Do not use it on a shared machine, and start it normally when no agent needs it.",
        });
        let last_run = std::fs::read_to_string(self.folder.join("Last Version")).unwrap_or_default();
        let version =
            too_old(self, &last_run).map(|message| Warning { name: "version", message, remedy: "Update it." });
        let policies = self.hindering_policies().into_iter().map(|(policy, what)| Warning {
            name: "policy",
            message: format!("{}'s enterprise policy {policy} switches off {what}", self.product),
            remedy: "Ask whoever manages this machine, or use another browser.",
        });
        protections.into_iter().chain(port).chain(version).chain(policies).collect()
    }
}

impl Browser {
    /// What it cannot do for its age. One on a grid needs none of it.
    pub fn shortfall(&self) -> Option<String> {
        too_old(&self.profile, &self.version).filter(|_| !self.is_on_grid())
    }
}

fn too_old(profile: &Profile, version: &str) -> Option<String> {
    let major: u32 = version.trim().split('.').next()?.parse().ok().filter(|_| profile.kind == Kind::Chrome)?;
    let lacking = NEEDS.iter().filter(|(first, _)| major < *first);
    let lacking = Vec::from_iter(lacking.map(|(first, what)| format!("{what} (needs {first})"))).join(", or ");
    (!lacking.is_empty()).then(|| format!("{} {major} is too old to {lacking}", profile.product))
}

/// What to do about a missing browser, where that differs from the usual.
pub fn advice_for_system() -> Option<&'static str> {
    is_wsl(&std::fs::read_to_string("/proc/sys/kernel/osrelease").ok()?, std::env::var_os("WSL_DISTRO_NAME").is_some())
        .then_some(IN_WSL)
}

/// A kernel of one's own has no mark, and `sudo` drops the variable.
fn is_wsl(kernel: &str, names_distribution: bool) -> bool {
    names_distribution || kernel.to_ascii_lowercase().contains("microsoft")
}

impl Kind {
    /// Whether it speaks BiDi only through the mapper.
    pub fn needs_mapper(self) -> bool {
        self == Kind::Chrome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_old_chrome_is_told_what_it_lacks() {
        let [chrome, firefox] = [Kind::Chrome, Kind::Firefox].map(|kind| Profile::new(kind, "nowhere".into()));
        assert_eq!(too_old(&chrome, "149.0.1.2\n").unwrap(), "Chrome 149 is too old to lend a tab (needs 150)");
        assert!(too_old(&chrome, "144.0").unwrap().contains("consent (needs 149), or lend"));
        assert_eq!([too_old(&chrome, "150.0"), too_old(&chrome, ""), too_old(&firefox, "140.1")], [None, None, None]);
    }

    #[test]
    fn wsl_is_told_by_its_kernel_or_its_variable() {
        assert!(is_wsl("6.6.87.2-microsoft-standard-WSL2", false) && is_wsl("4.4.0-19041-Microsoft", false));
        assert!(is_wsl("6.12.0", true) && !is_wsl("6.1.0-28-amd64", false));
    }
}
