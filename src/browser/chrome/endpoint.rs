//! Where a running Chrome listens, told from its user-data directory.

use std::path::Path;

use serde_json::Value;

use crate::browser::profile::{is_listening, loopback};
use crate::browser::{HANDSHAKE_TIMEOUT, Reach, process};
use crate::error::{Code, Result};

pub const PORT_FILE: &str = "DevToolsActivePort";

pub struct Endpoint {
    port: u16,
    /// Unknown for a Chrome that was started with a fixed port, which writes no port file.
    path: Option<String>,
}

pub fn endpoint(folder: &Path) -> Result<Endpoint, Reach> {
    let lock = folder.join("SingletonLock");
    let running = process::is_held(&lock) || process::is_locked(&folder.join("lockfile"));
    if let Some(port) = process::lock_holder(&lock).and_then(fixed_port).filter(|&port| is_listening(loopback(port))) {
        return Ok(Endpoint { port, path: None });
    }
    let port_file = std::fs::read(folder.join(PORT_FILE)).map_err(|error| Reach::without_port_file(&error, running))?;
    // Every Chrome prefers the same port, so the one in a closed profile's file may be another profile's by now.
    let closed = !running && folder.join("Local State").exists();
    match parse_port_file(&String::from_utf8_lossy(&port_file)) {
        Some(endpoint) if !closed && is_listening(loopback(endpoint.port)) => Ok(endpoint),
        _ if running && !switch_is_on(folder) => Err(Reach::DebuggingOff),
        _ => Err(Reach::StalePortFile),
    }
}

fn parse_port_file(text: &str) -> Option<Endpoint> {
    let mut lines = text.lines().map(str::trim);
    let port = lines.next()?.parse().ok()?;
    Some(Endpoint { port, path: Some(lines.next().filter(|path| path.starts_with('/'))?.to_owned()) })
}

fn fixed_port(pid: u32) -> Option<u16> {
    let command_line = process::command_line(pid)?;
    let port = command_line.rsplit(' ').find_map(|flag| flag.trim().strip_prefix("--remote-debugging-port="))?;
    port.parse().ok().filter(|&port| port != 0)
}

/// Only a Chrome that was started with a debugging port is known to accept a socket without asking.
pub fn may_ask(folder: &Path) -> bool {
    let command_line = process::lock_holder(&folder.join("SingletonLock")).and_then(process::command_line);
    switch_is_on(folder) || !command_line.is_some_and(|line| line.contains("--remote-debugging-port="))
}

/// The switch at `chrome://inspect/#remote-debugging`, as last saved.
fn switch_is_on(folder: &Path) -> bool {
    let state = std::fs::read(folder.join("Local State")).unwrap_or_default();
    serde_json::from_slice::<Value>(&state)
        .is_ok_and(|state| state["devtools"]["remote_debugging"]["user-enabled"] == true)
}

impl Endpoint {
    pub async fn url(&self) -> Result<String> {
        let path = match &self.path {
            Some(path) => Some(path.clone()),
            None => self.ask_for_path().await,
        };
        let silent = || Code::StalePortFile.because(format!("what listens on port {} is not Chrome", self.port));
        Ok(format!("ws://{}{}", loopback(self.port), path.ok_or_else(silent)?))
    }

    async fn ask_for_path(&self) -> Option<String> {
        let url = format!("http://{}/json/version", loopback(self.port));
        let agent = ureq::Agent::from(
            ureq::Agent::config_builder().proxy(None).timeout_global(Some(HANDSHAKE_TIMEOUT)).build(),
        );
        let body = tokio::task::spawn_blocking(move || agent.get(url).call()?.body_mut().read_to_vec());
        let version: Value = serde_json::from_slice(&body.await.ok()?.ok()?).ok()?;
        Some(url::Url::parse(version["webSocketDebuggerUrl"].as_str()?).ok()?.path().to_owned())
    }
}
