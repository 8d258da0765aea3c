//! No output holds a secret.

use super::{seen, session_at};
use crate::support::{Browser, Desk, Page, until};

on_both_browsers!(secrets_are_masked_in_every_output, a_pdf_holds_no_secret_field);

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

fn a_pdf_holds_no_secret_field(browser: Browser) {
    let desk = Desk::shared(browser);
    desk.server.page("card-frame", Page::html(r#"Framed <input autocomplete="cc-csc" value="9173">"#));
    let page = format!(
        r#"<style>
          .print {{ display: none }}
          @media print {{ .print {{ display: block }} input {{ -webkit-text-security: none !important }} }}
        </style>
        <input value="Lovelace"> <input id="card" autocomplete="cc-number" value="4111222233334444" style="color: red">
        <input class="print" autocomplete="one-time-code" value="483920"> <textarea name="passphrase">plumtree</textarea>
        <select autocomplete="cc-exp-year"><option>2077</select> <iframe src="{}"></iframe>"#,
        desk.server.other_origin_url("card-frame")
    );
    let session = desk.session();
    session.navigate(&desk.server.page("card", Page::html(&page)));
    session.ok(&["pdf", "--out", "card.pdf"]);
    let text =
        desk.program("pdftotext").args(["card.pdf", "-"]).output().expect("pdftotext (scripts/test installs it)");
    let text = String::from_utf8(text.stdout).unwrap();
    assert!(text.contains("Lovelace") && text.contains("Framed"), "{text}");
    for secret in ["4111", "483920", "plumtree", "2077", "9173"] {
        assert!(!text.contains(secret), "{text}");
    }
    let styles = "[...document.querySelectorAll('[style]')].map((field) => field.style.cssText)";
    assert_eq!(session.ok(&["evaluate", styles])["value"], serde_json::json!(["color: red;"]));
}
