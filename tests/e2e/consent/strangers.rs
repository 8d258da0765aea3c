//! Only the paired extension gets through to the daemon.

use serde_json::{Value, json};

use super::person::*;
use crate::support::{Browser, Page};

on_both_browsers!(a_page_and_another_extension_are_turned_away);

fn a_page_and_another_extension_are_turned_away(browser: Browser) {
    let person = Person::at(browser);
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
}

/// Chrome ends a background script after 30 quiet seconds. Were the link to drop, the loan would end.
#[test]
fn the_link_survives_idling_in_chrome() {
    let person = Person::at(Browser::Chrome);
    let session = person.session();
    let id = session.ok(&["tab", "list", "--scope", "user"])["tabs"][0]["tab_id"].to_string();
    let asking = ask_for(&session, &id, &[]);
    person.answer(LOAN, YES);
    assert_eq!(asking.finish().ok()["moved"], false, "moving its only tab would close their window");
    std::thread::sleep(std::time::Duration::from_secs(40));
    assert_eq!(title_read_by(&session, &id), "The person's page");
}
