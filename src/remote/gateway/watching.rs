//! Links to the live view. A device's session is watched through the gateway, and any other on loopback.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::Gateway;
use crate::caller::{Caller, Environment};
use crate::error::{Code, Result};
use crate::live_view::{Address, Audience, Router};
use crate::verbs::watch::{Poll, WatchLink, Watched};
use crate::verbs::{Outcome, Request};

const PERSONS_LINK_LASTS: Duration = Duration::from_secs(12 * 60 * 60);

impl Router for Gateway {
    fn run(&self, request: Request) -> BoxFuture<'_, Outcome> {
        let served = self.route(request, Caller::new(Environment::default()).0, CancellationToken::new());
        served.map(|served| served.outcome).boxed()
    }
}

impl Gateway {
    pub async fn watch(self: &Arc<Self>, session: &str, lifetime: Duration) -> Result<WatchLink> {
        // This fails unless the caller has the session's whole id.
        self.run(Request::new(Poll::default()).in_session(Some(session))).await.output::<Watched>()?;
        let address = match self.with_session(session)? {
            None => self.live_view.on_loopback(self.clone()).await?,
            Some(_) => {
                let listening = self.running.lock().await.as_ref().map(|running| running.listening.clone());
                let listening = listening.ok_or_else(|| Code::GatewayNotRunning.because("no gateway is listening"))?;
                Arc::new(Address::new(&listening.public_url, listening.listen))
            }
        };
        Ok(self.live_view.link(&address, Audience::Session(session.to_owned()), lifetime))
    }

    pub async fn watch_as_person(self: &Arc<Self>) -> Result<WatchLink> {
        let address = self.live_view.on_loopback(self.clone()).await?;
        Ok(self.live_view.link(&address, Audience::Person, PERSONS_LINK_LASTS))
    }
}
