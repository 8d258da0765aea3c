//! No output holds a secret.

use super::{seen, session_at};
use crate::support::{Browser, Desk, until};

on_both_browsers!(secrets_are_masked_in_every_output);

const SECRETS: &[&str] = &[
    "csrf-value",
    "toggled-value",
    "inner-value",
    "swapped-value",
    "cookie-value",
    "ada-lovelace",
    "483920",
    "4111 1111",
    "\"9173",
];
/// These stand in the page's script, which `get-html` and the document's body rightly show.
const SENT_SECRETS: &[&str] = &["token-value", "header-value", "body-value"];

fn secrets_are_masked_in_every_output(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = session_at(&desk, "secrets.html");
    session.ok(&["click", "#reveal"]);
    until("the request to end", || session.ok(&["network", "--method", "post"])["entries"][0]["status"] == 204);
    let post = session.ok(&["network", "--method", "post"])["entries"][0]["id"].to_string();
    insta::assert_snapshot!("secrets", seen(&session, &["snapshot"]));
    assert!(seen(&session, &["network", &post]).contains("user=ada&b=[masked]&password=[masked]"));
    assert!(seen(&session, &["console"]).contains(r#"sending [masked] {"token":"[masked]"}"#));
    assert_eq!(session.ok(&["find", "toggled-value"])["matches"], 0);
    session.run(&["snapshot", "text=You typed swapped"]).fails("target_not_found", 1);

    let (file, trace) = (desk.path("secrets.out"), desk.path("secrets.trace"));
    let file_name = file.to_str().unwrap();
    let commands: &[&[&str]] = &[
        &["snapshot", "--save", file_name],
        &["snapshot", "input"],
        &["observe"],
        &["read"],
        &["extract"],
        &["get-html"],
        &["console"],
        &["network"],
        &["network", &post],
        &["network", "--type", "fetch", "--har", file_name],
    ];
    for words in commands {
        let reply = session.run(&[words, &["--trace", trace.to_str().unwrap()][..]].concat());
        let [saved, traced] = [&file, &trace].map(|path| std::fs::read_to_string(path).unwrap());
        let everything = [reply.stdout, saved, traced, desk.run(&["logs"]).stdout].concat();
        for secret in SECRETS.iter().chain(if words[0] == "get-html" { &[] } else { SENT_SECRETS }) {
            assert!(!everything.contains(secret), "{words:?} shows {secret}: {everything}");
        }
    }
}
