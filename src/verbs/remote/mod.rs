//! The verbs that pair a server with a browser, and what must be known of a command that crosses between them.

mod addressee;
mod admission;
mod gateway;
mod named_files;
mod servers;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;

pub use addressee::Addressee;
pub(super) use admission::admit;
pub use gateway::{DeviceState, DeviceSummary, Devices, Listening, NewLink, Pair, StartGateway};
pub use named_files::NamedFiles;
pub use servers::{Connect, ServerSummary};

use super::watch::WatchLink;
use super::{Daemon, Row, row};
use crate::error::{Code, Result};
use crate::session::Call;

pub static VERBS: &[Row] = &[
    row::<StartGateway>(),
    row::<Pair>(),
    row::<gateway::ListDevices>(),
    row::<gateway::Revoke>(),
    row::<gateway::StopGateway>(),
    row::<Connect>(),
    row::<servers::Disconnect>(),
];

/// Whatever carries these verbs out.
pub trait Control: Send + Sync {
    fn start_gateway(&self, start: StartGateway) -> BoxFuture<'_, Result<Listening>>;
    /// Returns whether it was running.
    fn stop_gateway(&self) -> BoxFuture<'_, Result<bool>>;
    fn pair(&self, pair: Pair) -> BoxFuture<'_, Result<NewLink>>;
    fn devices(&self) -> Result<Vec<DeviceSummary>>;
    fn revoke(&self, device_id: &str) -> Result<()>;
    fn connect<'a>(&'a self, connect: Connect, call: &'a Call) -> BoxFuture<'a, Result<ServerSummary>>;
    /// Makes a link to the live view of a session of this machine's, or of a device's.
    fn watch<'a>(&'a self, session: &'a str, lifetime: Duration) -> BoxFuture<'a, Result<WatchLink>>;
    /// Without an address, from every server. Returns the addresses.
    fn disconnect(&self, address: Option<String>) -> BoxFuture<'_, Result<Vec<String>>>;
}

pub(super) fn control(daemon: &Daemon) -> Result<&Arc<dyn Control>> {
    daemon.runner.remote.get().ok_or_else(|| Code::Internal.because("this daemon does not serve other machines"))
}
