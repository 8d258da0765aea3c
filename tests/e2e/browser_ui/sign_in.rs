//! HTTP sign-in and certificate errors.

use std::sync::{Arc, Mutex};

use super::{assert_usable, notices, open};
use crate::consent::person::{HELP, Person, YES};
use crate::remote::network::Network;
use crate::support::{Browser, Desk, Page, Server, until};

on_both_browsers!(
    a_sign_in_is_told_and_a_flows_secret_goes_to_one_origin,
    the_person_answers_a_sign_in,
    only_the_person_passes_a_certificate_error
);

/// `ada:sesame`
const RIGHT: &str = "Basic YWRhOnNlc2FtZQ==";

/// A server of its own, since a browser remembers a sign-in by origin. Also returns each `Authorization` that it got.
fn vault() -> (Server, Arc<Mutex<Vec<String>>>) {
    let (server, sent) = (Server::default(), Arc::<Mutex<Vec<String>>>::default());
    let seen = sent.clone();
    server.route("vault", move |request| {
        let given = request.headers().get("Authorization").map(|value| value.to_str().unwrap().to_owned());
        seen.lock().unwrap().extend(given.clone());
        match given.as_deref() {
            Some(RIGHT) => Page::html("<title>Inside</title>"),
            _ => Page {
                status: 401,
                ..Page::html("<title>Outside</title>Who are you?")
                    .header("WWW-Authenticate", "Basic realm=\"The Vault\"")
            },
        }
    });
    (server, sent)
}

fn a_sign_in_is_told_and_a_flows_secret_goes_to_one_origin(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let (server, sent) = vault();
    let (url, origin) = (server.url("vault"), server.url("").trim_end_matches('/').to_owned());
    let refusal = session.run(&["navigate", &url]).fails("auth_required", 1);
    assert_eq!(
        [&refusal["origin"], &refusal["realm"], &refusal["effect_state"]],
        [&origin[..], "The Vault", "committed"]
    );
    assert!(session.text(&["snapshot"]).contains("Who are you?"));
    open(&desk, &session, &format!("<a id=in href={url}>In</a>"));
    assert_usable(&desk, &session);
    assert_eq!(notices(&session.ok(&["click", "#in"])), [format!("auth_required {origin}")]);

    let elsewhere = desk.server.page("elsewhere", Page::redirect(&url));
    session.run(&["navigate", &elsewhere, "--user", "ada", "--password", "sesame"]).fails("auth_required", 1);
    assert_eq!(*sent.lock().unwrap(), [""; 0]);
    session.run(&["navigate", &url, "--user", "ada", "--password", "wrong"]).fails("auth_required", 1);
    assert_eq!(sent.lock().unwrap().len(), 1, "a wrong password is tried once");
    let trace = desk.path("sign-in.jsonl");
    let step = format!("navigate {url} --user ada --password $PASSWORD --trace {}", trace.display());
    let reply = session.ok(&["batch", "secret PASSWORD", &step, "--var", "PASSWORD=sesame"]);
    assert_eq!(reply["steps"][0]["title"], "Inside");
    let told = [reply.to_string(), session.text(&["network"]), std::fs::read_to_string(trace).unwrap()].concat();
    assert!(!told.contains("sesame") && !told.contains(RIGHT));
    open(&desk, &session, "");
    assert_usable(&desk, &session);
}

fn the_person_answers_a_sign_in(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.session();
    let (server, sent) = vault();
    session.run(&["navigate", &server.url("vault")]).fails("auth_required", 1);
    let window = person.screen.window("Outside");
    server.take_requests();
    let asking = session.spawn(&["request-help", "--prompt", "Please sign in"]);
    person.screen.window(HELP);
    until("the page to be asked for again", || {
        server.take_requests().iter().any(|request| request.ends_with("/vault"))
    });
    // The prompt is no window of its own, so nothing tells when it takes keys.
    until("the person to sign in", || {
        person.screen.activate(&window);
        if browser == Browser::Firefox {
            // Its prompt does not take the focus with its window. This is the field for the name.
            person.screen.click_at(&window, person.screen.size_of(&window).unwrap().0 / 2, 205);
        }
        person.screen.xdotool(&["sleep", "1", "key", "ctrl+a", "type", "ada\tsesame"]);
        person.screen.xdotool(&["key", "Return", "sleep", "1"]);
        sent.lock().unwrap().iter().any(|given| given == RIGHT)
    });
    person.answer(HELP, YES);
    asking.finish().ok();
    let seen = session.text(&["snapshot"]) + &session.text(&["network"]);
    assert!(seen.contains("Inside") && !seen.contains("sesame"), "{seen}");
}

fn only_the_person_passes_a_certificate_error(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let tls = Network::ending_tls(&rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    tls.lead_to(&format!("127.0.0.1:{}", desk.server.port));
    let origin = format!("https://localhost:{}", tls.address.port());
    desk.server.page("behind-tls", Page::html("<title>Behind</title>"));
    let url = format!("{origin}/behind-tls");

    let refusal = session.run(&["navigate", &url]).fails("certificate_error", 1);
    assert!(refusal["origin"] == origin && refusal["cause"].to_string().contains("no authority"), "{refusal}");
    for words in [&["press", "t"][..], &["click", "role=button"], &["evaluate", "1"]] {
        let refusal = session.run(&[words, &["--timeout", "2s"]].concat()).json;
        assert!(refusal["ok"] == false && refusal["effect_state"] == "none", "{words:?}: {refusal}");
    }
    session.run(&["press", "Enter"]).fails("person_required", 1);
    open(&desk, &session, &format!("<a id=on href={url}>On</a>"));
    assert_usable(&desk, &session);
    assert_eq!(notices(&session.ok(&["click", "#on"])), [format!("certificate_error {origin}")]);
    assert!(!desk.server.take_requests().contains(&"localhost/behind-tls".to_owned()));
    desk.run(&["session", "start", "--accept-insecure-certs"]).fails("invalid_argument", 1);
}
