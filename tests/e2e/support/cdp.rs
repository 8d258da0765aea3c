//! A second, independent view into a Chrome that was started with a debugging port.

use std::net::TcpStream;
use std::path::Path;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::stream::MaybeTlsStream;
use tokio_tungstenite::tungstenite::{Message, WebSocket, connect};

pub struct Cdp {
    socket: WebSocket<MaybeTlsStream<TcpStream>>,
    last_id: u64,
}

impl Cdp {
    pub fn connect(profile: &Path) -> Cdp {
        let port_file = std::fs::read_to_string(profile.join("DevToolsActivePort")).unwrap();
        Cdp { socket: connect(format!("ws://127.0.0.1:{}", port_file.replace('\n', ""))).unwrap().0, last_id: 0 }
    }

    /// Without a session, the command goes to the browser.
    pub fn call(&mut self, session: Option<&str>, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut request = json!({"id": self.last_id, "method": method, "params": params});
        if let Some(session) = session {
            request["sessionId"] = session.into();
        }
        self.socket.send(Message::text(request.to_string())).unwrap();
        loop {
            let mut reply: Value = tabvalet::bidi::json::parse(self.socket.read().unwrap().to_text().unwrap()).unwrap();
            if reply["id"] == self.last_id {
                assert!(reply["error"].is_null(), "{method}: {reply}");
                return reply["result"].take();
            }
        }
    }

    pub fn pages(&mut self) -> Vec<Value> {
        let targets = self.call(None, "Target.getTargets", json!({}));
        targets["targetInfos"].as_array().unwrap().iter().filter(|target| target["type"] == "page").cloned().collect()
    }

    /// Runs a script in the background of tabvalet's extension, and waits for its promise.
    pub fn in_extension(&mut self, script: &str) {
        let targets = self.call(None, "Target.getTargets", json!({}))["targetInfos"].take();
        let is_ours = |target: &&Value| target["url"].as_str().unwrap().ends_with("/background/main.js");
        let worker = &targets.as_array().unwrap().iter().find(is_ours).unwrap()["targetId"];
        let attached = self.call(None, "Target.attachToTarget", json!({"targetId": worker, "flatten": true}));
        let params = json!({"expression": script, "awaitPromise": true});
        let ran = self.call(attached["sessionId"].as_str(), "Runtime.evaluate", params);
        assert!(ran["exceptionDetails"].is_null(), "{ran}");
    }
}
