//! "Capture this page", in the popup.

use serde_json::json;

use super::{BLUE, GREEN, YELLOW, decode};
use crate::consent::person::*;
use crate::support::{Browser, Page, eventually, until};

on_both_browsers!(the_person_captures_their_own_page_and_no_session_sees_it);

const CAPTURED: &str = "The page is captured";

/// Its last block gets its colour only once it has been scrolled to. The title tells where the page is scrolled.
fn open_long_page(person: &Person, blocks: usize) {
    let block = |colour: u32| format!(r#"<div style="height: 700px; background: #{colour:06x}"></div>"#);
    let page = format!(
        r#"<body style="margin: 0">{}{}<div id="last" style="height: 700px"></div><script>
        new IntersectionObserver(([seen]) => seen.isIntersecting && (last.style.background = '#{YELLOW:06x}')).observe(last);
        onscroll = () => (document.title = `Long at ${{scrollY}}.`);
        onload = () => scrollTo(0, 300);
        </script>"#,
        block(GREEN),
        block(BLUE).repeat(blocks)
    );
    let url = person.server.page(&format!("long-{blocks}"), Page::html(&page));
    person.hands.call("tabs.create", json!([{"url": url, "windowId": person.window}]));
    person.screen.window("Long at 300.");
}

fn the_person_captures_their_own_page_and_no_session_sees_it(browser: Browser) {
    let person = Person::shared(browser);
    let (screen, session) = (&person.screen, person.session());
    open_long_page(&person, 3);
    let strip = person.strip();

    let window = use_popup(&person, CAPTURE, || screen.window(CAPTURED));
    until("the preview", || screen.count_pixels(&window, GREEN) > 20_000);
    screen.keep_picture(&window, &format!("capture-{}", browser.name()));
    screen.window("Long at 300.");
    assert_eq!(person.strip(), strip);
    assert_eq!(person.run(&["session", "list"]).ok()["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(session.ok(&["tab", "list"])["tabs"].as_array().unwrap().len(), 1);

    person.click(&window, YES);
    let (pixels, width) = eventually("the picture to be saved", || {
        let mut saved = std::fs::read_dir(person.path("Downloads")).ok()?.flatten().map(|entry| entry.path());
        let png = std::fs::read(saved.find(|path| path.extension().is_some_and(|it| it == "png"))?).ok()?;
        png.ends_with(b"IEND\xae\x42\x60\x82").then(|| decode(&png))
    });
    assert_eq!(pixels.len() / width, 3500);
    assert_eq!([10, 1000, 3400].map(|y| pixels[y * width + 50]), [GREEN, BLUE, YELLOW]);
    screen.activate(&window);
    person.answer(CAPTURED, NO);

    // Cancelled on its way down, the page goes back too. The tab can then be lent as any other.
    person.hands.call("tabs.remove", json!([person.tab_titled("Long at")["id"]]));
    open_long_page(&person, 27);
    let has_moved =
        || screen.windows().iter().any(|(_, title)| title.contains("Long at") && !title.contains("at 300."));
    use_popup(&person, CAPTURE, || {
        let window = screen.window("Capturing the page");
        until("the page to be scrolled", || {
            has_moved() || screen.windows().iter().any(|(_, it)| it.contains(CAPTURED))
        });
        screen.keep_picture(&window, &format!("capturing-{}", browser.name()));
        until("the window to close", || {
            person.click(&window, NO);
            !person.has_question()
        });
    });
    screen.window("Long at 300.");
    let lent = person.lend(&session, &person.tab_titled("Long at 300.")["id"], &[]);
    assert_eq!(title_read_by(&session, &lent), "Long at 300.");
}
