//! The mark of where the agent acts: on the screen, and nowhere else.

use super::{MARK, decode};
use crate::support::{Browser, Desk, Page, until};

on_both_browsers!(the_person_sees_the_mark_and_neither_the_page_nor_the_agent_does);

const PAGE: &str = r#"<title>Marked</title><button id="go" style="margin: 80px; padding: 30px">Go</button>
<dialog id="box"><button id="inner" style="padding: 30px">Inner</button></dialog>
<script>
  let noticed = 0;
  addEventListener('load', () => {
    new MutationObserver(() => noticed++).observe(document, { subtree: true, childList: true, attributes: true });
    for (const type of ['animationstart', 'transitionrun', 'scroll']) addEventListener(type, () => noticed++, true);
  });
  const seen = () => [noticed, document.getAnimations().length, document.documentElement.scrollHeight, document.elementFromPoint(100, 100).id].join();
</script>"#;

fn the_person_sees_the_mark_and_neither_the_page_nor_the_agent_does(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    session.navigate(&desk.server.page("marked", Page::html(PAGE)));
    let (screen, window) = (&desk.screen, desk.screen.window("Marked"));
    screen.activate(&window);
    let seen_by_page = || session.ok(&["evaluate", "seen()"])["value"].take();
    let (before, snapshot) = (seen_by_page(), session.text(&["snapshot", "--interactive"]));
    // It is brief, and a busy machine may not look in time.
    let await_mark_on = |target| {
        until("the mark to show", || {
            session.ok(&["click", target]);
            (0..8).any(|_| {
                std::thread::sleep(std::time::Duration::from_millis(40));
                screen.count_pixels(&window, MARK) > 300
            })
        })
    };

    await_mark_on("#go");
    screen.keep_picture(&window, &format!("mark-{}", browser.name()));
    session.ok(&["click", "#go"]);
    assert_eq!(seen_by_page(), before);
    session.ok(&["click", "#go"]);
    assert_eq!(session.text(&["snapshot", "--interactive"]).lines().count(), snapshot.lines().count());
    let shot = session.ok(&["batch", "click #go", "screenshot"])["steps"][1]["path"].take();
    assert!(!decode(&std::fs::read(shot.as_str().unwrap()).unwrap()).0.contains(&MARK));

    session.ok(&["evaluate", "box.showModal()"]);
    await_mark_on("#inner");
    until("the mark to go", || screen.count_pixels(&window, MARK) == 0);
    assert_eq!(session.ok(&["evaluate", "document.adoptedStyleSheets.length"])["value"], 0);
}
