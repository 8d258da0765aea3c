//! Carries commands between an agent's machine and the person's. It knows nothing of what a verb does.
//!
//! The person's daemon, a `device`, dials the `gateway` of the agent's. A command then crosses as it crosses the local
//! socket, and runs at the person's gate with the server as its principal. Neither end trusts the other.

mod device;
mod gateway;
mod line;
mod link;
mod stored;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use crate::caller::Caller;
use crate::error::Result;
use crate::ipc::Served;
use crate::session::Call;
use crate::verbs::remote::{Connect, Control, DeviceSummary, Listening, NewLink, Pair, ServerSummary, StartGateway};
use crate::verbs::status::{Browsers, Found, Running, Status};
use crate::verbs::watch::WatchLink;
use crate::verbs::{Request, Runner};
use device::Uplinks;
use gateway::Gateway;

pub struct Remote {
    gateway: Arc<Gateway>,
    uplinks: Arc<Uplinks>,
}

impl Remote {
    /// Takes up what the last daemon of this home was doing.
    pub async fn resume(runner: Arc<Runner>) -> Arc<Remote> {
        let (gateway, uplinks) = (Gateway::resume(runner.clone()).await, Uplinks::resume(runner.clone()));
        let remote = Arc::new(Remote { gateway, uplinks });
        runner.remote.get_or_init(|| remote.clone());
        remote
    }

    /// Whether another machine counts on this daemon, which then must not exit for being idle.
    pub fn is_needed(&self) -> bool {
        self.gateway.is_listening() || !self.uplinks.all().is_empty()
    }

    /// A link to the live view of every session, which must reach no one but the person.
    pub async fn live_view_for_person(&self) -> Result<String> {
        Ok(self.gateway.watch_as_person().await?.link)
    }

    /// Runs a local caller's command on the machine that it is meant for.
    pub async fn run(&self, request: Request, caller: Caller, cancel: CancellationToken) -> Served {
        let row = request.row;
        let mut served = self.gateway.route(request, caller, cancel).await;
        // Paired browsers and servers belong in an overview of this machine.
        let devices = || self.gateway.summaries().unwrap_or_default();
        if row.is::<Browsers>() {
            served.outcome.amend(|found: &mut Found| found.add_devices(devices()));
        } else if row.is::<Status>() {
            served.outcome.amend(|running: &mut Running| {
                running.connected.add_devices(devices());
                running.servers = self.uplinks.summaries();
            });
        }
        served
    }
}

impl Control for Remote {
    fn start_gateway(&self, start: StartGateway) -> BoxFuture<'_, Result<Listening>> {
        self.gateway.start(start).boxed()
    }

    fn stop_gateway(&self) -> BoxFuture<'_, Result<bool>> {
        self.gateway.stop().boxed()
    }

    fn pair(&self, pair: Pair) -> BoxFuture<'_, Result<NewLink>> {
        self.gateway.pair(pair.expires.get()).boxed()
    }

    fn devices(&self) -> Result<Vec<DeviceSummary>> {
        self.gateway.summaries()
    }

    fn revoke(&self, device_id: &str) -> Result<()> {
        self.gateway.revoke(device_id)
    }

    fn connect<'a>(&'a self, connect: Connect, call: &'a Call) -> BoxFuture<'a, Result<ServerSummary>> {
        self.uplinks.connect(connect, call).boxed()
    }

    fn watch<'a>(&'a self, session: &'a str, lifetime: Duration) -> BoxFuture<'a, Result<WatchLink>> {
        self.gateway.watch(session, lifetime).boxed()
    }

    fn disconnect(&self, address: Option<String>) -> BoxFuture<'_, Result<Vec<String>>> {
        self.uplinks.disconnect(address).boxed()
    }
}
