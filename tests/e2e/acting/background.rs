//! Acting where the person is not looking, and leaving their focus alone.

use super::runner::run_cases;
use crate::support::{Browser, Desk, Page, Session, until};

on_both_browsers!(input_works_unseen_and_takes_no_focus, a_page_that_waits_for_the_focus_and_for_frames_goes_on);

fn act_in_every_way(desk: &Desk, session: &Session) {
    let chosen = [
        ("cases", &["editor-model", "other-origin-frame"][..]),
        ("acting/geometry", &["hover-menu", "buttons-and-keys"]),
        ("acting/fields", &["focus-order"]),
        ("acting/dragging", &["drag-into-frame"]),
        ("acting/dialogs", &["native-popups"]),
    ];
    for (folder, ids) in chosen {
        run_cases(desk, session, folder, ids);
        desk.assert_person_has_focus();
    }
}

fn input_works_unseen_and_takes_no_focus(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let agent_window = desk.screen.window(session.prefix());
    // The person's window is as large as the agent's, and lies over it.
    desk.screen.xdotool(&["windowmove", &agent_window, "0", "0", "windowmove", &desk.person_window, "0", "0"]);
    desk.screen.activate(&desk.person_window);
    act_in_every_way(&desk, &session);

    desk.screen.xdotool(&["windowminimize", "--sync", &agent_window]);
    until("the person's window to be active", || desk.screen.active_window().as_ref() == Some(&desk.person_window));
    act_in_every_way(&desk, &session);

    // The first tab is driven by its id, while the new one is shown.
    session.navigate(&desk.server.url("acting/flows/witness.html"));
    session.ok(&["tab", "create"]);
    session.ok(&["fill", "#field", "--value", "5", "--tab-id", &session.first_tab]);
    session.ok(&["click", "#button", "--tab-id", &session.first_tab]);
    assert_eq!(desk.server.await_report("clicked"), ["filled", "clicked"]);
    desk.assert_person_has_focus();
}

fn a_page_that_waits_for_the_focus_and_for_frames_goes_on(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    let waiting = "<script>let frames = 0; (function wait() {
        if (document.hasFocus() && ++frames === 120) report('started'); else requestAnimationFrame(wait); })();</script>";
    session.ok(&["tab", "create"]);
    session.ok(&["navigate", &desk.server.page("waiting", Page::html(waiting)), "--tab-id", &session.first_tab]);
    desk.server.await_report("started");
    desk.assert_person_has_focus();
}
