//! Browsers that are confined as Snap and Flatpak confine them. Bubblewrap stands in, and needs namespaces.

use crate::support::{Browser, Desk, Page, Setup};

on_both_browsers!(
    #[ignore = "long tier"]
    a_confined_browser_gets_the_extension_uploads_and_downloads
);

const PAGE: &str = r#"<input type="file" onchange="this.files[0].text().then(report)"><a href="data:,saved" download="a.txt">Save</a>"#;

fn a_confined_browser_gets_the_extension_uploads_and_downloads(browser: Browser) {
    let folder = if browser == Browser::Chrome { ".var/app/com.google.Chrome" } else { "snap/firefox/common" };
    let desk = Desk::with(browser, Setup { confined_to: Some(folder), ..Setup::default() });
    let session = desk.session_with(&["--signed-out"]);
    let listed = session.text(&["tab", "list", "--scope", "user"]);
    assert!(listed.contains("127.0.0.1"), "the extension lists the person's tab: {listed}");

    session.navigate(&desk.server.page("confined", Page::html(PAGE)));
    desk.write("work/note.txt", "from outside");
    session.ok(&["upload", "input", "--file", "note.txt"]);
    desk.server.await_report("from outside");
    if browser == Browser::Chrome {
        // Only there does tabvalet choose the folder.
        session.ok(&["download", "text=Save", "--out", "a.txt"]);
        assert_eq!(std::fs::read_to_string(desk.path("work/a.txt")).unwrap(), "saved");
    }
}
