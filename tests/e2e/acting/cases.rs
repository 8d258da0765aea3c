//! The pages on which browser tools go wrong, by kind.

use super::runner::run_folder;
use crate::support::{Browser, Desk};

on_both_browsers!(basics, geometry, timing, frames, fields, editors, widgets, dragging, dialogs);
on_both_browsers!(changed_refs, lost_values, meanwhile, true_readings, true_input, unseen_text);

fn run(browser: Browser, folder: &str) {
    let desk = Desk::shared(browser);
    run_folder(&desk, &desk.session(), folder);
}

fn basics(browser: Browser) {
    run(browser, "cases");
}

fn geometry(browser: Browser) {
    run(browser, "acting/geometry");
}

fn timing(browser: Browser) {
    run(browser, "acting/timing");
}

fn frames(browser: Browser) {
    run(browser, "acting/frames");
}

fn fields(browser: Browser) {
    run(browser, "acting/fields");
}

fn editors(browser: Browser) {
    run(browser, "acting/editors");
}

fn widgets(browser: Browser) {
    run(browser, "acting/widgets");
}

fn dragging(browser: Browser) {
    run(browser, "acting/dragging");
}

fn dialogs(browser: Browser) {
    run(browser, "acting/dialogs");
}

fn changed_refs(browser: Browser) {
    run(browser, "outcomes/refs");
}

fn lost_values(browser: Browser) {
    run(browser, "outcomes/values");
}

fn meanwhile(browser: Browser) {
    run(browser, "outcomes/meanwhile");
}

fn true_readings(browser: Browser) {
    run(browser, "outcomes/reading");
}

fn true_input(browser: Browser) {
    run(browser, "outcomes/input");
}

fn unseen_text(browser: Browser) {
    run(browser, "outcomes/unseen");
}
