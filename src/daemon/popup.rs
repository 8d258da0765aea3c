//! The buttons of the extension's popup that belong to no session: Watch, and Capture this page.

use std::sync::Arc;

use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use crate::extension::Event;
use crate::extension::messages::OpenLiveView;
use crate::page::people::capture::Capture;
use crate::remote::Remote;
use crate::session::{Host, Sessions};

pub async fn serve(mut new_hosts: Receiver<Arc<Host>>, sessions: Arc<Sessions>, remote: Arc<Remote>) {
    while let Some(host) = next(&mut new_hosts).await {
        tokio::spawn(serve_browser(host, sessions.clone(), remote.clone()));
    }
}

async fn serve_browser(host: Arc<Host>, sessions: Arc<Sessions>, remote: Arc<Remote>) {
    let mut events = host.extension.events();
    loop {
        let event = tokio::select! {
            Some(event) = next(&mut events) => event,
            () = host.closed() => return,
        };
        match event {
            Event::Watch => {
                let open =
                    async { host.extension.call(&OpenLiveView { url: &remote.live_view_for_person().await? }).await };
                if let Err(error) = open.await {
                    tracing::warn!(%error, "the live view did not open");
                }
            }
            Event::Capture { capture: id, tab } => {
                tokio::spawn(Capture { host: host.clone(), id, tab }.run(sessions.clone()));
            }
            _ => {}
        }
    }
}

async fn next<T: Clone>(receiver: &mut Receiver<T>) -> Option<T> {
    loop {
        match receiver.recv().await {
            Err(RecvError::Lagged(_)) => {}
            received => return received.ok(),
        }
    }
}
