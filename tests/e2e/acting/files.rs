//! `upload` and `download`.

use std::fs;

use crate::support::{Browser, Desk, Page};

on_both_browsers!(files_reach_the_page_in_each_way, downloads_reach_the_caller_and_stay_in_their_folder);

fn files_reach_the_page_in_each_way(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    desk.write("work/a.txt", "one");
    desk.write("work/b.txt", "two");
    session.navigate(&desk.server.url("acting/flows/uploads.html"));
    let both = ["--file", "a.txt", "--file", "b.txt"];
    let ways = [
        ("#one", &both[..2], "input", "input a.txt=one"),
        ("#label", &both, "input", "label a.txt=one,b.txt=two"),
        ("#label", &both, "input", "label a.txt=one,b.txt=two"),
        ("#button", &both[2..], "picker", "picker b.txt=two"),
        ("#zone", &both, "drop", "zone a.txt=one,b.txt=two"),
    ];
    for (target, files, mode, report) in ways {
        let uploaded = session.ok(&[&["upload", target], files].concat());
        assert_eq!((&uploaded["mode"], &uploaded["effect_state"]), (&mode.into(), &"committed".into()));
        assert_eq!(desk.server.await_report(report), [report]);
    }
    let refusals = [
        (&["#one", "--file", "a.txt", "--file", "b.txt"][..], "value_not_accepted", "none"),
        (&["#one", "--file", "missing.txt"], "file_not_found", "none"),
        (&["#idle", "--file", "a.txt", "--timeout", "1s"], "no_file_picker", "committed"),
        (&["#wall", "--file", "a.txt", "--mode", "drop"], "drop_refused", "committed"),
    ];
    for (words, code, effect) in refusals {
        assert_eq!(session.run(&[&["upload"], words].concat()).fails(code, 1)["effect_state"], effect, "{words:?}");
    }
    assert_eq!(desk.server.take_reports(), [""; 0]);
    assert_eq!(desk.screen.windows().len(), 2, "a picker has opened");
    assert_eq!(session.ok(&["evaluate", "Object.hasOwn(HTMLInputElement.prototype, 'click')"])["value"], false);
}

fn downloads_reach_the_caller_and_stay_in_their_folder(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    session.navigate(&desk.server.url("acting/flows/downloads.html"));
    let out = desk.write("work/out.txt", "mine");
    let refused = session.run(&["download", "#plain", "--out", "out.txt"]).fails("file_exists", 1);
    assert_eq!((&refused["effect_state"], fs::read_to_string(&out).unwrap()), (&"none".into(), "mine".into()));
    assert_eq!(session.ok(&["download", "#plain", "--out", "out.txt", "--overwrite"])["bytes"], 7);
    assert_eq!(fs::read_to_string(&out).unwrap(), "figures");

    let saved = session.ok(&["download", "#sly", "--out", "saved/"]);
    let path = std::path::PathBuf::from(saved["path"].as_str().unwrap());
    assert_eq!((path.parent().unwrap(), fs::read_to_string(&path).unwrap()), (&*desk.path("work/saved"), "sly".into()));
    for (target, out) in [("#new-tab", "a.bin"), ("#opener", "b.bin")] {
        session.ok(&["download", target, "--out", out]);
        assert_eq!(fs::read_to_string(desk.path("work").join(out)).unwrap(), "statement\n");
    }
    session.run(&["download", "#idle", "--timeout", "1s"]).fails("no_download", 4);

    let attachment = Page::new("application/zip", "zipped").header("Content-Disposition", "attachment; filename=a.zip");
    let download = session.navigate(&desk.server.page("archive", attachment))["download"].take();
    assert_eq!(download["name"], "a.zip");
    let path = std::path::Path::new(download["path"].as_str().unwrap());
    assert_eq!(fs::read_to_string(path).unwrap(), "zipped");
    assert_eq!(
        fs::read_dir(path.parent().unwrap())
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().path().extension().is_some_and(|it| it != "zip"))
            .count(),
        0,
        "copies were left behind"
    );
}
