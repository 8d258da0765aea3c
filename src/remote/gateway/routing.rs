//! Which machine a command goes to. This machine's own sessions come first, whatever a device claims.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use super::Gateway;
use super::device::Device;
use super::relay::Relay;
use crate::browser::Reach;
use crate::caller::{Caller, Principal, Progress};
use crate::error::{Code, Exit, Result};
use crate::ipc::Served;
use crate::session::PREFIX_LENGTH;
use crate::verbs::remote::{Addressee, DeviceState};
use crate::verbs::sessions::{List, Listed, Requested, Stop, Stopped};
use crate::verbs::{Outcome, Request};

/// How long one device may hold up a command that goes to all.
const EVERYONE_TIMEOUT: Duration = Duration::from_secs(60);

/// A command on its way.
struct RoutedCommand<'a> {
    gateway: &'a Gateway,
    caller: Caller,
    cancel: CancellationToken,
}

impl Gateway {
    pub async fn route(&self, request: Request, caller: Caller, cancel: CancellationToken) -> Served {
        let to = request.addressee(&caller.environment);
        let routed = RoutedCommand { gateway: self, caller, cancel };
        if self.devices().is_empty() {
            return routed.here(request).await;
        }
        let sent = match (self.find(&to).await, to) {
            (Ok(None), Addressee::Everyone) if request.row.is::<List>() => routed.list_everywhere(request).await,
            (Ok(None), Addressee::Everyone) => routed.stop_everywhere(request).await,
            (Ok(None), _) => Ok(routed.here(request).await),
            (Ok(Some(device)), Addressee::Browser { token: Some(token), .. }) => {
                routed.start_under(&token, &device, request).await
            }
            (Ok(Some(device)), _) => Ok(routed.on(&device, &request).await),
            (Err(error), _) => Err(error),
        };
        sent.unwrap_or_else(|error| Outcome::from(error).into())
    }

    async fn find(&self, addressee: &Addressee) -> Result<Option<Arc<Device>>> {
        let with_token = |token: &str| self.only(|device| device.tokens.any(|known| known == token));
        match addressee {
            Addressee::ThisMachine | Addressee::Everyone => Ok(None),
            Addressee::Session(id) => self.with_session(id),
            Addressee::Token(token) => with_token(token),
            Addressee::Operation { id, session } => match self.only(|it| it.operations.any(|known| known == id))? {
                None => session.as_deref().map_or(Ok(None), |session| self.with_session(session)),
                found => Ok(found),
            },
            Addressee::Browser { wanted, token } => match token.as_deref().map_or(Ok(None), with_token)? {
                None => self.with_browser(wanted.as_deref()).await,
                found => Ok(found),
            },
        }
    }

    /// What two devices claim goes to neither.
    fn only(&self, claims: impl Fn(&Device) -> bool) -> Result<Option<Arc<Device>>> {
        let mut found = self.devices().into_iter().filter(|device| claims(device));
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => Err(Code::AmbiguousBrowser
                .because(format!("both {} and {} answer to that id", first.id, second.id))
                .with_hint("Give the whole id. If you did, revoke the device that it does not belong to.")),
            (found, _) => Ok(found),
        }
    }

    pub(super) fn with_session(&self, id: &str) -> Result<Option<Arc<Device>>> {
        if self.runner.sessions.by_prefix(id, &Principal::Local).is_ok() {
            return Ok(None);
        }
        let id = id.trim_end_matches(['…', '.']);
        self.only(|device| device.sessions.any(|known| known == id || known.get(..PREFIX_LENGTH) == Some(id)))
    }

    /// An offline device counts too, or its agent would land in another person's browser.
    async fn with_browser(&self, wanted: Option<&str>) -> Result<Option<Arc<Device>>> {
        let wanted = wanted.map(str::to_ascii_lowercase);
        let is_wanted = |kind: String, id: &str| wanted.as_ref().is_none_or(|wanted| *wanted == kind || wanted == id);
        let paired = self.summaries()?.into_iter().filter(|device| device.state != DeviceState::Expired);
        let mut ids = Vec::from_iter(paired.filter(|it| is_wanted(it.browser.to_string(), &it.id)).map(|it| it.id));
        let Some(first) = ids.first().cloned() else { return Ok(None) };
        let local = self.runner.sessions.browsers().await.into_iter().filter(|(_, reach)| *reach == Reach::Ready);
        ids.extend(local.filter(|(it, _)| is_wanted(it.kind.to_string(), &it.id())).map(|(it, _)| it.id()));
        match ids.len() {
            1 => self.only(|device| device.id == first),
            _ => Err(Code::AmbiguousBrowser.because(format!("several are open or paired: {}", ids.join(", ")))),
        }
    }
}

impl RoutedCommand<'_> {
    async fn here(&self, request: Request) -> Served {
        self.gateway.runner.run(request, self.caller.clone(), self.cancel.clone()).await.into()
    }

    async fn on(&self, device: &Device, request: &Request) -> Served {
        let RoutedCommand { gateway, caller, cancel } = self;
        Relay { device, request, caller, cancel, home: &gateway.runner.sessions.home }.run().await
    }

    async fn list_everywhere(&self, request: Request) -> Result<Served> {
        let (mut served, answers) = self.everywhere(request, Request::new(List {})).await?;
        for (device, answer) in answers {
            match answer {
                Some(Listed { sessions }) => served.outcome.amend(|all: &mut Listed| all.sessions.extend(sessions)),
                None => {
                    self.caller.tell(Progress::Notice(format!("{device} gave no list, so its sessions are left out.")))
                }
            }
        }
        Ok(served)
    }

    async fn stop_everywhere(&self, request: Request) -> Result<Served> {
        let (mut served, answers) = self.everywhere(request, Request::new(Stop::ALL)).await?;
        for (device, answer) in answers {
            match answer {
                Some(Stopped { stopped }) => served.outcome.amend(|all: &mut Stopped| all.stopped.extend(stopped)),
                None => served.outcome = Code::StopIncomplete.because(format!("{device} did not confirm it")).into(),
            }
        }
        Ok(served)
    }

    /// This machine's answer, and each connected device's by its id. They are sent `plain`, which holds no session's id.
    async fn everywhere<T: DeserializeOwned>(
        &self,
        request: Request,
        plain: Request,
    ) -> Result<(Served, Vec<(String, Option<T>)>)> {
        let devices = Vec::from_iter(self.gateway.devices().into_iter().filter(|it| it.connection().is_some()));
        let ask = async |device: &Device| {
            let answer = tokio::time::timeout(EVERYONE_TIMEOUT, self.on(device, &plain)).await;
            (device.id.clone(), answer.ok().and_then(|answer| answer.outcome.output().ok()))
        };
        let answers = tokio::join!(self.here(request), join_all(Vec::from_iter(devices.iter().map(|it| ask(it)))));
        for device in self.gateway.summaries()?.iter().filter(|device| device.state == DeviceState::Offline) {
            self.caller.tell(Progress::Notice(format!("{} is offline, so its sessions are left out.", device.id)));
        }
        Ok(answers)
    }

    /// A token is prepared before any browser is named, so it is prepared here, and moves with its first start.
    async fn start_under(&self, token: &str, device: &Device, start: Request) -> Result<Served> {
        let (state, prepare) = (Request::new(Requested::show(token)), Request::new(Requested::prepare(token)));
        if !device.tokens.any(|known| known == token) {
            // First, so that a cancellation from now on reaches the device, where it leaves its tombstone.
            device.tokens.learn(token);
            if self.here(state).await.outcome.fields.get("state").is_none_or(|state| state != "prepared") {
                device.tokens.forget(token);
                return Ok(self.here(start).await);
            }
        }
        // Each time, since the last may not have arrived. A token that cannot start says why in the start's reply.
        let prepared = self.on(device, &prepare).await;
        // A token that was good here and is not there shows that the two clocks differ.
        let is_hopeless =
            prepared.outcome.exit() == Exit::Unreachable || prepared.outcome.code() == Some(Code::InvalidToken);
        Ok(if is_hopeless { prepared } else { self.on(device, &start).await })
    }
}
