//! The loopback port at which the extension calls in.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;

use super::link::Link;
use super::messages::{Greet, Notification};
use super::pairing::{Caller, Pairing, Socket};
use super::{Event, Extension, package};
use crate::browser::Kind;
use crate::error::{Code, Context, Result};
use crate::util::Locked;

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(20);
/// Callers that have yet to prove themselves. Any more wait in the system's queue.
const STRANGER_LIMIT: usize = 16;

pub(super) struct Server {
    extension: Arc<Extension>,
    listener: TcpListener,
    pairing: Pairing,
    verbs: Vec<String>,
    strangers: Arc<Semaphore>,
}

impl Server {
    /// Opens a port, and unpacks the extension with that port and a new secret.
    pub async fn bind(extension: Arc<Extension>, kind: Kind, verbs: Vec<String>) -> Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.or_code(Code::CannotAsk, "cannot listen")?;
        let port = listener.local_addr().or_code(Code::CannotAsk, "cannot listen")?.port();
        let pairing = Pairing::new(kind);
        package::unpack(kind, &extension.folder.unpacked(), &pairing.file(port))?;
        Ok(Server { extension, listener, pairing, verbs, strangers: Arc::new(Semaphore::new(STRANGER_LIMIT)) })
    }

    pub async fn run(self) {
        let closing = self.extension.closing.clone();
        closing.run_until_cancelled(Arc::new(self).accept_callers()).await;
    }

    async fn accept_callers(self: Arc<Self>) {
        while let Ok(stranger) = self.strangers.clone().acquire_owned().await {
            let Ok((stream, _)) = self.listener.accept().await else {
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            };
            let server = self.clone();
            tokio::spawn(async move {
                let paired = server.identify(stream).await;
                drop(stranger);
                if let Some(socket) = paired {
                    server.serve(socket).await;
                }
            });
        }
    }

    async fn identify(&self, stream: TcpStream) -> Option<Socket> {
        match tokio::time::timeout(HANDSHAKE_TIMEOUT, self.pairing.admit(stream)).await.ok()? {
            Ok(Caller::Paired(socket)) => return Some(*socket),
            Ok(Caller::Stale) => *self.extension.absence.locked() = "the copy in the browser is out of date".into(),
            Err(refusal) => tracing::debug!("turned a caller away from the extension's port: {refusal}"),
        }
        None
    }

    async fn serve(&self, socket: Socket) {
        let extension = &self.extension;
        let (link, carrying) = Link::over(socket, |told| self.handle(told));
        tokio::select! {
            () = carrying => {}
            Err(error) = self.greet(&link) => tracing::warn!("the extension gave no settings: {error}"),
            () = extension.closing.cancelled() => {}
        }
        let is_ours = |current: &mut Arc<Link>| Arc::ptr_eq(current, &link);
        if extension.link.send_if_modified(|current| current.take_if(is_ours).is_some()) {
            *extension.absence.locked() = "it was turned off or removed".into();
            let _ = extension.events.send(Event::Unlinked);
        }
    }

    async fn greet(&self, link: &Arc<Link>) -> Result<()> {
        let extension = &self.extension;
        extension.adopt(link.call(&Greet { kept: &extension.settings(), verbs: &self.verbs }).await?);
        if extension.link.send_replace(Some(link.clone())).is_some() {
            let _ = extension.events.send(Event::Unlinked);
        }
        let _ = extension.events.send(Event::Linked);
        Ok(())
    }

    fn handle(&self, told: Notification) {
        let event = match told {
            Notification::Alive => return,
            Notification::Settings { settings } => return self.extension.adopt(settings),
            Notification::Paused { session, paused } => Event::Paused { session, paused },
            Notification::Disconnect { server } => Event::Disconnect { server },
            Notification::SiteTakenBack { session, site } => Event::SiteTakenBack { session, site },
            Notification::Watch => Event::Watch,
            Notification::Capture { capture, tab } => Event::Capture { capture, tab },
            Notification::TakenBack { tab } => Event::TakenBack { tab },
        };
        let _ = self.extension.events.send(event);
    }
}
