//! Chrome and its relatives: one approved socket, with Google's BiDi mapper hosted behind it.

mod bootstrap;
mod commands;
mod endpoint;
pub mod mapper;
pub mod patches;
pub(super) mod profiles;
mod tab_sessions;
mod transport;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde_json::json;
use tokio_tungstenite::tungstenite;

pub(super) use commands::{Commands, Recipient};
pub(super) use endpoint::{endpoint, may_ask};

use super::workarounds::profiles::pin_last_used;
use super::{Browser, ChromeProfile, Engine, Launch, Profile, Reach, capabilities, in_handshake_time};
use crate::bidi::browsing_context::GetTree;
use crate::bidi::{self, Client, ContextId, Socket, UserContext, session};
use crate::error::{Code, Result};

pub(super) const PROFILE_FILES: &[&str] = &["DevToolsActivePort", "Local State", "SingletonLock"];
pub(super) const PROGRAMS: &[&str] = &[
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "brave-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
];

pub(super) const FLATPAKS: &[&str] =
    &["com.google.Chrome", "org.chromium.Chromium", "com.microsoft.Edge", "com.brave.Browser"];

/// A handshake that takes longer than this is waiting for the person.
const PROMPT_DELAY: Duration = Duration::from_millis(700);
const APPROVAL_TIMEOUT: Duration = Duration::from_secs(10 * 60);

#[derive(Clone)]
pub(super) struct Chrome {
    pub tabs: Arc<tab_sessions::TabSessions>,
    pub pin: Pin,
    pub has_other_profiles: Arc<AtomicBool>,
    pub _following: Arc<bidi::Listening>,
}

/// The profile to which a `Browser` keeps.
#[derive(Clone)]
pub(super) struct Pin {
    pub profile: ChromeProfile,
    /// Its browser context, unless Chrome is too old to name it.
    pub context: Option<UserContext>,
}

pub(super) async fn connect(profile: Profile, waiting: impl Fn(String)) -> Result<Browser> {
    let endpoint = endpoint(&profile.folder).map_err(|reach| profile.unreachable(reach))?;
    // Before the socket, so that the person is not asked for an approval that would be of no use.
    let mapper = patches::apply(mapper::load(&waiting).await?);
    let url = in_handshake_time(endpoint.url()).await?;
    let socket = open_approved(&profile, &url, waiting).await?;
    in_handshake_time(async {
        let (socket, transport, version) = bootstrap::start_mapper(socket, &mapper).await?;
        let tabs = transport.tabs.clone();
        let client = Client::new(socket, transport);
        let _following = Arc::new(tabs.follow_events(&client));
        let mut always_match = capabilities();
        // A prerendered page would replace the tab's context, and with it the proof of whose tab it is.
        always_match["goog:prerenderingDisabled"] = true.into();
        client.send(&session::New { capabilities: session::CapabilitiesRequest { always_match } }).await?;
        let (pin, has_others) = pin_last_used(Commands::new(&client, &tabs), &profile.folder).await?;
        let chrome = Chrome { tabs, pin, has_other_profiles: Arc::new(has_others.into()), _following };
        let instance = url.rsplit('/').next().unwrap_or_default().to_owned();
        Ok(Browser { profile, version, instance, client, engine: Engine::Chrome(chrome) })
    })
    .await
}

/// Opens the socket, and waits for the person to allow it. It never retries, since each try raises another dialog.
async fn open_approved(profile: &Profile, url: &str, waiting: impl Fn(String)) -> Result<Socket> {
    let product = profile.product;
    let no_answer = async {
        if endpoint::may_ask(&profile.folder) {
            tokio::time::sleep(PROMPT_DELAY).await;
            waiting(format!("{product} is asking \"Allow remote debugging?\": click Allow in its window."));
        }
        tokio::time::sleep(APPROVAL_TIMEOUT).await;
    };
    let opened = tokio::select! {
        opened = bidi::open_socket(url) => opened,
        () = no_answer => return Err(Code::ApprovalTimedOut.because(format!("no one answered {product}'s dialog"))),
    };
    opened.map_err(|error| match *error {
        tungstenite::Error::Http(response) if response.status() == 403 => {
            Code::ApprovalRefused.because(format!("remote debugging was not allowed in {product}'s dialog"))
        }
        _ if profile.reach() != Reach::Ready => Code::BrowserGone.because(format!("{product} quit before it answered")),
        _ => profile.unreachable(Reach::StalePortFile),
    })
}

impl Chrome {
    pub(super) fn commands<'a>(&'a self, client: &'a Client) -> Commands<'a> {
        Commands::new(client, &self.tabs)
    }

    pub(super) async fn admit(&self, client: &Client, tab: &ContextId) -> Result<()> {
        self.commands(client).send(Recipient::Scope, "Tabvalet.admit", json!({"targetId": tab})).await?;
        client.send(&GetTree::tabs(Some(tab.clone()))).await.map(drop)
    }

    pub(super) async fn release(&self, client: &Client, tab: &ContextId) -> Result<()> {
        let commands = self.commands(client);
        commands.detach(tab).await;
        commands.send(Recipient::Scope, "Tabvalet.release", json!({"targetId": tab})).await.map(drop)
    }
}

pub(super) fn prepare_launch(launch: &Launch) -> Vec<String> {
    let _ = std::fs::remove_file(launch.profile.folder.join(endpoint::PORT_FILE));
    let mut flags = vec!["--remote-debugging-port=0", "--no-first-run", "--no-default-browser-check"];
    if launch.is_headless() {
        flags.push("--headless");
    }
    if cfg!(windows) {
        // From an elevated shell Chrome would start anew as another process, and this one would quit.
        flags.push("--do-not-de-elevate");
    }
    if launch.scratch {
        flags.extend(["--disable-background-networking", "--disable-component-update", "--disable-sync"]);
        flags.extend(["--disable-quic", "--password-store=basic", "--use-mock-keychain"]);
        flags.push("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        // Hides the warning bar about the flags above.
        flags.push("--test-type");
    }
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        // Chrome does not start as root otherwise.
        flags.push("--no-sandbox");
    }
    let folder = format!("--user-data-dir={}", launch.profile.folder.display());
    flags.into_iter().map(String::from).chain([folder]).collect()
}
