//! Shows each browser's servers in its popup, and carries out the Disconnect there.

use std::sync::{Arc, Weak};
use std::time::Duration;

use super::Uplinks;
use super::uplink::Uplink;
use crate::extension::Event;
use crate::extension::messages::{ServerView, ShowServers};
use crate::session::Host;

/// Any command may connect to a browser, and nothing announces that.
const LOOK_FOR_BROWSERS: Duration = Duration::from_secs(1);

pub async fn keep_current(uplinks: Arc<Uplinks>) {
    let mut live = uplinks.live.subscribe();
    let mut served = Vec::<Weak<Host>>::new();
    while live.wait_for(|live| !live.is_empty()).await.is_ok() {
        served.retain(|host| host.strong_count() > 0);
        for host in uplinks.runner.sessions.hosts() {
            if !served.iter().any(|known| known.as_ptr() == Arc::as_ptr(&host)) {
                served.push(Arc::downgrade(&host));
                tokio::spawn(serve(uplinks.clone(), host));
            }
        }
        tokio::time::sleep(LOOK_FOR_BROWSERS).await;
    }
}

async fn serve(uplinks: Arc<Uplinks>, host: Arc<Host>) {
    let (mut live, mut events) = (uplinks.live.subscribe(), host.extension.events());
    let view = |uplink: &Arc<Uplink>| {
        let summary = uplink.summary();
        ServerView { id: uplink.pairing.id.clone(), address: summary.server, connected: summary.connected }
    };
    loop {
        let mut own = live.borrow_and_update().clone();
        own.retain(|uplink| uplink.pairing.profile == host.profile().folder);
        let _ = host.extension.call(&ShowServers { servers: &Vec::from_iter(own.iter().map(view)) }).await;
        tokio::select! {
            _ = host.closed() => return,
            _ = live.changed() => {}
            event = events.recv() => {
                let Ok(Event::Disconnect { server }) = event else { continue };
                own.iter().filter(|uplink| uplink.pairing.id == server).for_each(|uplink| uplink.leave());
            }
        }
    }
}
