//! Tabs that show a file.

use super::{assert_usable, open, sample_pdf};
use crate::support::{Browser, Desk, Page};

on_both_browsers!(a_pdf_is_read_by_page_and_saved_as_it_is, other_files_are_read_without_their_viewers);

fn a_pdf_is_read_by_page_and_saved_as_it_is(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let show = |name: &str, bytes: &[u8]| {
        session
            .navigate(&desk.server.page(name, Page::new("application/pdf", bytes).header("Cache-Control", "no-store")));
    };
    let statement = sample_pdf::with_pages(&["March statement\nOpening 12.00", "", "Closing BALANCE 99.50"]);
    show("statement.pdf", &statement);
    desk.server.take_requests();
    let seen = session.ok(&["snapshot"]);
    assert!(seen["file"] == "pdf" && seen["pages"] == 3 && !seen["text"].to_string().contains("March"), "{seen}");
    let read = session.text(&["read"]);
    let expected =
        "[page 1]\nMarch statement\nOpening 12.00\n[page 2 has no text]\n[page 3]\nClosing BALANCE 99.50\n</untrusted";
    assert!(read.contains(expected), "{read}");
    let found = session.ok(&["find", "closing balance"]);
    assert!(found["matches"] == 1 && found["text"].to_string().contains("[page 3] Closing BALANCE 99.50"), "{found}");
    let saved = session.ok(&["pdf"]);
    assert_eq!(std::fs::read(saved["path"].as_str().unwrap()).unwrap(), statement);
    assert!(!desk.server.take_requests().iter().any(|request| request.ends_with(".pdf")), "it was fetched again");

    show("long.pdf", &sample_pdf::with_pages(&["One line of a long report"; 60]));
    let first = session.ok(&["read", "--max-tokens", "300"]);
    let rest = session.text(&["read", "--cursor", first["cursor"].as_str().unwrap()]);
    assert!(!first["text"].to_string().contains("[page 60]") && rest.contains("[page 60]"), "{first}");
    show("scan.pdf", &sample_pdf::with_pages(&[""]));
    assert!(session.text(&["read"]).contains("it has no text"));
    show("no-copying.pdf", &sample_pdf::encrypted("Open to all", ""));
    assert!(session.text(&["read"]).contains("Open to all"));

    for (name, bytes, code, cause) in [
        ("locked.pdf", sample_pdf::encrypted("Hidden", "sesame"), "pdf_unreadable", "encrypted"),
        ("torn.pdf", statement[..90].to_vec(), "pdf_unreadable", "damaged"),
        ("endless.pdf", sample_pdf::with_pages(&[""; 1001]), "limit_exceeded", "1001 pages"),
    ] {
        show(name, &bytes);
        let refusal = session.run(&["read"]).fails(code, 1);
        assert!(refusal["message"].to_string().contains(cause), "{refusal}");
        assert_eq!(std::fs::read(session.ok(&["pdf"])["path"].as_str().unwrap()).unwrap(), bytes, "{name}");
    }
    open(&desk, &session, "");
    assert_usable(&desk, &session);
}

fn other_files_are_read_without_their_viewers(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    for (media_type, kind, text) in [
        ("application/json", "json", "{\"orders\": [1, 2],\n  \"note\": \"<b>Zoë</b>\"}"),
        ("application/xml", "xml", "<orders count=\"1\">\n  <order>Zoë &amp; Co</order>\n</orders>"),
        ("text/plain", "text", "first\n    Zoë *indented*"),
    ] {
        let url = desk.server.page(&format!("file-{kind}"), Page::new(&format!("{media_type}; charset=utf-8"), text));
        session.navigate(&url);
        for verb in ["snapshot", "read"] {
            let seen = session.ok(&[verb]);
            let lines = Vec::from_iter(seen["text"].as_str().unwrap().lines());
            assert_eq!((seen["file"].as_str(), lines[2..lines.len() - 1].join("\n")), (Some(kind), text.to_owned()));
        }
        assert_eq!(session.ok(&["find", "ZOË"])["matches"], 1, "{kind}");
    }
    session.navigate(
        &desk.server.page("icon", Page::new("image/png", *include_bytes!("../../../extension-lite/ui/icon.png"))),
    );
    assert!(session.text(&["snapshot"]).contains("This is a picture (image/png, 128x128)"));
    open(&desk, &session, "");
    assert_eq!(session.ok(&["snapshot"]).get("file"), None);
    assert_usable(&desk, &session);
}
