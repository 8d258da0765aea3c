//! One rule for every file that is written.

use std::fs;

use crate::support::{Browser, Desk, Page};

/// The rule is the caller's own process's, so one browser shows it.
#[test]
fn only_an_unchanged_file_of_tabvalets_own_is_replaced_unasked() {
    let desk = Desk::shared(Browser::Chrome);
    let session = desk.session();
    let page = r#"<table><tr><th>A<tr><td>1</table><a href="/cases/report.js" download="named.js">Save</a>"#;
    session.navigate(&desk.server.page("to-save", Page::html(page)));
    desk.write("work/saving.flow", "read --out taken");
    desk.write("work/looking.flow", "read");
    for line in [
        "screenshot --out taken",
        "pdf --out taken",
        "read --out taken",
        "extract --out taken",
        "get-html --out taken",
        "snapshot --save taken",
        "network --har taken",
        "console --trace taken",
        "download a --out taken",
        "batch --file saving.flow",
        "run saving.flow --no-capture",
        "run looking.flow --no-capture --report taken",
        "run looking.flow --no-capture --junit taken",
    ] {
        let (words, file) = (Vec::from_iter(line.split(' ')), desk.write("work/taken", "the person's"));
        let refused = session.run(&words);
        assert!(refused.status == 1 && refused.stdout.contains("file_exists"), "{line}: {refused:?}");
        assert_eq!(fs::read_to_string(&file).unwrap(), "the person's", "{line}");
        session.ok(&[&words[..], &["--overwrite"]].concat());
        assert_ne!(fs::read(&file).unwrap(), b"the person's", "{line}");
        session.ok(&words);
    }

    // A page may give next month's statement the name of this month's.
    session.ok(&["download", "a", "--out", "statements/"]);
    session.run(&["download", "a", "--out", "statements/"]).fails("file_exists", 1);
}
