//! `status`, `browsers` and `daemon stop`.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;

use super::{Class, Request, Row, Verb, row};
use crate::browser::{ChromeProfile, Kind, Profile, Reach};
use crate::error::{Code, Result};
use crate::session::Host;

pub static VERBS: &[Row] = &[row::<Status>(), row::<Browsers>(), row::<StopDaemon>()];

/// Show the daemon, the browsers that it is connected to and how many sessions it has
#[derive(clap::Args)]
pub struct Status {}

#[derive(Serialize)]
pub struct Running {
    version: &'static str,
    pid: u32,
    uptime_seconds: u64,
    home: PathBuf,
    sessions: usize,
    #[serde(flatten)]
    connected: Found,
}

impl Verb for Status {
    const NAME: &str = "status";
    const EXAMPLE: &str = "status";
    const CLASS: Class = Class::Read;
    type On = Request;
    type Output = Running;

    async fn run(self, request: Request) -> Result<Running> {
        let sessions = &request.runner.sessions;
        Ok(Running {
            version: env!("CARGO_PKG_VERSION"),
            pid: std::process::id(),
            uptime_seconds: request.runner.started.elapsed().as_secs(),
            home: sessions.home.path().to_owned(),
            sessions: sessions.list().len(),
            connected: Found { browsers: Summary::of_hosts(&sessions.hosts()) },
        })
    }
}

impl fmt::Display for Running {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Running { version, pid, uptime_seconds, sessions, connected, .. } = self;
        writeln!(f, "daemon {version} pid={pid} up={uptime_seconds}s sessions={sessions}")?;
        if connected.browsers.is_empty() { f.write_str("no browser connected") } else { connected.fmt(f) }
    }
}

/// List the browsers on this machine, and whether each can be used; it connects to none
#[derive(clap::Args)]
pub struct Browsers {}

#[derive(Serialize)]
pub struct Found {
    browsers: Vec<Summary>,
}

#[derive(Serialize)]
struct Summary {
    id: String,
    browser: Kind,
    product: &'static str,
    profile: String,
    state: Reach,
    connected: bool,
    launched: bool,
    version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extension_trouble: Option<String>,
    /// Those that are open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    chrome_profiles: Vec<ChromeProfile>,
}

impl Summary {
    fn of(profile: &Profile, state: Reach) -> Summary {
        Summary {
            id: profile.id(),
            browser: profile.kind,
            product: profile.product,
            profile: profile.folder.display().to_string(),
            state,
            connected: false,
            launched: false,
            version: None,
            extension_trouble: None,
            chrome_profiles: if state == Reach::Ready { profile.open_chrome_profiles() } else { Vec::new() },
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
    type On = Request;
    type Output = Found;

    async fn run(self, request: Request) -> Result<Found> {
        let sessions = &request.runner.sessions;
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
            write!(f, "{id} {product} ")?;
            if *connected { f.write_str("connected") } else { state.serialize(&mut *f) }?;
            writeln!(f, "{} {profile}", if *launched { " (launched)" } else { "" })?;
            if chrome_profiles.len() > 1 {
                chrome_profiles.iter().try_for_each(|profile| writeln!(f, "  profile {profile}"))?;
            }
        }
        Ok(())
    }
}

/// End every session, let go of the browsers and exit
#[derive(clap::Args)]
pub struct StopDaemon {
    /// Refuse if a session is open
    #[arg(long)]
    if_idle: bool,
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
    type On = Request;
    type Output = Exited;

    async fn run(self, request: Request) -> Result<Exited> {
        if self.if_idle && !request.runner.sessions.list().is_empty() {
            return Err(Code::DaemonRunning.because("the daemon has open sessions"));
        }
        request.runner.exit.cancel();
        Ok(Exited { was_running: true })
    }
}

impl fmt::Display for Exited {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.was_running { "daemon stopped" } else { "no daemon was running" })
    }
}
