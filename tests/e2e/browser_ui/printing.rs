//! A page that calls `print()`.

use super::{assert_usable, notices, open};
use crate::support::{Browser, Desk, Page, eventually};

on_both_browsers!(what_a_page_asks_to_print_is_saved_and_no_dialog_opens);

const PAGE: &str = r#"<style>@media print { .screen { display: none } }</style>
<h1>Order 17</h1><p class=screen>Only on screen</p><p id=ticket>Ticket 42 <input value="Ada"> <input autocomplete=cc-number value=4111111111111111></p>
<button id=page class=screen onclick="print(); report('went on')">Page</button>
<button id=part class=screen onclick="{ const all = [...document.body.children]; document.body.replaceChildren(ticket); print(); document.body.replaceChildren(...all) }">Part</button>
<button id=frame class=screen onclick="{ const frame = document.body.appendChild(document.createElement('iframe'));
  frame.contentDocument.body.textContent = 'Framed label'; frame.contentWindow.print(); frame.remove() }">Frame</button>
<button id=written class=screen onclick="{ const popup = window.open(); popup.document.write('<p>Written receipt'); popup.document.close(); popup.print(); popup.close() }">Written</button>
<button id=loaded class=screen onclick="window.open('/receipt')">Loaded</button>"#;

fn what_a_page_asks_to_print_is_saved_and_no_dialog_opens(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    desk.server.page("receipt", Page::html("<body onload='print(); window.close()'>Loaded receipt"));
    open(&desk, &session, PAGE);
    let printed_after = |button: &str| {
        let mut reply = session.ok(&["click", button]);
        eventually(&format!("{button} to ask to print"), || {
            let is_told = notices(&reply) == ["print"];
            reply = session.ok(&["find", "Order"]);
            is_told.then_some(())
        });
        let path = session.ok(&["pdf"])["path"].take();
        let text = desk.program("pdftotext").args([path.as_str().unwrap(), "-"]).output().unwrap().stdout;
        Vec::from_iter(String::from_utf8(text).unwrap().split_whitespace()).join(" ")
    };
    let whole = printed_after("#page");
    desk.server.await_report("went on");
    assert!(whole.starts_with("Order 17 Ticket 42") && !whole.contains("screen") && !whole.contains("4111"), "{whole}");
    let part = printed_after("#part");
    assert!(part.starts_with("Ticket 42 Ada") && !part.contains("Order") && !part.contains("4111"), "{part}");
    for (button, text) in [("#frame", "Framed label"), ("#written", "Written receipt"), ("#loaded", "Loaded receipt")] {
        assert_eq!(printed_after(button), text);
    }
    assert_eq!(session.ok(&["tab", "list"])["tabs"].as_array().unwrap().len(), 1);
    assert_usable(&desk, &session);
    assert_eq!(session.ok(&["pdf"])["source"], "page", "after another action, the page itself is meant");
}
