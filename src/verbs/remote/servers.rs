//! `connect` and `disconnect`: the person's machine.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::control;
use crate::argument::{DAY, MINUTE, Time, at_most_one};
use crate::error::Result;
use crate::verbs::{Class, Daemon, Verb};

/// Let the agents on a server work in this machine's browser, once the person has confirmed it there
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Connect {
    /// What `gateway pair` printed on the server, or - to read it from standard input
    pub link: String,
    /// Which browser, if several are open: chrome, firefox or an id from `tabvalet browsers`
    #[arg(long, value_name = "chrome|firefox|ID")]
    pub browser: Option<String>,
    /// The user-data directory of a running browser, if it is not in a usual place
    #[arg(long, value_name = "DIR")]
    pub profile: Option<PathBuf>,
    /// Which of Chrome's profiles, if several are open: a name or directory from `tabvalet browsers`
    #[arg(long, value_name = "NAME")]
    pub chrome_profile: Option<String>,
    /// What the server lists this machine as [default: the browser's name]
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
    /// How long the server's sessions outlast a broken connection
    #[arg(long, value_name = "TIME", default_value_t)]
    #[serde(default)]
    pub grace: Time<0, DAY, { 2 * MINUTE }>,
}

#[derive(Serialize, Deserialize)]
pub struct ServerSummary {
    pub server: String,
    /// The id of this machine's browser that it may use.
    pub browser_id: String,
    /// Its id on the server.
    pub device_id: String,
    pub connected: bool,
    /// Why it is not.
    pub trouble: Option<String>,
}

impl Verb for Connect {
    const NAME: &str = "connect";
    const EXAMPLE: &str = "connect 'wss://agents.example.com:7443/#1.SECRET.FINGERPRINT'";
    const CLASS: Class = Class::Manage;
    const TIMEOUT: Duration = Duration::from_secs(5 * 60);
    const AWAITS_PERSON: bool = true;
    type On = Daemon;
    type Output = ServerSummary;

    fn check(&self) -> Result<()> {
        at_most_one(&[("--profile", self.profile.is_some()), ("--browser", self.browser.is_some())])
    }

    async fn run(mut self, daemon: Daemon) -> Result<ServerSummary> {
        if self.link == "-" {
            self.link = daemon.call.caller.read_text("-".as_ref()).await?;
        }
        control(&daemon)?.connect(self, &daemon.call).await
    }
}

impl fmt::Display for ServerSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ServerSummary { server, browser_id, device_id, trouble, .. } = self;
        match trouble {
            None => write!(f, "{browser_id} is connected to {server}, as {device_id}"),
            Some(trouble) => write!(f, "{browser_id} is reconnecting to {server} ({trouble})"),
        }
    }
}

/// End a server's sessions, and forget the pairing with it
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Disconnect {
    /// As `tabvalet status` lists it [default: every server]
    server: Option<String>,
}

#[derive(Serialize)]
pub struct Disconnected {
    disconnected: Vec<String>,
}

impl Verb for Disconnect {
    const NAME: &str = "disconnect";
    const EXAMPLE: &str = "disconnect";
    const CLASS: Class = Class::Manage;
    const TIMEOUT: Duration = Duration::from_secs(60);
    type On = Daemon;
    type Output = Disconnected;

    async fn run(self, daemon: Daemon) -> Result<Disconnected> {
        Ok(Disconnected { disconnected: control(&daemon)?.disconnect(self.server).await? })
    }
}

impl fmt::Display for Disconnected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.disconnected.is_empty() {
            return f.write_str("no server was paired");
        }
        write!(f, "disconnected from {}", self.disconnected.join(", "))
    }
}
