//! Sortable lists, reordered by a `drag` with no flags.

use crate::support::Browser;

on_both_browsers!(one_drag_moves_an_item);

fn one_drag_moves_an_item(browser: Browser) {
    super::intents::run(browser, "sorting");
}
