//! `gateway start`, `pair`, `devices`, `revoke` and `stop`: the agent's machine.

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::control;
use crate::argument::{DAY, MINUTE, Parsed, Time, at_most_one, needs};
use crate::browser::Kind;
use crate::caller::Progress;
use crate::error::Result;
use crate::verbs::{Class, Daemon, Verb};

/// Listen for browsers on other machines, also after the daemon restarts
///
/// Without --cert or --behind-proxy it uses a self-signed certificate, whose fingerprint each link pins.
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct StartGateway {
    /// The IP address and port to listen on
    #[arg(long, value_name = "ADDR")]
    pub listen: SocketAddr,
    /// Where other machines reach it; ws:// only on loopback [default: wss://ADDR]
    #[arg(long, value_name = "URL")]
    pub public_url: Option<Parsed<Url>>,
    /// Your own certificate chain, in PEM
    #[arg(long, value_name = "FILE")]
    pub cert: Option<PathBuf>,
    /// Its private key, in PEM
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
    /// Leave TLS to a reverse proxy on this machine
    #[arg(long)]
    #[serde(default)]
    pub behind_proxy: bool,
    /// How long a device stays paired without connecting
    #[arg(long, value_name = "TIME", default_value_t)]
    #[serde(default)]
    pub device_lifetime: Time<1, { 366 * DAY }, { 30 * DAY }>,
}

#[derive(Clone, Serialize)]
pub struct Listening {
    pub listen: SocketAddr,
    pub public_url: Url,
    /// The SHA-256 of the self-signed certificate, if that is the one in use.
    pub fingerprint: Option<String>,
}

impl Verb for StartGateway {
    const NAME: &str = "gateway start";
    const EXAMPLE: &str = "gateway start --listen 0.0.0.0:7443 --public-url wss://agents.example.com:7443";
    const CLASS: Class = Class::Manage;
    type On = Daemon;
    type Output = Listening;

    fn check(&self) -> Result<()> {
        let (cert, key) = (("--cert", self.cert.is_some()), ("--key", self.key.is_some()));
        let behind_proxy = ("--behind-proxy", self.behind_proxy);
        needs(cert, &[key]).and(needs(key, &[cert]))?;
        at_most_one(&[behind_proxy, cert])?;
        needs(behind_proxy, &[("--public-url", self.public_url.is_some())])
    }

    async fn run(self, daemon: Daemon) -> Result<Listening> {
        let absolute = |path: Option<PathBuf>| Some(daemon.call.caller.absolute(&path?));
        control(&daemon)?
            .start_gateway(StartGateway { cert: absolute(self.cert), key: absolute(self.key), ..self })
            .await
    }
}

impl fmt::Display for Listening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "gateway listening on {} as {}", self.listen, self.public_url)
    }
}

/// Print a link with which one browser can pair, once
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Pair {
    /// How long the link lasts
    #[arg(long, value_name = "TIME", default_value_t)]
    #[serde(default)]
    pub expires: Time<1, { 5 * MINUTE }, { 5 * MINUTE }>,
}

#[derive(Serialize)]
pub struct NewLink {
    pub link: String,
    pub expires_ms: u64,
}

impl Verb for Pair {
    const NAME: &str = "gateway pair";
    const EXAMPLE: &str = "gateway pair";
    const CLASS: Class = Class::Manage;
    type On = Daemon;
    type Output = NewLink;

    async fn run(self, daemon: Daemon) -> Result<NewLink> {
        let within = self.expires;
        let link = control(&daemon)?.pair(self).await?;
        let next = format!("Within {within}, run `tabvalet connect LINK` on the machine that has the browser.");
        daemon.call.caller.tell(Progress::Notice(next));
        Ok(link)
    }
}

impl fmt::Display for NewLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.link)
    }
}

/// List the browsers that are paired with this machine
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct ListDevices {}

#[derive(Serialize)]
pub struct Devices {
    pub devices: Vec<DeviceSummary>,
}

#[derive(Serialize)]
pub struct DeviceSummary {
    /// Also its id in `browsers`.
    pub id: String,
    /// What the device calls itself. Nothing vouches for it.
    pub name: String,
    pub browser: Kind,
    pub state: DeviceState,
    pub paired_ms: u64,
    pub expires_ms: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DeviceState {
    Connected,
    Offline,
    Expired,
}

impl Verb for ListDevices {
    const NAME: &str = "gateway devices";
    const EXAMPLE: &str = "gateway devices";
    const CLASS: Class = Class::Read;
    type On = Daemon;
    type Output = Devices;

    async fn run(self, daemon: Daemon) -> Result<Devices> {
        Ok(Devices { devices: control(&daemon)?.devices()? })
    }
}

impl fmt::Display for DeviceState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Devices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.devices.is_empty() {
            return f.write_str("no devices");
        }
        let date = |ms| humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(ms));
        for DeviceSummary { id, name, state, paired_ms, expires_ms, .. } in &self.devices {
            writeln!(f, "{id} {name:?} {state} paired={} expires={}", date(*paired_ms), date(*expires_ms))?;
        }
        Ok(())
    }
}

/// Unpair a device, and close its connection at once
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Revoke {
    /// From `gateway devices`
    id: String,
}

#[derive(Serialize)]
pub struct Revoked {
    revoked: String,
}

impl Verb for Revoke {
    const NAME: &str = "gateway revoke";
    const EXAMPLE: &str = "gateway revoke chrome-7k2m9x4q";
    const CLASS: Class = Class::Manage;
    type On = Daemon;
    type Output = Revoked;

    async fn run(self, daemon: Daemon) -> Result<Revoked> {
        control(&daemon)?.revoke(&self.id).map(|()| Revoked { revoked: self.id })
    }
}

impl fmt::Display for Revoked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "revoked {}", self.revoked)
    }
}

/// Stop listening; devices stay paired, and come back after the next start
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct StopGateway {}

#[derive(Serialize)]
pub struct Stopped {
    was_running: bool,
}

impl Verb for StopGateway {
    const NAME: &str = "gateway stop";
    const EXAMPLE: &str = "gateway stop";
    const CLASS: Class = Class::Manage;
    type On = Daemon;
    type Output = Stopped;

    async fn run(self, daemon: Daemon) -> Result<Stopped> {
        Ok(Stopped { was_running: control(&daemon)?.stop_gateway().await? })
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.was_running { "gateway stopped" } else { "no gateway was running" })
    }
}
