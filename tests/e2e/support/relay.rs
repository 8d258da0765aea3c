//! Stands between the daemon and a desk's browser, where it hears every frame and can cut the connection.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{accept_async, connect_async};

use super::{Browser, Desk};

/// After a cut, the browser is taken to have finished what it was sent once it has been silent for this long.
const SILENCE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Wire {
    /// How many more frames pass, in either direction.
    pub fuse: Option<usize>,
    pub cuts: usize,
    /// The frames that have passed, in either direction.
    pub frames: Vec<Message>,
}

pub struct Relay {
    /// A profile folder whose port file leads here.
    pub profile: PathBuf,
    pub wire: Arc<Mutex<Wire>>,
    _runtime: Runtime,
}

impl Relay {
    pub fn to(desk: &Desk) -> Relay {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let (upstream, port_file) = match desk.browser {
            Browser::Chrome => {
                let real = fs::read_to_string(desk.profile().join("DevToolsActivePort")).unwrap();
                let (real_port, path) = real.split_once('\n').unwrap();
                (
                    format!("ws://127.0.0.1:{real_port}{path}"),
                    desk.write("relay/DevToolsActivePort", format!("{port}\n{path}")),
                )
            }
            Browser::Firefox => {
                let own = json!({"ws_host": "127.0.0.1", "ws_port": port}).to_string();
                (desk.bidi_endpoint(), desk.write("relay/WebDriverBiDiServer.json", own))
            }
        };
        let wire = Arc::<Mutex<Wire>>::default();
        let shared = wire.clone();
        runtime.spawn(async move {
            while let Ok((daemon, _)) = listener.accept().await {
                tokio::spawn(relay(daemon, upstream.clone(), shared.clone()));
            }
        });
        Relay { profile: port_file.parent().unwrap().to_owned(), wire, _runtime: runtime }
    }
}

async fn relay(daemon: TcpStream, upstream: String, wire: Arc<Mutex<Wire>>) {
    daemon.set_nodelay(true).unwrap();
    // Discovery only knocks.
    let Ok(mut daemon) = accept_async(daemon).await else { return };
    let (mut browser, _) = connect_async(&upstream).await.unwrap();
    loop {
        let (frame, outbound) = tokio::select! {
            frame = daemon.next() => (frame, true),
            frame = browser.next() => (frame, false),
        };
        let Some(Ok(frame)) = frame else { return };
        if frame.is_pong() {
            continue;
        }
        {
            let mut wire = wire.lock().unwrap();
            match wire.fuse.take() {
                Some(0) => break,
                left => wire.fuse = left.map(|left| left - 1),
            }
            wire.frames.push(frame.clone());
        }
        let _ = if outbound { browser.send(frame).await } else { daemon.send(frame).await };
    }
    drop(daemon);
    while let Ok(Some(_)) = tokio::time::timeout(SILENCE, browser.next()).await {}
    if upstream.ends_with("/session") {
        // Or Firefox would refuse the next round a session.
        browser.send(Message::text(json!({"id": 0, "method": "session.end", "params": {}}).to_string())).await.unwrap();
        while let Some(Ok(_)) = browser.next().await {}
    }
    wire.lock().unwrap().cuts += 1;
}
