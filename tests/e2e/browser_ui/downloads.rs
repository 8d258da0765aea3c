//! Files that the browser would show instead of saving, addresses, and downloads that no command waited for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::{assert_usable, notices, open, sample_pdf};
use crate::consent::person::{NO, Person};
use crate::support::{Browser, Desk, Page, Setup, eventually, until};

on_both_browsers!(
    a_file_that_would_open_in_a_tab_is_saved,
    a_late_download_is_told,
    the_person_is_asked_before_a_save_dialog
);

const PICTURE: &[u8] = include_bytes!("../../../extension-lite/ui/icon.png");

fn a_file_that_would_open_in_a_tab_is_saved(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let (pdf, posts) = (sample_pdf::with_pages(&["Invoice 17"]), Arc::new(AtomicUsize::new(0)));
    let (served, counted) = (pdf.clone(), posts.clone());
    let invoice = desk.server.route("invoice", move |request| {
        counted.fetch_add(usize::from(request.method() == "POST"), Ordering::SeqCst);
        match request.headers().get("Cookie").is_some_and(|cookie| cookie.to_str().unwrap().contains("person=ada")) {
            true => Page::new("application/pdf", served.clone()).header("Cache-Control", "no-store"),
            false => Page::html("<title>Sign in</title>"),
        }
    });
    desk.server.page("logo.png", Page::new("image/png", PICTURE));
    let attached = Page::new("text/csv", "a,b").header("Content-Disposition", "attachment; filename=rows.csv");
    let attached = desk.server.page("rows", attached);
    open(
        &desk,
        &session,
        "<a id=link href=/invoice>Invoice</a> <a id=tab href=/invoice target=_blank>New tab</a> <a id=logo href=/logo.png>Logo</a>
        <form method=post action=/invoice><button id=post>Post</button><button id=post-tab formtarget=_blank>Post in a tab</button></form>
        <button id=blob onclick=\"fetch('/invoice').then((r) => r.blob()).then((b) => window.open(window.URL.createObjectURL(b)))\">Blob</button>",
    );
    let saved = |target: &str| {
        let folder = desk.write(format!("saved-{}/keep", tabvalet::util::random_id(6)), "").with_file_name("");
        let reply = session.ok(&["download", target, "--out", folder.to_str().unwrap(), "--timeout", "30s"]);
        let path = std::path::Path::new(reply["path"].as_str().unwrap());
        assert_eq!(session.ok(&["tab", "list"])["tabs"].as_array().unwrap().len(), 1, "{target}");
        (path.file_name().unwrap().to_str().unwrap().to_owned(), std::fs::read(path).unwrap())
    };
    for target in ["#link", "#tab", "#post", "#post-tab", &invoice] {
        assert_eq!(saved(target), ("invoice.pdf".to_owned(), pdf.clone()), "{target}");
    }
    assert_eq!(posts.load(Ordering::SeqCst), 2, "each form is sent once");
    assert_eq!(saved("#blob").1, pdf);
    assert_eq!(saved("#logo"), ("logo.png".to_owned(), PICTURE.to_vec()));
    assert_eq!(saved(&attached), ("rows.csv".to_owned(), b"a,b".to_vec()));
    let attached =
        Page::new("application/pdf", pdf.clone()).header("Content-Disposition", "attachment; filename=sent.pdf");
    assert_eq!(saved(&desk.server.page("sent", attached)), ("sent.pdf".to_owned(), pdf.clone()));
    let blob = session.ok(&["evaluate", "URL.createObjectURL(new Blob(['made here']))"])["value"].take();
    assert_eq!(saved(blob.as_str().unwrap()).1, b"made here");

    // Another origin has no sign-in, so it leads to a page; and an error's text is no file.
    let refusal = session.run(&["download", &desk.server.other_origin_url("invoice")]).fails("no_download", 4);
    assert!(refusal["message"].to_string().contains("Sign in"), "{refusal}");
    let gone = desk.server.page("gone", Page { status: 410, ..Page::new("text/plain", "expired") });
    assert_eq!(session.run(&["download", &gone]).json["code"], "download_failed");
    assert_usable(&desk, &session);

    let narrow = desk.session_with(&["--deny-domain", "localhost"]);
    desk.server.take_requests();
    narrow.run(&["download", &desk.server.other_origin_url("invoice")]).fails("site_not_allowed", 1);
    assert!(!desk.server.take_requests().contains(&"localhost/invoice".to_owned()));
}

/// Chrome opens no such viewer.
#[test]
fn firefoxs_viewer_of_a_download_stays_only_if_that_was_the_persons() {
    let person = Person::shared(Browser::Firefox);
    let attached = Page::new("application/pdf", sample_pdf::with_pages(&["Invoice 17"]));
    let attached =
        person.server.page("sent", attached.header("Content-Disposition", "attachment; filename=\"a #1.pdf\""));
    let viewers = || {
        let tabs = person.hands.call("tabs.query", json!([{}]));
        let viewers = tabs.as_array().unwrap().iter().filter(|tab| tab["url"].to_string().contains("file:"));
        Vec::from_iter(viewers.map(|tab| tab["id"].clone()))
    };
    let session = person.session();
    open(&person, &session, "<a id=link href=/sent>Link</a> <a id=tab href=/sent target=_blank>New tab</a>");
    person.hands.call("tabs.update", json!([person.open("own"), {"url": attached}]));
    until("the person's viewer", || viewers().len() == 1);
    let (theirs, strip) = (viewers(), person.strip());
    // So the agent's files get the address that the person's viewer has.
    std::fs::remove_file(person.path("Downloads/a #1.pdf")).unwrap();

    let out = person.path("invoice.pdf");
    for target in [&attached, "#link", "#tab"].repeat(3) {
        let reply = session.ok(&["download", target, "--out", out.to_str().unwrap()]);
        assert_eq!(reply.get("opened_tabs"), None, "{target}");
        assert_eq!(session.ok(&["tab", "list"])["tabs"].as_array().unwrap().len(), 1, "{target}");
        std::fs::remove_file(&out).unwrap();
    }
    person.await_strip(&strip);

    // A click leaves the file, so its viewer always opens, and is among the recently closed tabs.
    let closed = || person.hands.call("sessions.getRecentlyClosed", json!([]));
    let before = closed();
    assert_eq!(session.ok(&["click", "#link"])["download"]["state"], "complete");
    until("the viewer to close", || closed() != before);
    assert_eq!((viewers(), person.strip()), (theirs, strip));
    assert_usable(&person, &session);
}

fn a_late_download_is_told(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    desk.server.route("export", move |_| {
        released.lock().unwrap().recv().unwrap();
        Page::new("application/octet-stream", "rows")
    });
    let export = "fetch('/export').then((r) => r.blob()).then((b) =>
        Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(b), download: 'late.bin' }).click())";
    open(&desk, &session, &format!("<button id=export onclick=\"{export}\">Export</button>"));
    assert_eq!(session.ok(&["click", "#export"]).get("download"), None);
    release.send(()).unwrap();
    let told =
        eventually("the download to be told", || Some(session.ok(&["snapshot"])).filter(|it| !notices(it).is_empty()));
    assert_eq!(notices(&told), ["download late.bin"]);
    assert_eq!(std::fs::read(told["notices"][0]["detail"].as_str().unwrap()).unwrap(), b"rows");
    assert_eq!(notices(&session.ok(&["snapshot"])), [""; 0]);
    assert_usable(&desk, &session);

    session.ok(&["click", "#export"]);
    let first = std::path::Path::new(told["notices"][0]["detail"].as_str().unwrap());
    std::fs::remove_file(first).unwrap();
    release.send(()).unwrap();
    eventually("the second file", || std::fs::read(first).ok().filter(|bytes| bytes == b"rows"));
    assert_eq!(session.ok(&["session", "stop"])["stopped"][0]["left_downloads"], serde_json::json!(["late.bin"]));
}

#[test]
fn the_agent_is_told_that_chrome_holds_back_an_insecure_file() {
    let desk = Desk::private(Browser::Chrome);
    desk.server.page("tool.bin", Page::new("application/octet-stream", vec![7; 1000]));
    desk.server.page("tools", Page::html("<a id=file href=/tool.bin download>File</a>"));
    let session = desk.session();
    session.navigate(&format!("http://news.test:{}/tools", desk.server.port));
    let reply = session.run(&["download", "#file", "--timeout", "10s"]);
    assert!(reply.json["message"].to_string().contains("chooses Keep"), "{reply:?}");
}

fn the_person_is_asked_before_a_save_dialog(browser: Browser) {
    let preferences = match browser {
        Browser::Chrome => r#"{"download": {"prompt_for_download": true}}"#,
        Browser::Firefox => r#"user_pref("browser.download.useDownloadDir", false);"#,
    };
    let person = Person::with(browser, Setup { preferences: preferences.to_owned(), ..Setup::default() });
    let session = person.session();
    open(&person, &session, "<a id=file href=/cases/report.js download>File</a>");
    person.server.take_requests();
    let downloading = session.spawn(&["download", "#file"]);
    person.answer("Allow this action", NO);
    assert_eq!(downloading.finish().fails("consent_denied", 1)["effect_state"], "none");
    assert!(!person.server.take_requests().iter().any(|request| request.ends_with("report.js")));
}
