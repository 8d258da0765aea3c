//! `fixtures/consent/hands`: a second extension, through which a test arranges and sees the person's tabs.

use std::cell::RefCell;
use std::net::{TcpListener, TcpStream};
use std::path::Path;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{Message, WebSocket, accept, connect};

use crate::support::{Browser, Desk, PATIENCE, eventually};

pub struct Hands {
    socket: RefCell<WebSocket<TcpStream>>,
    listener: TcpListener,
}

impl Hands {
    /// Before the daemon connects, since Firefox serves one client at a time.
    pub fn install(desk: &Desk) -> Hands {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let mut manifest = json!({"name": "hands", "version": "1", "permissions": ["tabs", "tabGroups", "sessions"]});
        (manifest["manifest_version"], manifest["background"]) = match desk.browser {
            Browser::Chrome => (json!(3), json!({"service_worker": "hands.js"})),
            Browser::Firefox => (json!(2), json!({"scripts": ["hands.js"]})),
        };
        desk.write("hands/manifest.json", manifest.to_string());
        desk.write("hands/hands.js", include_str!("../../../fixtures/consent/hands/hands.js"));
        desk.write("hands/test.json", json!({"port": listener.local_addr().unwrap().port()}).to_string());
        match desk.browser {
            Browser::Chrome => {
                drop(desk.cdp().call(None, "Extensions.loadUnpacked", json!({"path": desk.path("hands")})))
            }
            Browser::Firefox => install_in_firefox(&desk.bidi_endpoint(), &desk.path("hands")),
        }
        Hands { socket: RefCell::new(await_call(&listener)), listener }
    }

    /// After the extension has been restarted.
    pub fn reconnect(&self) {
        self.socket.replace(await_call(&self.listener));
    }

    /// Calls a WebExtension function, such as `tabs.move`.
    #[track_caller]
    pub fn call(&self, name: &str, args: Value) -> Value {
        match self.try_call(name, args.clone()) {
            Ok(result) => result,
            Err(error) => panic!("{name} {args}: {error}"),
        }
    }

    pub fn try_call(&self, name: &str, args: Value) -> Result<Value, Value> {
        let mut socket = self.socket.borrow_mut();
        socket.send(Message::text(json!({"name": name, "args": args}).to_string())).unwrap();
        let mut reply: Value = serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap();
        if reply["error"].is_null() { Ok(reply["result"].take()) } else { Err(reply["error"].take()) }
    }
}

fn await_call(listener: &TcpListener) -> WebSocket<TcpStream> {
    // Firefox restarts an extension that it lets into private windows, so the first caller may be gone.
    eventually("the second extension to call in", || {
        let (stream, _) = listener.accept().ok()?;
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut socket = accept(stream).ok()?;
        socket.send(Message::text(json!({"name": "windows.getAll", "args": []}).to_string())).ok()?;
        socket.read().ok().filter(Message::is_text)?;
        Some(socket)
    })
}

fn install_in_firefox(endpoint: &str, folder: &Path) {
    let (mut socket, _) = connect(endpoint).unwrap();
    for (method, params) in [
        ("session.new", json!({"capabilities": {}})),
        (
            "webExtension.install",
            json!({"extensionData": {"type": "path", "path": folder}, "moz:allowPrivateBrowsing": true}),
        ),
        ("session.end", json!({})),
    ] {
        socket.send(Message::text(json!({"id": 1, "method": method, "params": params}).to_string())).unwrap();
        let reply = socket.read().unwrap();
        assert!(reply.to_text().unwrap().contains(r#""type":"success""#), "{method}: {reply}");
    }
    while socket.read().is_ok() {}
}
