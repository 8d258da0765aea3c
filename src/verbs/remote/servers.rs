//! `connect` and `disconnect`: the person's machine.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::control;
use crate::error::Result;
use crate::verbs::{Class, Request, Verb, parse_duration};

/// Let the agents on a server work in this machine's browser, once the person has confirmed it there
#[derive(clap::Args)]
pub struct Connect {
    /// What `gateway pair` printed on the server, or - to read it from standard input
    pub link: String,
    /// Which browser, if several are open: chrome, firefox or an id from `tabvalet browsers`
    #[arg(long, value_name = "chrome|firefox|ID")]
    pub browser: Option<String>,
    /// The user-data directory of a running browser, if it is not in a usual place
    #[arg(long, value_name = "DIR", conflicts_with = "browser")]
    pub profile: Option<PathBuf>,
    /// Which of Chrome's profiles, if several are open: a name or directory from `tabvalet browsers`
    #[arg(long, value_name = "NAME")]
    pub chrome_profile: Option<String>,
    /// What the server lists this machine as [default: the browser's name]
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
    /// How long the server's sessions outlast a broken connection
    #[arg(long, value_name = "TIME", default_value = "2m", value_parser = parse_duration)]
    pub grace: Duration,
}

#[derive(Serialize)]
pub struct Servers {
    pub servers: Vec<ServerSummary>,
}

#[derive(Serialize)]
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
    type On = Request;
    type Output = ServerSummary;

    async fn run(mut self, request: Request) -> Result<ServerSummary> {
        if self.link == "-" {
            self.link = String::from_utf8_lossy(&request.call.caller.read("-".as_ref()).await?).into_owned();
        }
        control(&request)?.connect(self, &request.call).await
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

impl fmt::Display for Servers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.servers.iter().try_for_each(|server| writeln!(f, "{server}"))
    }
}

/// End a server's sessions, and forget the pairing with it
#[derive(clap::Args)]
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
    type On = Request;
    type Output = Disconnected;

    async fn run(self, request: Request) -> Result<Disconnected> {
        Ok(Disconnected { disconnected: control(&request)?.disconnect(self.server).await? })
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
