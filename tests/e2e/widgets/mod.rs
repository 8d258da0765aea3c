//! Real widget libraries: each intent is one command, and the library's own model says what came of it.

mod intents;
mod pages;
mod seeing;
mod sorting;

pub use pages::open;

use crate::support::Browser;

on_both_browsers!(editors, lists, values);

fn editors(browser: Browser) {
    intents::run(browser, "editors");
}

fn lists(browser: Browser) {
    intents::run(browser, "lists");
}

fn values(browser: Browser) {
    intents::run(browser, "values");
}
