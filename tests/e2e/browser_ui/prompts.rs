//! Permissions, passkeys, other applications, CAPTCHAs and popups.

use super::{assert_usable, notices, open};
use crate::consent::person::{HELP, Person, YES};
use crate::support::{Browser, Desk, Page, until};

on_both_browsers!(
    a_permission_or_a_passkey_is_told_and_can_only_be_declined,
    help_brings_up_the_browsers_own_prompt,
    a_link_to_another_application_opens_nothing,
    a_captcha_is_named_and_takes_no_input,
    a_popup_leaves_the_person_their_focus,
);

const ASKING: &str = r#"<script>const told = (promise) => promise.then((got) => report(`got ${got}`), (error) => report(error.name))</script>
<button id=location onclick="navigator.geolocation.getCurrentPosition(() => report('located'), (error) => report(`error ${error.code}`))">Where</button>
<button id=notifications onclick="told(Notification.requestPermission())">Notify</button>
<button id=camera onclick="told(navigator.mediaDevices.getUserMedia({ video: true, audio: true }))">Call</button>
<button id=passkey onclick="told(navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } }))">Passkey</button>"#;

fn a_permission_or_a_passkey_is_told_and_can_only_be_declined(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    open(&desk, &session, ASKING);
    for (button, notice, declined) in [
        ("#location", "permission location", "error 1"),
        ("#notifications", "permission notifications", "got denied"),
        ("#camera", "permission camera and microphone", "NotAllowedError"),
        ("#passkey", "passkey", "NotAllowedError"),
    ] {
        assert_eq!(notices(&session.ok(&["click", button])), [notice]);
        assert_eq!(session.run(&["dialog", "accept"]).fails("person_required", 1)["effect_state"], "none");
        assert_usable(&desk, &session);
        session.ok(&["dialog", "dismiss"]);
        assert_eq!(desk.server.await_report(declined), [declined]);
    }
    session.run(&["dialog", "dismiss"]).fails("no_dialog", 1);
    assert_eq!(
        session.ok(&["evaluate", "Notification.permission"])["value"],
        "default",
        "the profile remembers nothing"
    );

    session.ok(&["emulate", "--geolocation", "48.86,2.35"]);
    assert_eq!(notices(&session.ok(&["click", "#location"])), [""; 0]);
    desk.server.await_report("located");
}

fn help_brings_up_the_browsers_own_prompt(browser: Browser) {
    let person = Person::shared(browser);
    let session = person.session();
    open(&person, &session, &format!("<title>Asking</title>{ASKING}"));
    let window = person.screen.window("Asking");
    // No test machine has a camera, which only the browser can know; and no passkey is for an IP address.
    for (button, browsers_answer) in [("#camera", "NotFoundError"), ("#passkey", "SecurityError")] {
        assert_eq!(notices(&session.ok(&["click", button])).len(), 1);
        let asking = session.spawn(&["request-help", "--prompt", "Please answer"]);
        person.screen.window(HELP);
        // Firefox asks for a passkey only once the page itself has the focus.
        until("the browser to answer", || {
            person.screen.click_at(&window, 100, 400);
            person.server.take_reports().contains(&browsers_answer.to_owned())
        });
        person.answer(HELP, YES);
        asking.finish().ok();
        session.ok(&["cooperate", "wait"]);
        session.ok(&["snapshot"]);
    }
}

fn a_link_to_another_application_opens_nothing(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    desk.server.page("join", Page::redirect("zoommtg://redirected/"));
    let page = r#"<a id=mail href="mailto:ada@example.com?subject=Hi">Mail</a> <a id=tab href="tel:123" target=_blank>Call</a>
        <button id=open onclick="window.open('zoommtg://opened/')">Open</button>
        <button id=frame onclick="document.body.appendChild(document.createElement('iframe')).src = 'zoommtg://framed/'">Frame</button>
        <button id=assign onclick="location.href = 'zoommtg://assigned/'">Assign</button> <a id=redirect href=/join>Join</a>"#;
    open(&desk, &session, page);
    let windows = desk.screen.surfaces();
    // Firefox gives a script no way to stop these two, and says so.
    let unstoppable = if browser == Browser::Chrome { "application_link" } else { "application_prompt" };
    for (target, kind, address) in [
        ("#mail", "application_link", "mailto:ada@example.com?subject=Hi"),
        ("#tab", "application_link", "tel:123"),
        ("#open", "application_link", "zoommtg://opened/"),
        ("#frame", "application_link", "zoommtg://framed/"),
        ("#assign", unstoppable, "zoommtg://assigned/"),
        ("#redirect", unstoppable, "zoommtg://redirected/"),
    ] {
        let reply = session.ok(&["click", target]);
        let told = [notices(&reply), notices(&session.ok(&["snapshot"]))].concat();
        assert_eq!(
            (told, reply.get("loading"), reply.get("opened_tabs")),
            (vec![format!("{kind} {address}")], None, None),
            "{target}"
        );
        assert_usable(&desk, &session);
    }
    assert_eq!(desk.screen.surfaces(), windows);
}

fn a_captcha_is_named_and_takes_no_input(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    desk.server.page(
        "recaptcha/api2/anchor",
        Page::html("<button id=human onclick=\"report('ticked')\">Not a robot</button>"),
    );
    for (body, is_told) in [
        (
            "<iframe src='/recaptcha/api2/anchor?size=invisible'></iframe><p>An article on captchas <input name=search>",
            false,
        ),
        ("<iframe src='/recaptcha/api2/anchor' style='visibility: hidden'></iframe>", false),
        (
            "<iframe src='/recaptcha/api2/anchor'></iframe><textarea name=g-recaptcha-response hidden>passed</textarea>",
            false,
        ),
        ("<img alt=Letters><input name=captcha_answer>", true),
        ("<iframe src='/recaptcha/api2/anchor?size=normal'></iframe>", true),
    ] {
        open(&desk, &session, body);
        assert_eq!(notices(&session.ok(&["snapshot"])) == ["captcha"], is_told, "{body}");
    }
    assert_eq!(session.run(&["click", "text=Not a robot"]).fails("person_required", 1)["effect_state"], "none");
    assert_usable(&desk, &session);
    assert_eq!(desk.server.take_reports(), [""; 0]);
}

fn a_popup_leaves_the_person_their_focus(browser: Browser) {
    let desk = Desk::shared(browser);
    let session = desk.session();
    desk.server.page("popup", Page::html("<title>Popup</title><script>report('opened')</script>"));
    let page = "<a id=tab href=/popup target=_blank>Tab</a> <button id=window onclick=\"window.open('/popup', '', 'width=300,height=200')\">Window</button>";
    open(&desk, &session, page);
    for target in ["#tab", "#window"] {
        let opened = session.ok(&["click", target])["opened_tabs"][0]["tab_id"].to_string();
        desk.server.await_report("opened");
        session.ok(&["snapshot", "--tab-id", &opened]);
        until("the person to have the focus", || desk.screen.active_window().as_ref() == Some(&desk.person_window));
        assert_usable(&desk, &session);
    }
}
