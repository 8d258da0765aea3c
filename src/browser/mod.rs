//! Finding, attaching to and launching browsers, and everything that is particular to Chrome or Firefox.
//!
//! It knows nothing of verbs or sessions: above this module, a browser is a BiDi connection and a few workarounds.

mod checkup;
mod chrome;
mod discover;
mod extensions;
mod firefox;
mod grid;
mod launch;
mod opening;
pub mod own_pages;
mod package;
mod policies;
mod process;
mod profile;
#[cfg(test)]
pub mod stand_in;
pub mod workarounds;

use std::time::Duration;

use serde_json::{Value, json};

pub use checkup::{Warning, advice_for_system};
pub use chrome::profiles::ChromeProfile;
pub use chrome::{mapper, patches};
pub use discover::{choose, discover, none_found};
pub use firefox::everyday::start_firefox;
pub use grid::Grid;
pub use launch::{Launch, Launched, find_program};
pub use opening::crashed_as_it_opened;
pub use package::{Package, readable_by};
pub use profile::{Kind, Profile, Reach};

use crate::bidi::browsing_context::{GetTree, Info};
use crate::bidi::{Client, ContextId, session};
use crate::error::{Code, Result};

/// How long a browser that needs no approval has to answer.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(45);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(5);

/// A connected browser.
pub struct Browser {
    pub profile: Profile,
    pub version: String,
    /// Differs between two runs of the same profile's browser.
    pub instance: String,
    pub client: Client,
    engine: Engine,
}

enum Engine {
    Chrome(chrome::Chrome),
    Firefox(firefox::Firefox),
    Grid(grid::Seat),
}

impl Browser {
    /// Attaches to the profile's running browser. `waiting` is told when the person must do something first.
    pub async fn connect(profile: Profile, waiting: impl Fn(String)) -> Result<Browser> {
        profile.require_protections()?;
        match profile.kind {
            Kind::Chrome => chrome::connect(profile, waiting).await,
            Kind::Firefox => in_handshake_time(firefox::connect(profile)).await,
        }
    }

    pub fn kind(&self) -> Kind {
        self.profile.kind
    }

    /// Whether someone else runs it, for one session and with no person at it.
    pub fn is_on_grid(&self) -> bool {
        matches!(self.engine, Engine::Grid(_))
    }

    /// The tab and its frames, as they are now.
    pub async fn tree_of(&self, tab: &ContextId) -> Result<Info> {
        let tree = self.client.send(&GetTree { root: Some(tab.clone()), max_depth: None }).await?;
        tree.contexts.into_iter().next().ok_or_else(|| Code::TabClosed.because("the tab is gone"))
    }

    /// Makes an existing tab reachable over BiDi. In Firefox every tab is.
    pub async fn admit(&self, tab: &ContextId) -> Result<()> {
        match &self.engine {
            Engine::Chrome(chrome) => chrome.admit(&self.client, tab).await,
            Engine::Firefox(_) | Engine::Grid(_) => Ok(()),
        }
    }

    /// Opens Chrome's direct route to a tab that a session has begun to hold.
    pub async fn prepare(&self, tab: &ContextId) -> Result<()> {
        match &self.engine {
            Engine::Chrome(_) => self.cdp().attach(tab).await,
            Engine::Firefox(_) | Engine::Grid(_) => Ok(()),
        }
    }

    /// Returns once the process of the tab's page has died, where the browser would leave commands unanswered.
    /// With `anew`, a crash that has already happened does not count.
    pub async fn crash_of(&self, tab: &ContextId, anew: bool) {
        match &self.engine {
            Engine::Chrome(chrome) => chrome.tabs.crash_of(tab, anew).await,
            Engine::Firefox(_) | Engine::Grid(_) => std::future::pending().await,
        }
    }

    /// For a Chrome only, local or on a grid.
    fn cdp(&self) -> chrome::Commands<'_> {
        match &self.engine {
            Engine::Chrome(chrome) => chrome.commands(&self.client),
            Engine::Firefox(_) | Engine::Grid(_) => chrome::Commands::on_grid(&self.client),
        }
    }

    /// Undoes `admit` and `prepare`, also for a tab that was opened here.
    pub async fn release(&self, tab: &ContextId) -> Result<()> {
        match &self.engine {
            Engine::Chrome(chrome) => chrome.release(&self.client, tab).await,
            Engine::Firefox(_) | Engine::Grid(_) => Ok(()),
        }
    }

    /// Leaves the browser running and free for the next client.
    pub async fn disconnect(&self) {
        if let Engine::Firefox(firefox) = &self.engine {
            let _ = tokio::time::timeout(GOODBYE_TIMEOUT, firefox.end_session(&self.client)).await;
        }
        if let Engine::Grid(seat) = &self.engine {
            seat.give_back(&self.client).await;
        }
        self.client.close();
    }

    /// Asks a browser that tabvalet launched to save its state and quit.
    pub async fn quit(&self) {
        let _ = tokio::time::timeout(GOODBYE_TIMEOUT, self.client.send(&session::CloseBrowser {})).await;
    }
}

/// Leaves every dialog to whoever should answer it; by default a BiDi session dismisses them, the person's too.
fn capabilities() -> Value {
    json!({
        "unhandledPromptBehavior": {
            "default": "ignore", "alert": "ignore", "beforeUnload": "ignore",
            "confirm": "ignore", "file": "ignore", "prompt": "ignore",
        },
    })
}

async fn in_handshake_time<T>(handshake: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake).await.unwrap_or_else(|_| {
        Err(Code::StalePortFile.because("something listens on the browser's debugging port, but does not answer"))
    })
}
