//! The daemon and the extension each accept only the other.

use std::net::TcpListener;

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{Message, accept};

use super::person::*;
use crate::support::{Browser, PATIENCE, Page, eventually};

on_both_browsers!(strangers_are_turned_away);

fn strangers_are_turned_away(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.session();
    let pairing = std::fs::read(extension_folder(&person).join("unpacked/pairing.json")).unwrap();
    let port = serde_json::from_slice::<Value>(&pairing).unwrap()["port"].take();

    let script = format!(
        "const socket = new WebSocket('ws://127.0.0.1:{port}/');
         socket.onopen = () => report('let in');
         socket.onclose = () => report('turned away');"
    );
    session.navigate(&person.server.page("knock", Page::html(&format!("<script>{script}</script>"))));
    assert_eq!(person.server.await_report("turned away"), ["turned away"]);

    // Chrome's extension is known by its id. In Firefox a stranger hears the challenge, and nothing after it.
    let heard = match browser {
        Browser::Chrome => json!([]),
        Browser::Firefox => json!([["nonce", "proof", "build"]]),
    };
    assert_eq!(person.hands.call("knock", json!([port])), heard);
    assert_eq!(session.ok(&["tab", "list", "--scope", "user"])["tabs"][0]["title"], "The person's page");

    // Whoever takes over the port of a daemon that has died hears a nonce, and nothing after it.
    person.kill_daemon();
    let impostor = eventually("the port to be free", || TcpListener::bind(format!("127.0.0.1:{port}")).ok());
    impostor.set_nonblocking(true).unwrap();
    let (stream, _) = eventually("the extension to call again", || impostor.accept().ok());
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut socket = accept(stream).unwrap();
    assert!(socket.read().unwrap().to_text().unwrap().starts_with(r#"{"nonce":"#));
    socket.send(Message::text(json!({"nonce": "n", "proof": "00".repeat(32), "build": ""}).to_string())).unwrap();
    assert!(socket.read().unwrap().is_close());
}

/// Chrome ends a background script after 30 quiet seconds. Were the link to drop, the loan would end.
#[test]
#[ignore = "long tier"]
fn the_link_survives_idling_in_chrome() {
    let person = Person::shared(Browser::Chrome);
    let session = person.session();
    let id = session.ok(&["tab", "list", "--scope", "user"])["tabs"][0]["tab_id"].to_string();
    let asking = ask_for(&session, &id, &[]);
    person.answer(LOAN, YES);
    assert_eq!(asking.finish().ok()["moved"], false, "moving its only tab would close their window");
    std::thread::sleep(std::time::Duration::from_secs(40));
    assert_eq!(title_read_by(&session, &id), "The person's page");
}
