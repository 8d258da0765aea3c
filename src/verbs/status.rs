//! `status`, `browsers` and `daemon stop`.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::remote::{DeviceState, DeviceSummary, ServerSummary};
use super::{Class, Daemon, Row, Verb, row};
use crate::browser::{ChromeProfile, Kind, Profile, Reach};
use crate::error::{Code, Result};
use crate::session::Host;

pub static VERBS: &[Row] = &[row::<Status>().tool(), row::<Browsers>().tool(), row::<StopDaemon>()];

/// Show the daemon, the browsers that it is connected to and how many sessions it has
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Status {}

#[derive(Serialize, Deserialize)]
pub struct Running {
    pub version: String,
    pub pid: u32,
    uptime_seconds: u64,
    home: PathBuf,
    sessions: usize,
    #[serde(flatten)]
    pub connected: Found,
    /// Those that this machine is paired with.
    pub servers: Vec<ServerSummary>,
}

impl Verb for Status {
    const NAME: &str = "status";
    const EXAMPLE: &str = "status";
    const CLASS: Class = Class::Read;
    type On = Daemon;
    type Output = Running;

    async fn run(self, daemon: Daemon) -> Result<Running> {
        let sessions = &daemon.runner.sessions;
        Ok(Running {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            pid: std::process::id(),
            uptime_seconds: daemon.runner.started.elapsed().as_secs(),
            home: sessions.home.path().to_owned(),
            sessions: sessions.list().len(),
            connected: Found { browsers: Summary::of_hosts(&sessions.hosts()) },
            servers: Vec::new(),
        })
    }
}

impl Running {
    pub fn summary(&self) -> String {
        let Running { version, pid, uptime_seconds, sessions, .. } = self;
        format!("{version} pid={pid} up={uptime_seconds}s sessions={sessions}")
    }
}

impl fmt::Display for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "daemon {}", self.summary())?;
        if self.connected.browsers.is_empty() { writeln!(f, "no browser connected") } else { self.connected.fmt(f) }?;
        self.servers.iter().try_for_each(|server| writeln!(f, "{server}"))
    }
}

/// List the browsers on this machine, and whether each can be used; it connects to none
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Browsers {}

#[derive(Serialize, Deserialize)]
pub struct Found {
    pub browsers: Vec<Summary>,
}

impl Found {
    /// Adds the browsers that are paired with this machine.
    pub fn add_devices(&mut self, devices: Vec<DeviceSummary>) {
        self.browsers.extend(devices.into_iter().map(Summary::of_device));
    }
}

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    browser: Kind,
    product: String,
    profile: Option<String>,
    state: State,
    connected: bool,
    launched: bool,
    version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extension_trouble: Option<String>,
    /// Those that are open.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    chrome_profiles: Vec<ChromeProfile>,
    #[serde(skip_serializing_if = "std::ops::Not::not", default)]
    remote: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum State {
    Here(Reach),
    Away(DeviceState),
}

impl Summary {
    fn of_device(DeviceSummary { id, name, browser, state, .. }: DeviceSummary) -> Summary {
        let connected = state == DeviceState::Connected;
        Summary {
            id,
            browser,
            product: name,
            profile: None,
            state: if connected { State::Here(Reach::Ready) } else { State::Away(state) },
            connected,
            launched: false,
            version: None,
            extension_trouble: None,
            chrome_profiles: Vec::new(),
            remote: true,
        }
    }

    fn of(profile: &Profile, state: Reach) -> Summary {
        Summary {
            id: profile.id(),
            browser: profile.kind,
            product: profile.product.to_owned(),
            profile: Some(profile.folder.display().to_string()),
            state: State::Here(state),
            connected: false,
            launched: false,
            version: None,
            extension_trouble: None,
            chrome_profiles: if state == Reach::Ready { profile.open_chrome_profiles() } else { Vec::new() },
            remote: false,
        }
    }

    /// One for each browser, although a Chrome has a host for each of its profiles.
    fn of_hosts(hosts: &[Arc<Host>]) -> Vec<Summary> {
        let of_browser = |hosts: &[Arc<Host>]| {
            let mut summary = Summary {
                connected: true,
                launched: hosts[0].launched,
                version: Some(hosts[0].version().to_owned()),
                extension_trouble: hosts.iter().find_map(|host| host.extension_trouble()),
                ..Summary::of(hosts[0].profile(), Reach::Ready)
            };
            // A new Chrome has yet to save its list.
            if summary.chrome_profiles.is_empty() {
                summary.chrome_profiles.extend(hosts.iter().filter_map(|host| host.chrome_profile()));
            }
            summary
        };
        hosts.chunk_by(|a, b| a.profile().folder == b.profile().folder).map(of_browser).collect()
    }
}

impl Verb for Browsers {
    const NAME: &str = "browsers";
    const EXAMPLE: &str = "browsers";
    const CLASS: Class = Class::Read;
    type On = Daemon;
    type Output = Found;

    async fn run(self, daemon: Daemon) -> Result<Found> {
        let sessions = &daemon.runner.sessions;
        let mut browsers = Summary::of_hosts(&sessions.hosts());
        for (profile, reach) in sessions.browsers().await {
            if !browsers.iter().any(|known| known.id == profile.id()) {
                browsers.push(Summary::of(&profile, reach));
            }
        }
        Ok(Found { browsers })
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.browsers.is_empty() {
            return write!(f, "no browser found. {}", Code::NoBrowser.hint());
        }
        for Summary { id, product, profile, state, connected, launched, chrome_profiles, .. } in &self.browsers {
            // A device gives its own name, so that is quoted.
            if profile.is_some() { write!(f, "{id} {product} ") } else { write!(f, "{id} {product:?} ") }?;
            if *connected { f.write_str("connected") } else { state.serialize(&mut *f) }?;
            writeln!(f, "{} {}", if *launched { " (launched)" } else { "" }, profile.as_deref().unwrap_or("(remote)"))?;
            if chrome_profiles.len() > 1 {
                chrome_profiles.iter().try_for_each(|profile| writeln!(f, "  profile {profile}"))?;
            }
        }
        Ok(())
    }
}

/// End every session, let go of the browsers and exit
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct StopDaemon {
    /// Refuse if a session is open
    #[arg(long)]
    #[serde(default)]
    pub if_idle: bool,
}

#[derive(Serialize)]
pub struct Exited {
    was_running: bool,
}

impl Exited {
    pub const NEVER_RAN: Exited = Exited { was_running: false };
}

impl Verb for StopDaemon {
    const NAME: &str = "daemon stop";
    const EXAMPLE: &str = "daemon stop";
    const CLASS: Class = Class::Manage;
    type On = Daemon;
    type Output = Exited;

    async fn run(self, daemon: Daemon) -> Result<Exited> {
        if self.if_idle && !daemon.runner.sessions.list().is_empty() {
            return Err(Code::DaemonRunning.because("the daemon has open sessions"));
        }
        daemon.runner.exit.cancel();
        Ok(Exited { was_running: true })
    }
}

impl fmt::Display for Exited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.was_running { "daemon stopped" } else { "no daemon was running" })
    }
}
