//! `pick`, with the person's real clicks.

use super::{BLUE, GREEN, YELLOW, decode, find_on};
use crate::consent::person::*;
use crate::support::{Browser, Page, until};

on_both_browsers!(the_agent_gets_what_the_person_points_at_and_the_page_gets_no_click);

const QUESTION: &str = "Show an agent what you mean";
const PICKED: u32 = 0xf76707;

fn open_charts(person: &Person) -> String {
    let square = |colour: u32| {
        format!("display: block; width: 160px; height: 70px; margin: 14px; border: 0; background: #{colour:06x}")
    };
    let listen = "<script>for (const type of ['pointerdown', 'mousedown', 'mouseup', 'click']) addEventListener(type, () => report(type), true)</script>";
    person.server.page(
        "chart-frame",
        Page::html(&format!(r#"<button aria-label="Costs" style="{}"></button>{listen}"#, square(YELLOW))),
    );
    let (green, blue, frame) = (square(GREEN), square(BLUE), person.server.other_origin_url("chart-frame"));
    let page = format!(
        r#"<title>Charts</title><svg role="img" aria-label="Sales" style="{green}"><rect width="160" height="70" fill="transparent"/></svg>
        <a href="/whoami" aria-label="Profit" style="{blue}"></a><iframe src="{frame}" style="border: 0"></iframe>{listen}"#
    );
    person.server.page("charts", Page::html(&page))
}

fn the_agent_gets_what_the_person_points_at_and_the_page_gets_no_click(browser: Browser) {
    let person = Person::shared(browser);
    let (screen, session) = (&person.screen, person.session());
    session.navigate(&open_charts(&person));
    let steps =
        ["pick --prompt 'Which charts?' --out picked.png --overwrite", "keep second picked.1.ref", "click ${second}"];
    let picking = session.spawn(&[&["batch"], &steps[..]].concat());
    let (question, window) = (screen.window(QUESTION), screen.window("Charts"));
    screen.keep_picture(&question, &format!("pick-question-{}", browser.name()));
    screen.activate(&window);

    // The link is picked, and then taken away again.
    for colour in [GREEN, BLUE, YELLOW, BLUE] {
        let (x, y) = find_on(screen, &window, colour);
        screen.click_at(&window, x + 40, y + 15);
    }
    until("the picks to be outlined", || screen.count_pixels(&window, PICKED) > 2000);
    screen.keep_picture(&window, &format!("pick-{}", browser.name()));
    assert_eq!(person.server.take_reports(), [""; 0]);
    person.await_buttons(&question);
    person.click(&question, NOTE);
    screen.xdotool(&["type", "These two"]);
    person.answer(QUESTION, YES);

    let picked = picking.finish().ok()["steps"][0].take();
    let lines = Vec::from_iter(picked["text"].as_str().unwrap().lines());
    assert!(
        lines.len() >= 4 && lines[1].contains("\"Sales\"") && !picked["text"].to_string().contains("Profit"),
        "{picked}"
    );
    assert!(
        lines[1].starts_with(picked["ref"].as_str().unwrap()) && lines[lines.len() - 2].contains("button \"Costs\""),
        "{picked}"
    );
    assert_eq!(picked["note"], "These two");
    let (pixels, width) = decode(&std::fs::read(person.path("work/picked.png")).unwrap());
    assert_eq!(
        (width, [GREEN, YELLOW, BLUE, PICKED].map(|colour| pixels.contains(&colour))),
        (160, [true, true, false, false])
    );
    // These are of the flow's own click, on what it kept.
    assert_eq!(person.server.await_report("click"), ["pointerdown", "mousedown", "mouseup", "click"]);

    let picking = session.spawn(&["pick", "--prompt", "And now?"]);
    person.answer(QUESTION, YES);
    picking.finish().fails("help_cancelled", 1);
}
