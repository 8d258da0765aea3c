//! The agent's machine, and how a person pairs with it.

use std::ops::Deref;

use serde_json::Value;

use super::network::Network;
use crate::consent::person::{Person, YES};
use crate::support::{Reply, ScratchHome, until};

pub const QUESTION: &str = "Connect this browser";

/// A home with no browser and no screen, whose gateway is reached through `network`. Derefs to the home.
pub struct Server {
    home: ScratchHome,
    pub network: Network,
    /// Where the gateway itself listens.
    pub listen: String,
}

impl Deref for Server {
    type Target = ScratchHome;

    fn deref(&self) -> &ScratchHome {
        &self.home
    }
}

impl Server {
    pub fn start(flags: &[&str]) -> Server {
        Server::behind(Network::passing_bytes(), "wss://127.0.0.1", flags)
    }

    /// `origin` is the public URL without its port.
    pub fn behind(network: Network, origin: &str, flags: &[&str]) -> Server {
        let (home, public_url) = (ScratchHome::default(), format!("{origin}:{}/tabvalet", network.address.port()));
        let start = ["gateway", "start", "--listen", "127.0.0.1:0", "--public-url", &public_url];
        let listen = text(&home.run(&[&start, flags].concat()).ok()["listen"]);
        network.lead_to(&listen);
        Server { home, network, listen }
    }

    pub fn link(&self) -> String {
        text(&self.run(&["gateway", "pair"]).ok()["link"])
    }

    /// Returns the device's id.
    #[track_caller]
    pub fn pair(&self, person: &Person, flags: &[&str]) -> String {
        let id = text(&connect(person, &self.link(), flags).ok()["device_id"]);
        self.await_device(&id, "connected");
        id
    }

    pub fn devices(&self) -> Vec<Value> {
        list(&self.run(&["gateway", "devices"]).ok()["devices"])
    }

    #[track_caller]
    pub fn await_device(&self, id: &str, state: &str) {
        until(&format!("{id} to be {state}"), || {
            self.devices().iter().any(|it| it["id"] == id && it["state"] == state)
        });
    }
}

/// Runs `connect`, and allows it in the browser.
pub fn connect(person: &Person, link: &str, flags: &[&str]) -> Reply {
    let connecting = person.spawn(&[&["connect", link], flags].concat());
    person.answer(QUESTION, YES);
    let reply = connecting.finish();
    match reply.json["code"] == "pending" {
        true => person.run(&["receipt", &text(&reply.json["op_id"]), "--wait"]),
        false => reply,
    }
}

pub fn servers_of(person: &ScratchHome) -> Vec<Value> {
    list(&person.run(&["status"]).ok()["servers"])
}

pub fn prefixes(home: &ScratchHome) -> Vec<String> {
    list(&home.run(&["session", "list"]).ok()["sessions"]).iter().map(|session| text(&session["prefix"])).collect()
}

#[track_caller]
pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).to_owned()
}

#[track_caller]
pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list")).clone()
}

/// The id of the first of the person's tabs that is on the second origin.
pub fn their_other_tab(session: &crate::support::Session) -> String {
    let tabs = list(&session.ok(&["tab", "list", "--scope", "user"])["tabs"]);
    let tab = tabs.iter().find(|tab| text(&tab["origin"]).contains("localhost")).unwrap();
    assert_eq!(tab["title"], "");
    tab["tab_id"].to_string()
}

/// Opens a tab of the person's on the second origin, by which a server can tell it from their others.
pub fn open_other_tab(person: &Person) {
    let url = person.server.other_origin_url("consent/page.html?name=private");
    person.hands.call("tabs.create", serde_json::json!([{"windowId": person.window, "url": url, "active": false}]));
    person.tab_titled("private");
}

pub fn token(uuid_end: u8) -> String {
    format!("{}:67e55044-10b1-426f-9247-bb680e5fe0{uuid_end:02x}", tabvalet::util::unix_ms() + 9 * 60_000)
}
