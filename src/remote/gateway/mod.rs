//! The agent's machine: it takes devices' connections, and sends each command to the device that it is meant for.

mod allowance;
mod config;
mod device;
mod listener;
mod registry;
mod relay;
mod routing;
mod watching;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use super::link::Link;
use super::stored::Stored;
use crate::error::{Code, Context, Error, Result};
use crate::live_view::{Address, LiveView};
use crate::util::{Locked, unix_ms};
use crate::verbs::Runner;
use crate::verbs::remote::{DeviceState, DeviceSummary, Listening, NewLink, StartGateway};
use config::{Config, Encryption};
use device::Device;
use registry::{MAX_DEVICES, Record, Registry};

pub struct Gateway {
    runner: Arc<Runner>,
    live_view: Arc<LiveView>,
    registry: Stored<Registry>,
    /// Those that have been unpaired stay for a while, to say so to the commands of their sessions.
    devices: Mutex<Vec<Arc<Device>>>,
    running: tokio::sync::Mutex<Option<Running>>,
}

struct Running {
    listening: Listening,
    accepting: JoinHandle<()>,
}

impl Gateway {
    pub async fn resume(runner: Arc<Runner>) -> Arc<Gateway> {
        let registry = Stored::<Registry>::at(runner.sessions.home.join("gateway.json"));
        let known = registry.get().unwrap_or_default();
        let devices = Mutex::new(known.devices.iter().map(Device::new).collect());
        let live_view = LiveView::new(runner.sessions.clone());
        let gateway = Arc::new(Gateway { runner, live_view, registry, devices, running: Default::default() });
        *gateway.running.lock().await = gateway.listen_as_stored().await;
        gateway
    }

    pub fn is_listening(&self) -> bool {
        !self.running.try_lock().is_ok_and(|running| running.is_none())
    }

    /// Replaces a gateway that is running. If the new one cannot listen, the old one goes on.
    pub async fn start(self: &Arc<Self>, start: StartGateway) -> Result<Listening> {
        let config = Config::from_arguments(start)?;
        let encryption = config.encryption(&self.runner.sessions.home)?;
        let mut running = self.running.lock().await;
        halt(&mut running).await;
        match self.listen(config, encryption).await {
            Ok(started) => Ok(running.insert(started).listening.clone()),
            Err(error) => {
                *running = self.listen_as_stored().await;
                Err(error)
            }
        }
    }

    pub async fn stop(&self) -> Result<bool> {
        let was_running = halt(&mut *self.running.lock().await).await;
        self.registry.update(|registry| registry.config = None)?;
        Ok(was_running)
    }

    async fn listen_as_stored(self: &Arc<Self>) -> Option<Running> {
        let config = self.registry.get().ok()?.config?;
        let listen = async { self.listen(config.clone(), config.encryption(&self.runner.sessions.home)?).await };
        listen.await.inspect_err(|error| tracing::warn!(%error, "the gateway could not be resumed")).ok()
    }

    async fn listen(self: &Arc<Self>, mut config: Config, encryption: Encryption) -> Result<Running> {
        let doing = format!("cannot listen on {}", config.listen);
        let socket = TcpListener::bind(config.listen).await.or_code(Code::GatewayFailed, &doing)?;
        config.listen = socket.local_addr().or_code(Code::GatewayFailed, &doing)?;
        let listening =
            Listening { listen: config.listen, public_url: config.public_url()?, fingerprint: encryption.fingerprint };
        self.registry.update(|registry| registry.config = Some(config.clone()))?;
        tracing::info!(address = %config.listen, "gateway listening");
        let live_view = Address::new(&listening.public_url, listening.listen);
        let accepting =
            listener::accept(self.clone(), socket, encryption.acceptor, config.device_lifetime(), live_view);
        Ok(Running { listening, accepting: tokio::spawn(accepting) })
    }

    pub async fn pair(&self, lifetime: Duration) -> Result<NewLink> {
        let listening = self.running.lock().await.as_ref().map(|running| running.listening.clone());
        let listening = listening.ok_or_else(|| Code::GatewayNotRunning.because("no gateway is listening"))?;
        let expires_ms = unix_ms() + lifetime.as_millis() as u64;
        let secret = self.registry.try_update(|registry| registry.issue_link(unix_ms(), expires_ms))?;
        let link = Link { url: listening.public_url, secret, pin: listening.fingerprint };
        Ok(NewLink { link: link.to_string(), expires_ms })
    }

    pub fn summaries(&self) -> Result<Vec<DeviceSummary>> {
        let devices = self.devices();
        let summarize = |Record { id, name, browser, paired_ms, expires_ms, .. }| {
            let state = match devices.iter().any(|device| device.id == id && device.connection().is_some()) {
                true => DeviceState::Connected,
                false if expires_ms <= unix_ms() => DeviceState::Expired,
                false => DeviceState::Offline,
            };
            DeviceSummary { id, name, browser, state, paired_ms, expires_ms }
        };
        Ok(self.registry.get()?.devices.into_iter().map(summarize).collect())
    }

    pub fn revoke(&self, id: &str) -> Result<()> {
        self.unpair(id, Code::DeviceRevoked.because(format!("{id} has been revoked")))
    }

    fn unpair(&self, id: &str, why: Error) -> Result<()> {
        // First, so that a full disk cannot keep a device in.
        self.devices().iter().filter(|device| device.id == id).for_each(|device| device.unpair(why.clone()));
        if !self.registry.get()?.devices.iter().any(|record| record.id == id) {
            return Err(Code::NotPaired.because(format!("there is no device {id:?}")));
        }
        tracing::info!(device = id, why = why.message, "device unpaired");
        self.registry.update(|registry| registry.devices.retain(|record| record.id != id))
    }

    fn devices(&self) -> Vec<Arc<Device>> {
        self.devices.locked().clone()
    }

    fn device_of(&self, record: &Record) -> Arc<Device> {
        let mut devices = self.devices.locked();
        if let Some(known) = devices.iter().find(|device| device.id == record.id) {
            return known.clone();
        }
        if devices.len() >= 2 * MAX_DEVICES {
            let paired = self.registry.get().unwrap_or_default().devices;
            devices.retain(|device| paired.iter().any(|record| record.id == device.id));
        }
        let device = Device::new(record);
        devices.push(device.clone());
        device
    }
}

/// Closes the listener and every connection. Returns whether there was one.
async fn halt(running: &mut Option<Running>) -> bool {
    let Some(Running { accepting, .. }) = running.take() else { return false };
    accepting.abort();
    let _ = accepting.await;
    true
}
