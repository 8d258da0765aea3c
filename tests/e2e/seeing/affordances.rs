//! Targets that no role or tag reveals: listeners, icons, custom elements, and actions that show under the pointer.

use crate::acting::runner::run_folder;
use crate::support::{Browser, Desk};

on_both_browsers!(each_target_has_a_ref_of_its_own);

fn each_target_has_a_ref_of_its_own(browser: Browser) {
    let desk = Desk::shared(browser);
    run_folder(&desk, &desk.session(), "seeing/affordances");
}
