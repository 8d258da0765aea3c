//! Cuts the connection to the browser at each frame of an action, and holds the reply against what the page saw.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{accept_async, connect_async};

use crate::support::{Browser, Desk, until};

on_both_browsers!(no_cut_makes_the_effect_state_lie);

/// After a cut, the browser is taken to have finished what it was sent once it has been silent for this long.
const SILENCE: Duration = Duration::from_millis(300);

#[derive(Default)]
struct Wire {
    /// How many more frames pass, in either direction.
    fuse: Option<usize>,
    cuts: usize,
}

/// Stands between the daemon and the desk's browser, behind a profile folder of its own.
struct Relay {
    profile: PathBuf,
    wire: Arc<Mutex<Wire>>,
    _runtime: Runtime,
}

impl Relay {
    fn to(desk: &Desk) -> Relay {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let port = listener.local_addr().unwrap().port();
        let real = |name| fs::read_to_string(desk.profile().join(name)).unwrap();
        let (upstream, port_file) = match desk.browser {
            Browser::Chrome => {
                let real = real("DevToolsActivePort");
                let (real_port, path) = real.split_once('\n').unwrap();
                (
                    format!("ws://127.0.0.1:{real_port}{path}"),
                    desk.write("relay/DevToolsActivePort", format!("{port}\n{path}")),
                )
            }
            Browser::Firefox => {
                let real: Value = serde_json::from_str(&real("WebDriverBiDiServer.json")).unwrap();
                let own = json!({"ws_host": "127.0.0.1", "ws_port": port}).to_string();
                (
                    format!("ws://127.0.0.1:{}/session", real["ws_port"]),
                    desk.write("relay/WebDriverBiDiServer.json", own),
                )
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
        {
            let fuse = &mut wire.lock().unwrap().fuse;
            match fuse.take() {
                Some(0) => break,
                left => *fuse = left.map(|left| left - 1),
            }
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

fn no_cut_makes_the_effect_state_lie(browser: Browser) {
    let desk = Desk::private(browser);
    let relay = Relay::to(&desk);
    for (words, report) in [(&["click", "#button"][..], "clicked"), (&["fill", "#field", "--value", "500"], "filled")] {
        let mut effects: Vec<String> = Vec::new();
        let mut reports: Vec<String> = Vec::new();
        for frames in 0.. {
            let session = desk.session_with(&["--profile", relay.profile.to_str().unwrap()]);
            session.navigate(&desk.server.url(&format!("acting/flows/witness.html#{frames}")));
            // Only a tab's first action readies it, and those frames are not the action's own.
            session.ok(&["hover", "#long"]);
            let cuts = relay.wire.lock().unwrap().cuts;
            relay.wire.lock().unwrap().fuse = Some(frames);
            let reply = session.run(words);
            let whole = relay.wire.lock().unwrap().fuse.take().is_some();
            until("the browser to fall silent", || whole || relay.wire.lock().unwrap().cuts > cuts);

            let effect = reply.json["effect_state"].as_str().unwrap().to_owned();
            if effect == "committed" {
                reports.extend(desk.server.await_report(&format!("{report}#{frames}")));
            }
            assert_eq!(reply.status == 6, effect == "unknown", "{reply:?}");
            effects.push(effect);
            if whole {
                assert_eq!(reply.status, 0, "{reply:?}");
                break;
            }
        }
        // Judged last, since a busy browser may carry out one round's input during a later round.
        reports.extend(desk.server.take_reports());
        let mut seen = BTreeSet::new();
        for (frames, effect) in effects.into_iter().enumerate() {
            let times = reports.iter().filter(|told| **told == format!("{report}#{frames}")).count();
            assert!(times <= usize::from(effect != "none"), "{words:?} cut at {frames}: {effect}, seen {times} times");
            seen.insert(effect);
        }
        assert_eq!(seen, ["committed", "none", "unknown"].map(str::to_owned).into(), "{words:?}");
    }
}
