//! The same commands on the server as at home.

use std::sync::{Arc, Mutex};

use serde_json::json;

use super::machines::*;
use crate::consent::person::{ALWAYS, LOAN, NO, Person, YES, ask_for, title_read_by};
use crate::consent::sign_ins::SIGN_IN;
use crate::front::mcp_host::Host;
use crate::support::{Browser, Page, ScratchHome, Session, until};

on_both_browsers!(an_agent_on_a_server_works_and_borrows);

fn an_agent_on_a_server_works_and_borrows(browser: Browser) {
    let (person, server) = (Person::at(browser), Server::start(&[]));
    open_other_tab(&person);
    let strip = person.strip();
    let device = server.pair(&person, &["--name", "Ada's laptop"]);
    let listed = server.run_plain(&["browsers"]).stdout;
    assert_eq!(listed, format!("{device} \"Ada's laptop\" connected (remote)\n"));

    let started = server.run(&["session", "start", "--name", "helper"]).ok();
    assert_eq!(started["browser_id"], *device);
    let session = server.adopt(&started);
    // Loopback is the person's machine, and not this agent's.
    let asking = session.spawn(&["navigate", &person.server.url("whoami")]);
    person.answer(SIGN_IN, ALWAYS);
    asking.finish().ok();
    assert!(session.text(&["tab", "list"]).contains("person=ada-lovelace"));
    session.navigate(&person.server.url("remote/form.html"));
    assert!(session.text(&["snapshot"]).contains("textbox \"Name\""));
    session.ok(&["fill", "label=Name", "--value", "Ada"]);
    let clicked = session.ok(&["click", "#save"]);
    person.server.await_report("saved Ada");
    assert_eq!(clicked["effect_state"], "committed");
    assert_eq!(server.run(&["receipt", &text(&clicked["op_id"])]).ok(), clicked);

    let picture = text(&session.ok(&["screenshot"])["path"]);
    assert!(picture.starts_with(server.path("tmp").to_str().unwrap()), "{picture}");
    assert!(std::fs::read(picture).unwrap().starts_with(b"\x89PNG"));
    session.ok(&["pdf", "--out", "page.pdf"]);
    assert!(std::fs::read(server.path("work/page.pdf")).unwrap().starts_with(b"%PDF"));
    server.write("work/steps.flow", "fill label=Name --value Grace\nscreenshot --out $BROWSER.png\n");
    session.ok(&["batch", "--file", "steps.flow"]);
    assert!(server.path(format!("work/{}.png", browser.name())).exists());
    send_and_fetch(&person, &session, 1 << 20);
    session.ok(&["pdf", "--out", "page.pdf"]);
    server.write("work/export.bin", "edited since");
    session.run(&["download", "#export", "--out", "export.bin"]).fails("file_exists", 1);
    session.run(&["pdf", "--out", "export.bin"]).fails("file_exists", 1);
    session.ok(&["pdf", "--out", "export.bin", "--overwrite"]);
    let asking = session.spawn(&["upload", "#receipt", "--file", server.write("work/.env", "TOKEN").to_str().unwrap()]);
    person.answer("upload a private file", NO);
    asking.finish().fails("consent_denied", 1);
    session.run(&["upload", "#receipt", "--file", "../.tabvalet/gateway.pem"]).fails("path_not_allowed", 1);

    let tab = their_other_tab(&session);
    let asking = ask_for(&session, &tab, &[]);
    person.answer(LOAN, YES);
    asking.finish().ok();
    assert!(title_read_by(&session, &tab).starts_with("private"));

    // The person sees the server's sessions, and the server none of theirs.
    let local = person.session();
    assert_eq!(prefixes(&server), [session.prefix()]);
    let at_home = list(&person.run(&["session", "list"]).ok()["sessions"]);
    assert_eq!(at_home[0]["name"], format!("{}: helper", server.network.address));
    server.run(&["session", "stop", "--all"]).ok();
    assert_eq!(prefixes(&person), [local.prefix()]);
    person.await_strip(&strip);
    until("the copy of the upload to go", || person.path(".tabvalet/uploads").read_dir().unwrap().count() == 0);

    a_start_is_recovered_by_its_token(&server);
    mcp_works_and_outlasts_a_broken_link(&person, &server, &device);
    assert_eq!(prefixes(&person), [local.prefix()]);
}

fn mcp_works_and_outlasts_a_broken_link(person: &Person, server: &Server, device: &str) {
    let mut host = Host::start(server, "auto", &[]);
    host.start_session();
    host.ok("navigate", json!({"url": person.server.url("remote/form.html")}));
    assert_eq!(host.call("screenshot", json!({}))["content"][1]["mimeType"], "image/png");
    server.network.cut();
    server.await_device(device, "offline");
    assert_eq!(host.ok("session_list", json!({})), "no sessions");
    server.network.lead_to(&server.listen);
    server.await_device(device, "connected");
    host.ok("fill", json!({"target": "label=Name", "value": "Grace"}));
    host.ok("click", json!({"target": "#save"}));
    person.server.await_report("saved Grace");
    host.ok("session_stop", json!({}));
}

/// As the MCP server starts its sessions.
fn a_start_is_recovered_by_its_token(server: &ScratchHome) {
    let token = token(1);
    let start = || server.run(&["session", "start", "--request-id", &token]);
    start().fails("token_not_prepared", 1);
    server.run(&["session", "request", &token, "--prepare"]).ok();
    let id = start().ok()["session_id"].take();
    assert_eq!(start().ok()["session_id"], id);
    assert_eq!(server.run(&["session", "request", &token, "--claim"]).ok()["session_id"], id);
    server.run(&["session", "request", &token, "--cancel"]).ok();
    start().fails("token_cancelled", 1);
}

/// Uploads a file of the server's and downloads it again.
fn send_and_fetch(person: &Person, session: &Session, size: usize) {
    let block = Vec::from_iter((0..65_521_u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 24) as u8));
    let mut contents = block.repeat(size / block.len() + 1);
    contents.truncate(size);
    session.home.write("work/receipt.bin", &contents);
    let received = Arc::new(Mutex::new(Vec::new()));
    let (into, from) = (received.clone(), received.clone());
    person.server.route("receive", move |request| {
        into.lock().unwrap().extend_from_slice(request.body());
        Page::html("")
    });
    person.server.route("export", move |_| {
        let file = Page::new("application/octet-stream", from.lock().unwrap().clone());
        file.header("Content-Disposition", "attachment; filename=export.bin")
    });

    session.ok(&["upload", "#receipt", "--file", "receipt.bin"]);
    session.ok(&["click", "#send"]);
    person.server.await_report("sent receipt.bin");
    assert!(*received.lock().unwrap() == contents, "the site got another file");
    assert_eq!(session.ok(&["download", "#export"])["bytes"], size);
    assert!(std::fs::read(session.home.path("work/export.bin")).unwrap() == contents, "the server got another file");
    assert_eq!(person.path("Downloads").read_dir().unwrap().count(), 0);
}

#[test]
#[ignore = "long tier"]
fn a_file_of_200_mb_crosses_both_ways_in_bounded_memory() {
    let (person, server) = (Person::trusting(Browser::Chrome), Server::start(&[]));
    server.pair(&person, &[]);
    let session = server.session();
    session.navigate(&person.server.url("remote/form.html"));
    send_and_fetch(&person, &session, 200_000_000);
    for pid in [server.daemon_pid(), person.daemon_pid()] {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        let peak_kb: usize = peak.trim().trim_end_matches(" kB").parse().unwrap();
        println!("a daemon's peak was {peak_kb} kB");
        assert!(peak_kb < 100_000, "{peak}");
    }
}

#[test]
fn two_devices_keep_to_their_own_sessions() {
    let (people, server) = ([Browser::Chrome, Browser::Firefox].map(Person::trusting), Server::start(&[]));
    let devices = people.each_ref().map(|person| server.pair(person, &[]));
    let refusal = server.run(&["session", "start"]).fails("ambiguous_browser", 1);
    assert!(devices.iter().all(|device| text(&refusal["message"]).contains(device)), "{refusal}");
    let sessions = [server.session_with(&["--browser", &devices[0]]), server.session_with(&["--browser", "firefox"])];
    assert_eq!(prefixes(&server), sessions.each_ref().map(Session::prefix));

    for (own, other) in [(0, 1), (1, 0)] {
        let navigated = sessions[own].navigate(&people[own].server.url("whoami"));
        assert_eq!(prefixes(&people[own]), [sessions[own].prefix()]);
        people[other].run(&["snapshot", "-s", &sessions[own].id]).fails("unknown_session", 1);
        people[other].run(&["session", "stop", sessions[own].prefix()]).fails("unknown_session", 1);
        people[other].run(&["receipt", &text(&navigated["op_id"])]).fails("unknown_operation", 1);
    }

    // With one of them gone, its agent does not land in the other's browser.
    server.run(&["gateway", "revoke", &devices[0]]).ok();
    sessions[0].run(&["snapshot"]).fails("device_revoked", 1);
    assert!(sessions[1].text(&["tab", "list"]).contains("person=ada-lovelace"));
}
