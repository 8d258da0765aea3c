//! The session's clipboard, and the person's.

use std::process::Stdio;

use serde_json::json;

use crate::consent::person::Person;
use crate::support::{Browser, Desk, Page, Session, until};

on_both_browsers!(
    the_agent_copies_and_pastes_beside_the_persons_clipboard,
    a_lent_tab_copies_for_the_agent_until_it_is_back,
    a_copy_is_there_as_soon_as_its_click_replies
);

pub const THEIRS: &str = "the person's own";

pub fn system_clipboard(desk: &Desk) -> String {
    let shown = desk.program("xclip").args(["-selection", "clipboard", "-o"]).output();
    String::from_utf8(shown.expect("xclip (scripts/test installs it)").stdout).unwrap()
}

pub fn fill_system_clipboard(desk: &Desk) {
    for selection in ["primary", "clipboard"] {
        let mut xclip = desk.program("xclip");
        xclip.args(["-selection", selection]).arg(desk.write(selection, THEIRS));
        desk.keep_running(xclip.stdout(Stdio::null()).stderr(Stdio::null()));
    }
    until("the person's copy", || system_clipboard(desk) == THEIRS);
}

pub fn sessions_clipboard(session: &Session) -> String {
    session.ok(&["clipboard", "read"])["text"].as_str().unwrap().to_owned()
}

fn the_agent_copies_and_pastes_beside_the_persons_clipboard(browser: Browser) {
    let desk = Desk::shared(browser);
    fill_system_clipboard(&desk);
    let session = desk.session();
    session.navigate(&desk.server.url("acting/flows/clipboard.html"));
    session.ok(&["click", "#paste"]);
    desk.server.await_report("read ");

    session.navigate(&desk.server.url("acting/flows/copy-button.html"));
    session.ok(&["click", "#t"]);
    assert_eq!(desk.server.await_report("copied"), ["copied"]);
    assert_eq!(sessions_clipboard(&session), "https://share.example/42");
    assert_eq!(system_clipboard(&desk), THEIRS);

    // A page that the agent has only opened can neither read what was copied nor replace it.
    let unprompted = r#"<script>onload = () => Promise.allSettled([navigator.clipboard.readText(), navigator.clipboard.writeText('x')])
        .then((calls) => report(calls.map(({status}) => status)))</script>"#;
    session.navigate(&desk.server.page("unprompted", Page::html(unprompted)));
    desk.server.await_report("rejected,rejected");

    session.navigate(&desk.server.url("acting/flows/clipboard.html"));
    for (button, text) in [
        ("#text", "a text"),
        ("#item", "an item"),
        ("#late", "after a fetch"),
        ("#command", "by command"),
        ("#event", "by event"),
        ("text=In a frame", "from a frame"),
        ("#password", "••••"),
    ] {
        session.ok(&["click", button]);
        assert_eq!(desk.server.await_report("copied"), ["copied"], "{button}");
        until(text, || sessions_clipboard(&session) == text);
    }
    session.ok(&["evaluate", "navigator.clipboard.writeText('by script')"]);
    assert!(session.text(&["clipboard", "read"]).contains(">\nby script\n</untrusted-page"));
    assert_eq!(sessions_clipboard(&desk.session()), "");

    session.ok(&["press", "Mod+a", "--ref", "#from"]);
    session.ok(&["press", "Mod+x"]);
    assert_eq!(session.ok(&["evaluate", "from.value"])["value"], "");
    session.ok(&["press", "Mod+v", "--ref", "#to"]);
    desk.server.await_report("holds two words");
    session.ok(&["clipboard", "write", "Dear Ada"]);
    session.ok(&["press", "Shift+Insert", "--ref", "#editor"]);
    desk.server.await_report("editor got Dear Ada");
    session.ok(&["click", "#paste"]);
    desk.server.await_report("read Dear Ada");
    session.ok(&["press", "Mod+a", "--ref", "#to"]);
    assert_eq!(session.ok(&["press", "Mod+c"])["copied"], true);
    assert_eq!(sessions_clipboard(&session), "two words");
    assert_eq!(system_clipboard(&desk), THEIRS);

    // On X11 the middle button pastes whatever the person last selected.
    fill_system_clipboard(&desk);
    session.ok(&["click", "#from", "--button", "middle"]);
    assert_ne!(session.ok(&["evaluate", "from.value"])["value"], THEIRS);

    // In the same tab, what the person copies and pastes is on their own clipboard.
    session.ok(&["fill", "#to", "--value", "their words"]);
    let window = desk.screen.window("Clipboard");
    desk.screen.activate(&window);
    let (width, height) = desk.screen.size_of(&window).unwrap();
    desk.screen.click_at(&window, width / 2, height * 4 / 5);
    until("the person's copy by keys", || {
        ["ctrl+a", "ctrl+c"].iter().for_each(|keys| desk.screen.press(keys));
        system_clipboard(&desk) == "their words"
    });
    desk.screen.press("F2");
    until("the page's copy for the person", || system_clipboard(&desk) == "by their key");
    desk.screen.press("ctrl+v");
    desk.server.await_report("holds by their key");
    assert_eq!(sessions_clipboard(&session), "two words");
    desk.screen.press("ctrl+w");
}

fn a_lent_tab_copies_for_the_agent_until_it_is_back(browser: Browser) {
    let person = Person::shared(browser);
    fill_system_clipboard(&person);
    let (session, tab) = (person.session(), person.open("lent"));
    let id = person.lend(&session, &tab, &[]);
    let copy = "() => navigator.clipboard.writeText('from the page').then(() => report('copied'))";
    session.ok(&["evaluate", &format!("void (save.onclick = field.onclick = {copy})")]);
    session.ok(&["click", "#save"]);
    person.server.await_report("copied");
    until("the copy to arrive", || sessions_clipboard(&session) == "from the page");
    assert_eq!(system_clipboard(&person), THEIRS);

    session.ok(&["tab", "return", &id]);
    person.hands.call("tabs.update", json!([tab, {"active": true}]));
    until("the page's copy for the person", || {
        person.click_into_field("lent");
        system_clipboard(&person) == "from the page"
    });
}

fn a_copy_is_there_as_soon_as_its_click_replies(browser: Browser) {
    let desk = Desk::shared(browser);
    // The messages hold up Chrome's events, which a reply can overtake.
    let copy = "for (let n = 0; n < 200; n++) console.log(n); navigator.clipboard.writeText('copy ' + ++copies)";
    let page = format!(r#"<script>copies = 0</script><button onclick="{copy}">Copy</button>"#);
    let session = desk.session();
    session.navigate(&desk.server.page("noisy", Page::html(&page)));
    for copies in 1..=5 {
        assert_eq!(session.ok(&["click", "button"])["copied"], true);
        assert_eq!(sessions_clipboard(&session), format!("copy {copies}"));
    }
}
