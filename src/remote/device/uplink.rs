//! One paired server: keeps the connection to it, and ends its sessions when that has been broken too long.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::{OptionFuture, join_all};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Uplinks;
use super::calls::Calls;
use super::pairing::{Admitted, Pairing};
use crate::caller::{Principal, Server};
use crate::error::{Code, Error, Result};
use crate::remote::line::Line;
use crate::remote::wire::{self, Proof, ToDevice, ToGateway, Welcome};
use crate::util::Locked;
use crate::verbs::Runner;
use crate::verbs::remote::ServerSummary;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// Each renewal is a write to disk, which a server must not be able to ask for without end.
const SOONEST_RENEWAL: Duration = Duration::from_millis(300);
const LATEST_RENEWAL: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Uplink {
    /// As it was at the start. Only the proof changes, and that is read from the store.
    pub pairing: Pairing,
    pub principal: Principal,
    uplinks: Arc<Uplinks>,
    state: Mutex<State>,
    /// For more than a connection carries, since commands outlive theirs.
    room: Arc<Semaphore>,
    /// A permit for each byte of the server's that waits to be read.
    pub backlog: Arc<Semaphore>,
    leaving: CancellationToken,
    /// Set once its sessions have ended and the pairing is forgotten, or why not.
    gone: watch::Sender<Option<Result<()>>>,
}

#[derive(Default)]
struct State {
    device_id: String,
    /// Why there is no connection.
    trouble: Option<String>,
    /// Cancels the commands that are running for the server, also those whose connection has gone.
    commands: CancellationToken,
}

impl Uplink {
    pub fn start(uplinks: &Arc<Uplinks>, pairing: Pairing, admitted: Option<Admitted>) -> Arc<Uplink> {
        let server = Server {
            id: pairing.id.clone(),
            address: pairing.address().to_owned(),
            profile: pairing.profile.clone(),
            chrome_profile: pairing.chrome_profile.clone(),
        };
        let state = match &admitted {
            Some((_, welcome)) => State { device_id: wire::sanitize(&welcome.device_id), ..State::default() },
            None => State { trouble: Some("the daemon has just started".to_owned()), ..State::default() },
        };
        let uplink = Arc::new(Uplink {
            pairing,
            principal: Principal::Server(Arc::new(server)),
            uplinks: uplinks.clone(),
            state: Mutex::new(state),
            room: Arc::new(Semaphore::new(2 * wire::MAX_CALLS)),
            backlog: Arc::new(Semaphore::new(4 * wire::MAX_FRAME_BYTES)),
            leaving: CancellationToken::new(),
            gone: Default::default(),
        });
        uplinks.live.send_modify(|live| live.push(uplink.clone()));
        tokio::spawn(uplinks.runner.exit.clone().run_until_cancelled_owned(uplink.clone().live(admitted)));
        uplink
    }

    pub fn runner(&self) -> &Arc<Runner> {
        &self.uplinks.runner
    }

    pub fn summary(&self) -> ServerSummary {
        let state = self.state.locked();
        ServerSummary {
            server: self.pairing.address().to_owned(),
            browser_id: self.pairing.browser_id(),
            device_id: state.device_id.clone(),
            connected: state.trouble.is_none(),
            trouble: state.trouble.clone(),
        }
    }

    /// Room for one more command, and what cancels it.
    pub fn new_command(&self) -> Result<(OwnedSemaphorePermit, CancellationToken)> {
        let full = |_| Code::LimitExceeded.because("too many commands are under way on the device");
        Ok((self.room.clone().try_acquire_owned().map_err(full)?, self.state.locked().commands.child_token()))
    }

    /// Begins to disconnect.
    pub fn leave(&self) {
        self.leaving.cancel();
    }

    pub async fn disconnect(&self) -> Result<()> {
        self.leave();
        self.gone.subscribe().wait_for(Option::is_some).await.ok().and_then(|gone| gone.clone()).unwrap_or(Ok(()))
    }

    async fn live(self: Arc<Self>, admitted: Option<Admitted>) {
        let mut line = None;
        let why = tokio::select! {
            biased;
            () = self.leaving.cancelled() => "the person disconnected the server".to_owned(),
            refusal = self.stay_connected(admitted, &mut line) => refusal.message,
        };
        tracing::info!(server = self.pairing.address(), why, "unpaired");
        let id = &self.pairing.id;
        let forgotten = self.uplinks.pairings.update(|kept| kept.servers.retain(|pairing| pairing.id != *id));
        let goodbye = OptionFuture::from(line.map(|line| line.close(&ToGateway::Goodbye)));
        let (_, ended) = tokio::join!(goodbye, self.end_sessions(&why));
        self.uplinks.live.send_modify(|live| live.retain(|uplink| uplink.pairing.id != *id));
        self.gone.send_replace(Some(forgotten.and(ended)));
    }

    /// Returns when the server will not have this device any more. `current` holds the connection of the moment.
    async fn stay_connected(self: &Arc<Self>, mut admitted: Option<Admitted>, current: &mut Option<Line>) -> Error {
        loop {
            let (line, welcome) = match admitted.take() {
                Some(admitted) => admitted,
                None => match self.redial_within_grace().await {
                    Ok(admitted) => admitted,
                    Err(refusal) => return refusal,
                },
            };
            self.report(None);
            let Err(why) = self.converse(current.insert(line), welcome).await;
            *current = None;
            if is_final(&why) {
                return why;
            }
            self.report(Some(why.message));
        }
    }

    async fn redial_within_grace(&self) -> Result<Admitted> {
        if let Ok(dialled) = tokio::time::timeout(self.pairing.grace(), self.redial()).await {
            return dialled;
        }
        if let Err(error) = self.end_sessions("the connection to its server was broken for too long").await {
            tracing::warn!(server = self.pairing.address(), %error, "a session could not be ended");
        }
        self.redial().await
    }

    async fn redial(&self) -> Result<Admitted> {
        let mut pause = FIRST_PAUSE;
        loop {
            tokio::time::sleep(pause).await;
            let sessions = self.runner().sessions.seen_by(&self.principal);
            let ids = sessions.iter().map(|(session, _)| session.id().to_owned()).collect();
            match self.pairing.dial(self.proof()?, ids).await {
                Err(why) if !is_final(&why) => self.report(Some(why.message)),
                dialled => return dialled,
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    async fn converse(self: &Arc<Self>, line: &mut Line, welcome: Welcome) -> Result<std::convert::Infallible> {
        let mut calls = Calls::new(self.clone(), line.outbox.clone());
        let mut renew_at = Some(self.renewed(&welcome));
        loop {
            let due = OptionFuture::from(renew_at.map(tokio::time::sleep_until));
            let message = tokio::select! {
                message = line.receive() => message?,
                Some(()) = due => {
                    renew_at = None;
                    line.outbox.send(&ToGateway::Renew(self.proof()?)).await?;
                    continue;
                }
            };
            match message {
                ToDevice::Run(number, run) => calls.begin(number, run).await?,
                ToDevice::Call(number, message) => calls.deliver(number, message).await,
                ToDevice::HangUp(number) => calls.hang_up(number),
                ToDevice::Welcome(welcome) if renew_at.is_none() => renew_at = Some(self.renewed(&welcome)),
                ToDevice::Welcome(_) => return Err(wire::skew("the server is not understood")),
                ToDevice::Refused { code, message } => return Err(wire::refusal(&code, &message)),
            }
        }
    }

    fn proof(&self) -> Result<Proof> {
        let kept = self.uplinks.pairings.get()?.servers.into_iter().find(|pairing| pairing.id == self.pairing.id);
        kept.map(|pairing| pairing.proof).ok_or_else(|| Code::NotPaired.because("the pairing is gone"))
    }

    /// Moves on to the credential that the server now has, and returns when to renew that.
    fn renewed(&self, welcome: &Welcome) -> Instant {
        self.state.locked().device_id = wire::sanitize(&welcome.device_id);
        let stored = self.uplinks.pairings.update(|kept| {
            let own = kept.servers.iter_mut().filter(|pairing| pairing.id == self.pairing.id);
            own.for_each(|pairing| pairing.proof = Proof::of(pairing.proof.next.clone()));
        });
        // The old proof still serves.
        let _ = stored.inspect_err(|error| tracing::warn!(%error, "the next credential could not be stored"));
        Instant::now() + Duration::from_millis(welcome.renew_in_ms).clamp(SOONEST_RENEWAL, LATEST_RENEWAL)
    }

    fn report(&self, trouble: Option<String>) {
        if std::mem::replace(&mut self.state.locked().trouble, trouble.clone()) != trouble {
            tracing::info!(server = self.pairing.address(), state = trouble.as_deref().unwrap_or("connected"));
            self.uplinks.live.send_modify(|_| {});
        }
    }

    async fn end_sessions(&self, why: &str) -> Result<()> {
        std::mem::take(&mut self.state.locked().commands).cancel();
        let (sessions, why) = (&self.runner().sessions, Code::SessionEnded.because(why));
        sessions.cancel_starts_of(&self.principal);
        let own = sessions.seen_by(&self.principal);
        let stopped = join_all(own.iter().map(|(session, _)| sessions.stop(session, why.clone()))).await;
        stopped.into_iter().try_for_each(|stopped| stopped.map(drop))
    }
}

/// To a server that has forgotten a device, its credential looks like a link.
fn is_final(why: &Error) -> bool {
    matches!(why.code, Code::DeviceRevoked | Code::NotPaired | Code::InvalidLink | Code::LinkUsed)
}
