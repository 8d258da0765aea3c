//! Links, certificates and credentials.

use super::machines::*;
use super::network::Network;
use crate::consent::person::{NO, Person};
use crate::support::{Browser, ScratchHome, until};

fn secret_of(link: &str) -> &str {
    link.split_once("#1.").unwrap().1.split('.').next().unwrap()
}

#[test]
fn only_a_fresh_link_to_the_right_server_pairs_and_only_with_the_persons_yes() {
    let (person, server) = (Person::at(Browser::Chrome), Server::start(&[]));
    let (link, brief) = (server.link(), server.run(&["gateway", "pair", "--expires", "1s"]).ok());

    person.run(&["connect", &link[..link.len() - 1]]).fails("invalid_link", 1);
    let denied = person.spawn(&["connect", &link]);
    person.answer(QUESTION, NO);
    denied.finish().fails("consent_denied", 1);
    assert_eq!(server.network.times_dialled(), 0);

    let impostor = Server::start(&[]);
    server.network.lead_to(&impostor.listen);
    connect(&person, &link, &[]).fails("untrusted_server", 1);
    server.network.cut();
    connect(&person, &link, &[]).fails("gateway_unreachable", 2);
    server.network.lead_to(&server.listen);

    connect(&person, &link.replace(secret_of(&link), &"0".repeat(32)), &[]).fails("invalid_link", 1);
    until("the link to expire", || tabvalet::util::unix_ms() > brief["expires_ms"].as_u64().unwrap());
    connect(&person, &text(&brief["link"]), &[]).fails("link_expired", 1);
    assert!(server.devices().is_empty() && servers_of(&person).is_empty());
    connect(&person, &link, &[]).ok();
    connect(&person, &link, &[]).fails("link_used", 1);
    assert_eq!((server.devices().len(), servers_of(&person).len()), (1, 1));

    let read = |home: &ScratchHome, name: &str| std::fs::read_to_string(home.path(".tabvalet").join(name)).unwrap();
    let kept: serde_json::Value = serde_json::from_str(&read(&person, "servers.json")).unwrap();
    let proof = &kept["servers"][0]["proof"];
    let elsewhere = read(&server, "gateway.json") + &read(&server, "daemon.log") + &read(&person, "daemon.log");
    for secret in [secret_of(&link), &text(&proof["credential"]), &text(&proof["next"])] {
        assert!(!elsewhere.contains(secret), "{elsewhere}");
    }
}

#[test]
fn an_operators_certificate_serves_directly_or_at_a_proxy() {
    let person = Person::at(Browser::Chrome);
    let [trusted, unknown] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    let cert = person.write("cert.pem", trusted.cert.pem()).display().to_string();
    let key = person.write("key.pem", trusted.signing_key.serialize_pem()).display().to_string();
    assert!(person.tabvalet(&["daemon", "start"]).env("SSL_CERT_FILE", &cert).output().unwrap().status.success());

    let proxied = |certified| Server::behind(Network::ending_tls(certified), "https://localhost", &["--behind-proxy"]);
    let distrusted = proxied(&unknown);
    connect(&person, &distrusted.link(), &[]).fails("untrusted_server", 1);
    let direct = Server::behind(Network::passing_bytes(), "wss://localhost", &["--cert", &cert, "--key", &key]);
    let proxied = proxied(&trusted);
    for server in [&direct, &proxied] {
        server.pair(&person, &[]);
    }

    // Two servers share a browser, but not their sessions.
    let session = direct.session();
    assert!(prefixes(&proxied).is_empty());
    proxied.session().ok(&["snapshot"]);
    proxied.run(&["session", "stop", "--all"]).ok();
    session.ok(&["snapshot"]);

    direct
        .run(&["gateway", "start", "--listen", &direct.listen, "--cert", &key, "--key", &key])
        .fails("gateway_failed", 1);
    session.ok(&["snapshot"]);
    assert_eq!(direct.run(&["gateway", "stop"]).ok()["was_running"], true);
    direct.run(&["gateway", "pair"]).fails("gateway_not_running", 1);
    direct.await_device(&text(&direct.devices()[0]["id"]), "offline");
}

#[test]
#[ignore = "long tier"]
fn a_credential_renews_itself_while_it_is_used_and_expires_when_it_is_not() {
    let (person, server) = (Person::at(Browser::Chrome), Server::start(&["--device-lifetime", "15s"]));
    let device = server.pair(&person, &[]);
    let first_expiry = server.devices()[0]["expires_ms"].as_u64().unwrap();
    until("the first credential's time to pass", || tabvalet::util::unix_ms() > first_expiry);
    server.await_device(&device, "connected");
    assert!(server.devices()[0]["expires_ms"].as_u64().unwrap() > first_expiry);

    server.network.cut();
    server.await_device(&device, "expired");
    server.network.lead_to(&server.listen);
    until("the device to be turned away", || servers_of(&person).is_empty());
}
