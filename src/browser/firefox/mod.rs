//! Firefox, which speaks BiDi itself but allows one session at a time, and keeps it when its client dies.

pub(super) mod everyday;
mod marionette;
pub(super) mod preferences;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

pub(super) use preferences::lowered_protections;

use super::profile::is_listening;
use super::{Browser, Engine, Launch, Profile, Reach, capabilities, process};
use crate::bidi::{self, Client, ContextId, Framing, Plain, Unwrapped, session};
use crate::error::{Code, Context, Error, Result};
use marionette::Marionette;

const PORT_FILE: &str = "WebDriverBiDiServer.json";
/// How long Firefox may take to end the session of a client that has gone.
const SESSION_ENDS_WITHIN: Duration = Duration::from_secs(2);

pub(super) const PROFILE_FILES: &[&str] = &[PORT_FILE, "prefs.js", "times.json", "compatibility.ini"];
pub(super) const PROGRAMS: &[&str] = &[
    "firefox",
    "firefox-esr",
    "/Applications/Firefox.app/Contents/MacOS/firefox",
    r"C:\Program Files\Mozilla Firefox\firefox.exe",
];
pub(super) const FLATPAKS: &[&str] = &["org.mozilla.firefox"];
pub(super) const HOW_TO_START: &str = "Ask the person to quit Firefox, and to start it with `tabvalet start-firefox`.";

pub(super) struct Firefox {
    /// Firefox ends a session that was opened over Marionette when this connection drops, however it drops.
    marionette: Option<Arc<Mutex<Marionette>>>,
    /// Opening a window waits for the focus to return to the last one, which a second opening could prevent.
    pub opening_window: Mutex<()>,
}

/// Plain frames, over a socket on which Firefox leaves Nagle's algorithm on.
struct Frames;

impl Framing for Frames {
    fn wrap(&mut self, id: u64, method: &str, frame: String) -> String {
        Plain.wrap(id, method, frame)
    }

    fn unwrap(&mut self, message: &str) -> Unwrapped {
        Plain.unwrap(message)
    }

    fn awaits_acknowledgement(&self) -> bool {
        true
    }
}

#[derive(Deserialize)]
struct PortFile {
    ws_host: String,
    ws_port: u16,
}

pub(super) fn endpoint(folder: &Path) -> Result<SocketAddr, Reach> {
    let running = process::is_held(&folder.join("lock"))
        || ["parent.lock", ".parentlock"].iter().any(|lock| process::is_locked(&folder.join(lock)));
    let port_file = std::fs::read(folder.join(PORT_FILE)).map_err(|error| Reach::without_port_file(&error, running))?;
    let address = serde_json::from_slice(&port_file).ok().map(|PortFile { ws_host, ws_port }| {
        let host = ws_host.trim_matches(['[', ']']).parse().ok().filter(IpAddr::is_loopback);
        SocketAddr::new(host.unwrap_or(Ipv4Addr::LOCALHOST.into()), ws_port)
    });
    address.filter(|&address| is_listening(address)).ok_or(if running {
        Reach::DebuggingOff
    } else {
        Reach::StalePortFile
    })
}

pub(super) async fn connect(profile: Profile) -> Result<Browser> {
    let address = endpoint(&profile.folder).map_err(|reach| profile.unreachable(reach))?;
    let open = async |path: &str| match bidi::open_socket(&format!("ws://{address}{path}")).await {
        Ok(socket) => Ok(Client::new(socket, Frames)),
        Err(_) => Err(profile.unreachable(Reach::StalePortFile)),
    };
    let sessionless = open("/session").await?;
    // Asked first, since hanging up on Marionette ends Firefox's session even if it is another tool's.
    let asked = Instant::now();
    while !sessionless.send(&session::Status {}).await?.ready {
        if asked.elapsed() > SESSION_ENDS_WITHIN {
            return Err(busy());
        }
        tokio::time::sleep(SESSION_ENDS_WITHIN / 20).await;
    }
    let mut marionette = Marionette::connect(&profile.folder).await;
    let (client, capabilities) = match &mut marionette {
        Some(marionette) => {
            let (id, capabilities) = marionette.new_session(capabilities()).await.map_err(explain_refusal)?;
            (open(&format!("/session/{id}")).await?, capabilities)
        }
        None => {
            let new = session::New { capabilities: session::CapabilitiesRequest { always_match: capabilities() } };
            let created = sessionless.send(&new).await.map_err(explain_refusal)?;
            (sessionless, created.capabilities)
        }
    };
    let pid = capabilities.extensions.get("moz:processID").cloned().unwrap_or_default();
    let marionette = marionette.map(|marionette| Arc::new(Mutex::new(marionette)));
    if let Some(marionette) = marionette.clone() {
        let closed = client.closing();
        // Otherwise the session would outlive its socket, and keep every new one out.
        tokio::spawn(async move {
            closed.await;
            marionette.lock().await.hang_up().await;
        });
    }
    Ok(Browser {
        profile,
        version: capabilities.browser_version,
        instance: format!("{pid}:{}", address.port()),
        client,
        engine: Engine::Firefox(Firefox { marionette, opening_window: Default::default() }),
    })
}

fn explain_refusal(error: Error) -> Error {
    if error.details.get("bidi_error").is_some_and(|code| code == "session not created") { busy() } else { error }
}

fn busy() -> Error {
    Code::FirefoxSessionBusy.because(
        "Firefox allows one automation session, and has one: another tool's, or one left by a client that was killed",
    )
}

impl Firefox {
    /// Whether Firefox takes back all that the session has set up, also if the daemon is killed.
    pub(super) fn ends_session_with_client(&self) -> bool {
        self.marionette.is_some()
    }

    pub(super) async fn end_session(&self, client: &Client) {
        match &self.marionette {
            Some(marionette) => marionette.lock().await.end_session().await,
            None => drop(client.send(&session::End {}).await),
        }
    }

    /// Sends Marionette a command that concerns one tab, which is neither selected nor focused for it.
    pub(super) async fn call_marionette(&self, tab: &ContextId, command: &'static str) -> Result<Value> {
        let marionette = self.marionette.clone().ok_or_else(|| Code::Unsupported.because("Marionette is off"))?;
        let switch = json!({"handle": tab, "focus": false});
        // A task, since a reply that was left unread would pass for the next.
        let exchange = tokio::spawn(async move {
            let mut marionette = marionette.lock().await;
            // The first switch to a window goes to its selected tab, whichever was named.
            for _ in 0..2 {
                marionette.call("WebDriver:SwitchToWindow", switch.clone()).await?;
            }
            marionette.call(command, json!({})).await
        });
        exchange.await.or_code(Code::Cancelled, "the daemon is stopping")?
    }
}

pub(super) fn prepare_launch(launch: &Launch) -> Result<Vec<String>> {
    let folder = &launch.profile.folder;
    remove_port_files(folder);
    preferences::write_for_launch(folder, launch.scratch)?;
    let flags = ["--no-remote", "--marionette", "--remote-debugging-port", "0", "--profile", &folder.to_string_lossy()];
    Ok(flags.into_iter().chain(launch.is_headless().then_some("--headless")).map(String::from).collect())
}

/// Removes the port files, which a Firefox that crashed leaves behind.
fn remove_port_files(folder: &Path) {
    for stale in [PORT_FILE, marionette::PORT_FILE] {
        let _ = std::fs::remove_file(folder.join(stale));
    }
}

/// The folder of the Firefox that last ran the profile.
pub(super) fn installation_of(folder: &Path) -> Option<PathBuf> {
    let last_run = std::fs::read_to_string(folder.join("compatibility.ini")).ok()?;
    last_run.lines().find_map(|line| line.trim().strip_prefix("LastPlatformDir=")).map(PathBuf::from)
}
