//! Hidden files and keys are uploaded only on the person's Allow.

use super::person::*;
use crate::support::Browser;

on_both_browsers!(a_private_file_needs_the_persons_allow);

const UPLOAD: &str = "upload a private file";

fn a_private_file_needs_the_persons_allow(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.session();
    session.navigate(&person.server.url("acting/flows/uploads.html"));
    let upload = |file: &str| session.spawn(&["upload", "#one", "--file", file]);
    person.write("work/notes.txt", "plain");
    person.write("work/account.json", "-----BEGIN PRIVATE KEY-----");
    std::os::unix::fs::symlink(person.write("work/.env", "TOKEN"), person.path("work/innocent.txt")).unwrap();

    let asking = upload("innocent.txt");
    person.answer(UPLOAD, YES);
    asking.finish().ok();
    assert_eq!(person.server.await_report("input .env=TOKEN"), ["input .env=TOKEN"]);

    let asking = upload("account.json");
    person.answer(UPLOAD, NO);
    assert_eq!(asking.finish().fails("consent_denied", 1)["effect_state"], "none");
    // After a Deny the session is not heard again, and ordinary files still need no question.
    upload(".env").finish().fails("consent_denied", 1);
    upload("notes.txt").finish().ok();
    assert_eq!(person.server.await_report("input notes.txt=plain"), ["input notes.txt=plain"]);
}
