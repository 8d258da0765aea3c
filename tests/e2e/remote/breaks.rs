//! Cut connections, restarted daemons, revocation, and the person's Disconnect.

use std::sync::mpsc;
use std::sync::{Arc, Mutex};

use super::machines::*;
use crate::consent::person::{LOAN, Person, YES, ask_for, use_popup};
use crate::support::{Browser, Page, Running, Session, eventually, until};

/// The popup's Disconnect, counted from its last control.
const DISCONNECT: i32 = -4;

/// Starts a script that is under way in the page when this returns, and ends when the sender is dropped.
fn in_mid_command(person: &Person, session: &Session) -> (Running, mpsc::Sender<()>) {
    let (release, released) = mpsc::channel();
    let released = Arc::new(Mutex::new(released));
    person.server.route("held", move |_| {
        let _ = released.lock().unwrap().recv();
        Page::new("text/plain", "released")
    });
    session.navigate(&person.server.url("remote/form.html"));
    let running = session.spawn(&["evaluate", "report('ran'), fetch('/held').then(r => r.text())", "--timeout", "10m"]);
    person.server.await_report("ran");
    (running, release)
}

fn borrow(person: &Person, session: &Session) {
    let asking = ask_for(session, &their_other_tab(session), &[]);
    person.answer(LOAN, YES);
    asking.finish().ok();
}

#[test]
fn a_broken_link_loses_nothing_and_repeats_nothing() {
    let (person, server) = (Person::trusting(Browser::Chrome), Server::start(&[]));
    open_other_tab(&person);
    let strip = person.strip();
    let device = server.pair(&person, &["--grace", "1h"]);
    let session = server.session();

    let (running, release) = in_mid_command(&person, &session);
    server.network.cut();
    let lost = running.finish().fails("connection_lost", 6);
    assert_eq!(lost["effect_state"], "unknown");
    let refused = session.run(&["click", "#save", "--timeout", "100ms"]).fails("device_offline", 2);
    assert_eq!(refused["effect_state"], "none");
    drop(release);
    server.network.lead_to(&server.listen);
    let receipt = server.run(&["receipt", &text(&lost["op_id"]), "--wait", "--timeout", "90s"]).ok();
    assert!(receipt["effect_state"] == "committed" && receipt.to_string().contains("released"), "{receipt}");
    session.ok(&["evaluate", "report('later')"]);
    assert_eq!(person.server.await_report("later"), ["later"]);

    // Sessions outlast the server's daemon, and the pairing outlasts both.
    server.kill_daemon();
    server.await_device(&device, "connected");
    session.ok(&["snapshot"]);
    person.run(&["daemon", "stop"]).ok();
    server.await_device(&device, "offline");
    person.run(&["daemon", "start"]).ok();
    server.session().ok(&["snapshot"]);

    // Pairing again takes the first pairing's place.
    let device = server.pair(&person, &["--grace", "1s"]);
    until("the first pairing to go", || server.devices().len() == 1);
    let session = server.session();
    borrow(&person, &session);
    server.network.cut();
    person.await_strip(&strip);
    person.screen.await_window_count(1);
    server.network.lead_to(&server.listen);
    server.await_device(&device, "connected");
    assert!(text(&session.run(&["snapshot"]).fails("session_ended", 1)["message"]).contains("broken for too long"));
}

#[test]
fn either_side_can_end_it() {
    let (person, server) = (Person::trusting(Browser::Chrome), Server::start(&[]));
    open_other_tab(&person);
    let strip = person.strip();
    let is_over = || {
        until("both sides to forget the pairing", || servers_of(&person).is_empty() && server.devices().is_empty());
        person.await_strip(&strip);
        person.screen.await_window_count(1);
    };

    let device = server.pair(&person, &["--grace", "1h"]);
    let session = server.session();
    borrow(&person, &session);
    session.ok(&["tab", "select", &session.first_tab]);
    let (running, _release) = in_mid_command(&person, &session);
    server.run(&["gateway", "revoke", &device]).ok();
    assert_eq!(running.finish().fails("device_revoked", 6)["effect_state"], "unknown");
    is_over();
    server.run(&["gateway", "revoke", &device]).fails("not_paired", 1);

    server.pair(&person, &[]);
    let session = server.session();
    person.run(&["disconnect", "elsewhere.example"]).fails("not_paired", 1);
    assert_eq!(person.run(&["disconnect"]).ok()["disconnected"][0], server.network.address.to_string());
    is_over();
    session.run(&["snapshot"]).fails("device_revoked", 1);

    server.pair(&person, &[]);
    let _session = server.session();
    use_popup(&person, DISCONNECT, is_over);

    // A device that was away learns of it when it dials.
    let device = server.pair(&person, &["--grace", "1h"]);
    let _session = server.session();
    server.network.cut();
    eventually("the device to notice", || servers_of(&person)[0]["trouble"].as_str().map(drop));
    server.run(&["gateway", "revoke", &device]).ok();
    server.network.lead_to(&server.listen);
    is_over();
}
