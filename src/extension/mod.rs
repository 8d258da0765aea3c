//! Installs, pairs with and talks to `extension-lite`. Knows nothing of pages.

mod folder;
mod link;
mod marker;
pub mod messages;
mod package;
mod pairing;
mod server;
mod settings;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;

pub use folder::Folder;
pub use messages::{Activity, Answer, Asker, Decision, Question, TabNumber};
pub use settings::Settings;

use crate::bidi::web_extension::{ExtensionData, Install};
use crate::browser::{Browser, Kind};
use crate::error::{Code, Result};
use crate::home::Home;
use crate::util::{Locked, unix_ms};
use link::Link;
use messages::{Ask, Request};

/// How long a newly installed extension has to call in, and a running one to answer anything but a question.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);

/// The extension of one connected browser, whether it is running or not.
pub struct Extension {
    folder: Folder,
    settings: watch::Sender<Arc<Settings>>,
    link: watch::Sender<Option<Arc<Link>>>,
    /// Why there is no link, when there is none.
    absence: Mutex<String>,
    events: broadcast::Sender<Event>,
    closing: CancellationToken,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    Linked,
    /// An extension that is still running now returns every loan by itself.
    Unlinked,
    Paused {
        session: String,
        paused: bool,
    },
    /// The person wants no more agents from the server with this id.
    Disconnect {
        server: String,
    },
    /// The person wants their sign-in to a site back from the session with this prefix.
    SiteTakenBack {
        session: String,
        site: String,
    },
    /// By the popup's button, or by dragging the tab out of the Agent Window.
    TakenBack {
        tab: TabNumber,
    },
    /// The person has pressed Watch.
    Watch,
    /// The person wants a picture of their tab, in the window with this id.
    Capture {
        capture: String,
        tab: TabNumber,
    },
}

impl Extension {
    fn new(folder: Folder) -> Arc<Extension> {
        Arc::new(Extension {
            settings: watch::Sender::new(Arc::new(folder.kept_settings())),
            folder,
            link: watch::Sender::new(None),
            absence: Mutex::new("it has not called in".into()),
            events: broadcast::Sender::new(256),
            closing: CancellationToken::new(),
        })
    }

    /// Installs the extension and waits for its settings. Without it the browser is still of use, so this cannot fail.
    pub async fn start(home: &Home, browser: &Browser, verbs: Vec<String>) -> Arc<Extension> {
        let extension = Extension::new(Folder::of(home, browser));
        if browser.is_on_grid() {
            *extension.absence.locked() = "a browser on a grid has no person to ask".into();
        } else if let Err(error) = extension.install(browser, verbs).await {
            tracing::warn!("cannot install the extension: {error}");
            let why = browser.shortfall().unwrap_or(error.message);
            *extension.absence.locked() = format!("it could not be installed ({why})");
        }
        extension
    }

    async fn install(self: &Arc<Self>, browser: &Browser, verbs: Vec<String>) -> Result<()> {
        let server = server::Server::bind(self.clone(), browser.kind(), verbs).await?;
        let install = Install { extension_data: ExtensionData::Path { path: self.folder.unpacked() } };
        let installed = in_time(browser.client.send(&install)).await;
        // Chrome has given it to the profile that was used last. In another, it would offer that identity's tabs.
        browser.require_active_profile().await?;
        // Only now, since installing replaces a running copy. After a refusal the person may load it by hand.
        tokio::spawn(server.run());
        installed?;
        let mut link = self.link.subscribe();
        in_time(async { Ok(link.wait_for(Option::is_some).await.is_ok()) }).await.map(drop)
    }

    /// How to load it in a browser that refuses to be given it.
    pub fn manual_steps(&self, kind: Kind) -> String {
        kind.steps_to_load_extension(&self.folder.unpacked())
    }

    /// Hangs up for good, and withdraws the secret.
    pub fn close(&self) {
        // Only once: by the second time the file may be a later connection's.
        if !self.closing.is_cancelled() {
            self.closing.cancel();
            let _ = std::fs::remove_file(self.folder.unpacked().join("pairing.json"));
        }
    }

    /// The extension's settings or, while it is missing, the last that it gave.
    pub fn settings(&self) -> Arc<Settings> {
        self.settings.borrow().clone()
    }

    pub fn watch_settings(&self) -> watch::Receiver<Arc<Settings>> {
        self.settings.subscribe()
    }

    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }

    /// Fails with `cannot_ask`, and the cause, unless the extension is running.
    pub fn check(&self) -> Result<()> {
        self.link().map(drop)
    }

    fn link(&self) -> Result<Arc<Link>> {
        let missing = || Code::CannotAsk.because(format!("the extension is missing: {}", self.absence.locked()));
        self.link.borrow().clone().ok_or_else(missing)
    }

    pub async fn call<R: Request>(&self, request: &R) -> Result<R::Reply> {
        in_time(self.link()?.call(request)).await
    }

    /// Shows the question until it is answered, the time is up, or the future is dropped.
    pub async fn ask(&self, asker: &Asker, question: &Question, timeout: Duration) -> Result<Decision> {
        let ask = Ask { asker, question, until_ms: unix_ms().saturating_add(timeout.as_millis() as u64) };
        tokio::time::timeout(timeout, self.link()?.call(&ask)).await.unwrap_or_else(|_| Ok(Decision::default()))
    }

    fn adopt(&self, settings: Settings) {
        if *self.settings() == settings {
            return;
        }
        let settings = Arc::new(settings);
        self.settings.send_replace(settings.clone());
        if let Err(error) = settings.keep_at(&self.folder.settings_file()) {
            tracing::warn!("cannot keep the settings: {error}");
        }
    }
}

async fn in_time<T>(answer: impl Future<Output = Result<T>>) -> Result<T> {
    let silent = |_| Err(Code::CannotAsk.because("the extension does not answer"));
    tokio::time::timeout(ANSWER_TIMEOUT, answer).await.unwrap_or_else(silent)
}
