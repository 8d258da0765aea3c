//! Each end against a stand-in for the other that asks for what the real one never would.

use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};
use tabvalet::verbs::{Outcome, Request};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Message, WebSocket, accept, client};

use super::machines::*;
use super::network::Network;
use crate::consent::person::{Person, YES};
use crate::support::{Browser, PATIENCE, eventually};

const PROTOCOL: u32 = 2;

struct StandIn(WebSocket<TcpStream>);

impl StandIn {
    fn send(&mut self, message: Value) {
        self.0.send(Message::text(message.to_string())).unwrap();
    }

    /// Null once the connection is closed.
    fn receive(&mut self) -> Value {
        self.0.get_ref().set_read_timeout(Some(PATIENCE)).unwrap();
        loop {
            match self.0.read() {
                Ok(Message::Text(text)) => match serde_json::from_str::<Value>(&text).unwrap() {
                    message if message["hang_up"].is_null() && message["call"][1] != "heard" => return message,
                    _ => {}
                },
                Ok(_) => {}
                Err(_) => return Value::Null,
            }
        }
    }

    /// As a server: runs a command, refuses its file requests, and returns those and its JSON reply.
    fn run(&mut self, folder: &std::path::Path, words: &[&str]) -> (Value, Vec<Value>) {
        let request = Request::parse(&Vec::from_iter(words.iter().map(|&word| word.to_owned()))).unwrap();
        self.run_request(
            folder,
            serde_json::from_str(&serde_json::to_string(&request.encode().unwrap()).unwrap()).unwrap(),
        )
    }

    fn run_request(&mut self, folder: &std::path::Path, request: Value) -> (Value, Vec<Value>) {
        let environment = json!({"working_folder": folder, "temporary_folder": folder, "display": {}});
        let number = u64::from(getrandom::u32().unwrap());
        self.send(json!({"run": [number, {"request": request, "environment": environment}]}));
        let mut requests = Vec::new();
        loop {
            let message = self.receive()["call"][1].take();
            assert!(!message.is_null(), "the device hung up during {request}");
            if let Some(outcome) = message.get("done") {
                self.send(json!({"call": [number, "heard"]}));
                return (serde_json::from_value::<Outcome>(outcome.clone()).unwrap().to_json().into(), requests);
            } else if let Some(request) = message.get("file") {
                requests.push(request.clone());
                let refusal = json!({"failed": {"code": "file_not_found", "message": "not on the server"}});
                self.send(json!({"call": [number, {"file": refusal}]}));
            }
        }
    }

    /// As a device: says hello, and returns the answer.
    fn greet(server: &Server, secret: &str, protocol: u32) -> (StandIn, Value) {
        let stream = TcpStream::connect(&server.listen).unwrap();
        let mut device = StandIn(client(format!("ws://{}", server.listen), stream).unwrap().0);
        device.send(json!({"hello": {
            "protocols": [protocol], "version": "9.9.9", "name": "stand-in", "browser": "chrome",
            "proof": {"credential": secret, "next": tabvalet::util::random_id(32)},
            "verbs": ["upload", "screenshot"], "sessions": [format!("session-of-{secret}")],
        }}));
        let answer = device.receive();
        (device, answer)
    }
}

#[test]
fn a_server_reaches_no_file_program_or_session_of_the_persons() {
    let person = Person::trusting(Browser::Chrome);
    let (local, token) = (person.session(), token(2));
    let local_operation = text(&local.navigate(&person.server.url("whoami"))["op_id"]);
    person.run(&["session", "request", &token, "--prepare"]).ok();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let connecting =
        person.spawn(&["connect", &format!("ws://{}/#1.{}", listener.local_addr().unwrap(), "0".repeat(32))]);
    person.answer(QUESTION, YES);
    let mut server = StandIn(accept(eventually("the device to dial", || listener.accept().ok()).0).unwrap());
    assert_eq!(server.receive()["hello"]["sessions"], json!([]));
    server.send(json!({"welcome": {"protocol": PROTOCOL, "device_id": "device", "renew_in_ms": 3_600_000}}));
    connecting.finish().ok();

    let (folder, diary) = (person.path("work"), person.write("work/diary.txt", "dear diary").display().to_string());
    let (profile, file_url) = (person.profile().display().to_string(), format!("file://{diary}"));
    let id = text(&server.run(&folder, &["session", "start"]).0["session_id"]);
    assert_eq!(server.run(&folder, &["navigate", &person.server.url("remote/form.html"), "-s", &id]).0["ok"], true);
    let grid = person.server.url("grid");
    let cases: &[(&[&str], &str)] = &[
        (&["session", "start", "--launch"], "local_only"),
        (&["session", "start", "--profile", &profile], "local_only"),
        (&["session", "start", "--webdriver", &grid], "local_only"),
        (&["status"], "local_only"),
        (&["browsers"], "local_only"),
        (&["daemon", "stop"], "local_only"),
        (&["gateway", "pair"], "local_only"),
        (&["disconnect"], "local_only"),
        (&["audit", "list"], "local_only"),
        (&["snapshot", "--trace", "trace.jsonl", "-s", &id], "local_only"),
        (&["navigate", &file_url, "-s", &id], "url_not_allowed"),
        (&["tab", "create", &file_url, "-s", &id], "url_not_allowed"),
        (&["snapshot", "-s", &local.id], "unknown_session"),
        (&["snapshot", "--tab-id", &local.first_tab, "-s", &id], "tab_not_owned"),
        (&["tab", "borrow", &local.first_tab, "--reason", "To look", "-s", &id], "no_such_tab"),
        (&["session", "stop", local.prefix()], "unknown_session"),
        (&["receipt", &local_operation], "unknown_operation"),
        (&["session", "start", "--request-id", &token], "token_not_prepared"),
    ];
    for (words, code) in cases {
        let (reply, _) = server.run(&folder, words);
        assert_eq!(reply["code"], *code, "{words:?}: {reply}");
    }
    let newer =
        json!({"verb": "snapshot", "arguments": {"of_the_future": true}, "options": {"session": id}, "id": "a"});
    assert_eq!(server.run_request(&folder, newer).0["code"], "version_skew");

    // A path means the server's own file, which the device asks it for.
    for words in [&["upload", "#receipt", "--file"][..], &["evaluate", "--file"], &["screenshot", "--out"]] {
        let (reply, requests) = server.run(&folder, &[words, &[&diary, "-s", &id]].concat());
        assert_eq!(reply["message"], "not on the server", "{words:?}");
        assert!(requests.len() == 1 && requests[0].to_string().contains(&diary), "{requests:?}");
    }
    assert_eq!(std::fs::read_to_string(&diary).unwrap(), "dear diary");
    assert_eq!(folder.read_dir().unwrap().count(), 1);

    assert_eq!(list(&server.run(&folder, &["session", "list"]).0["sessions"]).len(), 1);
    assert_eq!(list(&server.run(&folder, &["session", "stop", "--all"]).0["stopped"]).len(), 1);
    assert_eq!(prefixes(&person), [local.prefix()]);
}

fn plain_server() -> (Server, impl Fn(&Server) -> String) {
    let secret = |server: &Server| server.link().rsplit('.').next().unwrap().to_owned();
    (Server::behind(Network::passing_bytes(), "ws://127.0.0.1", &[]), secret)
}

#[test]
fn a_device_reaches_only_its_own_commands_and_the_files_that_they_name() {
    let (server, new_secret) = plain_server();
    let (secret, private) = (new_secret(&server), server.write("work/private.txt", "private"));
    let (mut device, welcome) = StandIn::greet(&server, &secret, PROTOCOL);
    let (mut other, _) = StandIn::greet(&server, &new_secret(&server), PROTOCOL);
    server.await_device(&text(&welcome["welcome"]["device_id"]), "connected");
    let session = format!("session-of-{secret}");
    let named = server.write("work/named.txt", "named");

    let uploading = server.spawn(&["upload", "#receipt", "--file", "named.txt", "-s", &session]);
    let number = device.receive()["run"][0].take();
    let done = |text: &str| json!({"call": [number, {"done": {"fields": {"by": text}, "wording": text}}]});
    other.send(done("the other device"));
    other.send(json!({"call": [number, {"file": {"open": {"path": named}}}]}));
    for request in [
        json!({"read": {"path": private}}),
        json!({"open": {"path": private}}),
        json!({"is_folder": {"path": server.path("work")}}),
        json!({"create": {"path": private, "overwrite": true}}),
        json!({"create": {"path": named, "overwrite": true}}),
    ] {
        device.send(json!({"call": [number, {"file": request}]}));
        assert_eq!(device.receive()["call"][1]["file"]["failed"]["code"], "path_not_allowed", "{request}");
    }
    device.send(json!({"call": [number, {"file": {"open": {"path": named}}}]}));
    assert_eq!(device.receive()["call"][1]["file"]["opened"]["size"], 5);
    device.send(done("its own device"));
    assert_eq!(uploading.finish().json["by"], "its own device");

    // The MCP server would read and remove that file, and put that id into a command line.
    let picture = json!({"path": private, "width": 1, "height": 1, "scale": 1, "truncated": false, "may_lack_lazy_content": false});
    let failure = json!({"code": "timeout", "message": "", "hint": "", "exit": "timed_out"});
    for outcome in [json!({"fields": picture}), json!({"failure": failure, "fields": {"session_id": "abcdefgh --all"}})]
    {
        let asking = server.spawn(&["screenshot", "-s", &session]);
        let number = device.receive()["run"][0].take();
        device.send(json!({"call": [number, {"done": outcome}]}));
        asking.finish().fails("version_skew", 5);
    }

    let unknown = server.run(&["click", "#save", "-s", &session]).fails("version_skew", 5);
    assert!(text(&unknown["message"]).ends_with("9.9.9, which has no `click`") && unknown["effect_state"] == "none");

    let _ = device.0.send(Message::text(" ".repeat(17 << 20)));
    server.await_device(&text(&welcome["welcome"]["device_id"]), "offline");
}

#[test]
fn the_gateway_limits_strangers() {
    let (server, new_secret) = plain_server();
    let refusal = |secret: &str, protocol| StandIn::greet(&server, secret, protocol).1["refused"]["code"].take();
    let secret = new_secret(&server);
    assert_eq!(refusal(&secret, 99), "version_skew");
    assert!(StandIn::greet(&server, &"0".repeat(10_000), PROTOCOL).1.is_null(), "a long hello is not read");

    let dial = || TcpStream::connect(&server.listen).unwrap();
    let mut from_a_page = format!("ws://{}", server.listen).into_client_request().unwrap();
    from_a_page.headers_mut().insert("origin", "http://127.0.0.1".parse().unwrap());
    assert!(client(from_a_page, dial()).unwrap_err().to_string().contains("403"));

    for _ in 0..10 {
        assert_eq!(refusal(&"0".repeat(32), PROTOCOL), "invalid_link");
    }
    assert_eq!(refusal(&secret, PROTOCOL), "limit_exceeded");

    let _silent = [(); 16].map(|()| dial());
    assert!(client(format!("ws://{}", server.listen), dial()).is_err());
}
