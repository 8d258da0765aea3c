//! Telling the Agent Window from the person's.

use serde_json::json;

use super::person::Person;
use crate::support::{Browser, Setup};

/// A real browser misses the title too rarely for a test.
#[test]
fn the_agent_window_is_found_although_its_title_was_missed() {
    let person = Person::with(Browser::Chrome, Setup::default());
    person.keep_settings(json!({"show_titles": true}));
    let earlier = person.session();
    let persons_tabs = || earlier.ok(&["tab", "list", "--scope", "user"])["tabs"].as_array().unwrap().len();
    let before = persons_tabs();
    person.cdp().in_extension(
        "var tabs = (globalThis.browser ?? chrome).tabs, query = tabs.query;
         tabs.query = async (filter) => filter.title?.startsWith('Agent Window') ? [] : query(filter)",
    );
    let session = person.session();
    assert_eq!(session.ok(&["evaluate", "document.title"])["value"], format!("Agent Window {}", session.prefix()));
    session.navigate(&person.page("own"));
    assert_eq!(persons_tabs(), before);
}
