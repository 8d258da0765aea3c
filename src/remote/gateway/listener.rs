//! From a stranger's TCP connection to a device that has proved itself, within limits at each step.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::Instant;
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::http::StatusCode;
use tokio_tungstenite::tungstenite::protocol::Role;

use super::Gateway;
use super::device::{Connection, Device};
use super::registry::Record;
use crate::error::{Code, Error, Result};
use crate::live_view;
use crate::net::{self, Socket, Transport};
use crate::remote::line::{self, Line};
use crate::remote::wire::{
    Hello, MAX_FRAME_BYTES, MAX_HELLO_BYTES, PROTOCOLS, Proof, ToDevice, ToGateway, Welcome, sanitize, skew,
};
use crate::util::{Locked, unix_ms};

const HELLO_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_STRANGERS: usize = 128;
const MAX_STRANGERS_PER_ADDRESS: usize = 16;
const FAILURE_WINDOW: Duration = Duration::from_secs(60);
const MAX_FAILURES: usize = 1000;
const MAX_FAILURES_PER_ADDRESS: usize = 10;
/// So that a credential is changed at least this often.
const LONGEST_BETWEEN_RENEWALS: Duration = Duration::from_secs(24 * 60 * 60);

struct Door {
    gateway: Arc<Gateway>,
    tls: Option<TlsAcceptor>,
    device_lifetime: Duration,
    live_view: live_view::Address,
    /// Recent attempts to pair that failed.
    failures: Mutex<VecDeque<(Instant, IpAddr)>>,
}

/// Dropping this future closes every connection.
pub async fn accept(
    gateway: Arc<Gateway>,
    socket: TcpListener,
    tls: Option<TlsAcceptor>,
    device_lifetime: Duration,
    live_view: live_view::Address,
) {
    let door = Arc::new(Door { gateway, tls, device_lifetime, live_view, failures: Mutex::default() });
    let mut connections = JoinSet::new();
    // Each is shared with its connection until that has been let in or turned away.
    let mut strangers = Vec::<Arc<IpAddr>>::new();
    loop {
        let Ok((stream, from)) = socket.accept().await else {
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        strangers.retain(|stranger| Arc::strong_count(stranger) > 1);
        let from_there = strangers.iter().filter(|stranger| ***stranger == from.ip()).count();
        if strangers.len() < MAX_STRANGERS && from_there < MAX_STRANGERS_PER_ADDRESS {
            let stranger = Arc::new(from.ip());
            strangers.push(stranger.clone());
            connections.spawn(door.clone().serve(stream, stranger));
        }
    }
}

impl Door {
    async fn serve(self: Arc<Self>, stream: TcpStream, stranger: Arc<IpAddr>) {
        let Ok(Some((mut line, hello))) = tokio::time::timeout(HELLO_TIMEOUT, self.greet(stream)).await else { return };
        let (protocol, record) = match self.admit(&hello, *stranger) {
            Ok(admitted) => admitted,
            Err(error) => return line.close(&ToDevice::from(&error)).await,
        };
        tracing::info!(device = record.id, from = %stranger, version = sanitize(&hello.version), "device connected");
        drop(stranger);
        let device = self.gateway.device_of(&record);
        let why = tokio::select! {
            biased;
            why = device.unpaired() => why,
            Err(why) = self.converse(&mut line, &device, hello, protocol) => why,
        };
        tracing::info!(device = device.id, why = why.message, "device disconnected");
        line.close(&ToDevice::from(&why)).await;
    }

    /// Nothing for a viewer of the live view, who is served here, within the limits for strangers.
    async fn greet(&self, stream: TcpStream) -> Option<(Line, Hello)> {
        stream.set_nodelay(true).ok()?;
        let stream: Box<dyn Transport> = match &self.tls {
            Some(tls) => Box::new(tls.accept(stream).await.ok()?),
            None => Box::new(stream),
        };
        let mut stream = BufReader::new(stream);
        if live_view::is_asked_for(stream.fill_buf().await.ok()?) {
            live_view::serve(&self.gateway.live_view, stream, &self.live_view, self.gateway.clone()).await;
            return None;
        }
        let (stream, limit): (Box<dyn Transport>, _) = (Box::new(stream), net::limited_to(MAX_HELLO_BYTES));
        let mut socket = tokio_tungstenite::accept_hdr_async_with_config(stream, refuse_pages, limit).await.ok()?;
        let ToGateway::Hello(hello) = line::receive(&mut socket).await.ok()? else { return None };
        // A device sends nothing more until it is answered, so no bytes are lost with the small socket's buffer.
        let socket = Socket::from_raw_socket(socket.into_inner(), Role::Server, net::limited_to(MAX_FRAME_BYTES)).await;
        Some((Line::new(socket), hello))
    }

    fn admit(&self, hello: &Hello, from: IpAddr) -> Result<(u32, Record)> {
        let Some(&protocol) = PROTOCOLS.iter().find(|protocol| hello.protocols.contains(protocol)) else {
            let (ours, theirs) = (env!("CARGO_PKG_VERSION"), sanitize(&hello.version));
            return Err(skew(format!("the server's tabvalet {ours} and the device's {theirs} share no protocol")));
        };
        // A paired device is never turned away for others' failures, which behind a proxy come from its own address.
        match self.renew(&hello.proof) {
            Err(error) if error.code == Code::NotPaired => self.pair(hello, from),
            renewed => renewed,
        }
        .map(|record| (protocol, record))
    }

    fn renew(&self, proof: &Proof) -> Result<Record> {
        self.gateway.registry.try_update(|registry| registry.renew(proof, unix_ms(), self.device_lifetime))
    }

    fn pair(&self, hello: &Hello, from: IpAddr) -> Result<Record> {
        let mut failures = self.failures.locked();
        failures.retain(|(at, _)| at.elapsed() < FAILURE_WINDOW);
        let from_there = failures.iter().filter(|(_, address)| *address == from).count();
        if failures.len() >= MAX_FAILURES || from_there >= MAX_FAILURES_PER_ADDRESS {
            return Err(Code::LimitExceeded.because("too many attempts to pair have failed; wait a minute"));
        }
        let offer = (hello.name.as_str(), hello.browser);
        let paired =
            self.gateway.registry.try_update(|it| it.pair(&hello.proof, offer, unix_ms(), self.device_lifetime));
        paired.inspect_err(|error| {
            failures.push_back((Instant::now(), from));
            tracing::warn!(%from, code = error.code.name(), "an attempt to pair failed");
        })
    }

    /// Hands each of the device's messages to its call, until the connection or the credential ends.
    async fn converse(&self, line: &mut Line, device: &Arc<Device>, hello: Hello, protocol: u32) -> Result<()> {
        let renew_in_ms = (self.device_lifetime / 3).min(LONGEST_BETWEEN_RENEWALS).as_millis() as u64;
        let welcome = ToDevice::Welcome(Welcome { protocol, device_id: device.id.clone(), renew_in_ms });
        line.outbox.send(&welcome).await?;
        hello.sessions.iter().for_each(|id| device.sessions.learn(id));
        let connection = Connection::new(line.outbox.clone(), hello);
        let _attached = device.attach(connection.clone());
        let mut expires = Instant::now() + self.device_lifetime;
        loop {
            let message = tokio::select! {
                biased;
                () = connection.closed.cancelled() => return Err(line::lost("the device connected again")),
                () = tokio::time::sleep_until(expires) => return Err(line::lost("the credential was not renewed")),
                message = line.receive() => message?,
            };
            match message {
                ToGateway::Call(number, message) => connection.deliver(number, message).await,
                ToGateway::Renew(proof) if self.renew(&proof)?.id == device.id => {
                    expires = Instant::now() + self.device_lifetime;
                    line.outbox.send(&welcome).await?;
                }
                ToGateway::Goodbye => self.gateway.unpair(&device.id, disconnected(device))?,
                ToGateway::Hello(_) | ToGateway::Renew(_) => return Err(skew("the device is not understood")),
            }
        }
    }
}

fn disconnected(device: &Device) -> Error {
    Code::DeviceRevoked.because(format!("the person has disconnected {}", device.id))
}

/// Only a web page's WebSocket has an `Origin`.
fn refuse_pages(request: &Request, response: Response) -> Result<Response, ErrorResponse> {
    let mut refusal = ErrorResponse::new(None);
    *refusal.status_mut() = StatusCode::FORBIDDEN;
    if request.headers().contains_key("origin") { Err(refusal) } else { Ok(response) }
}
