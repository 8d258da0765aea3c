//! What a snapshot knows of the handlers that a page set up before it was lent.

use serde_json::json;

use super::person::*;
use crate::support::{Browser, Page, until};

on_both_browsers!(a_borrowed_page_keeps_its_targets);

const PAGE: &str = "<div id=added>Added</div><div id=assigned>Assigned</div><x-lamp style=display:block>Lamp</x-lamp>
<script>
  added.addEventListener('click', () => {});
  assigned.onclick = () => {};
  customElements.define('x-lamp', class extends HTMLElement {
    internals = Object.assign(this.attachInternals(), {role: 'switch', ariaChecked: 'true'});
  });
  document.title = 'earlier';
</script>";

fn a_borrowed_page_keeps_its_targets(browser: Browser) {
    let person = Person::shared(browser);
    let tab = person.open("listening");
    person.hands.call("tabs.update", json!([tab, {"url": person.server.page("earlier", Page::html(PAGE))}]));
    until("the page to load", || person.title(&tab) == "earlier");
    let session = person.session();
    let id = person.lend(&session, &tab, &[]);
    let snapshot = || session.text(&["snapshot", "--tab-id", &id]);

    let lent = snapshot();
    assert!(lent.contains(r#"clickable "Assigned""#) && lent.contains(r#"switch "Lamp" checked"#), "{lent}");
    assert_eq!(lent.contains(r#"clickable "Added""#), browser == Browser::Chrome, "{lent}");
    session.ok(&["reload", "--tab-id", &id]);
    assert!(snapshot().contains(r#"clickable "Added""#));
}
