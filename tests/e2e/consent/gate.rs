//! Every verb in the table is refused on a tab that is not the session's.

use tabvalet::verbs::{Reach, table};

use super::person::*;
use crate::support::Browser;

on_both_browsers!(every_verb_is_refused_on_a_foreign_tab);

fn every_verb_is_refused_on_a_foreign_tab(browser: Browser) {
    let person = Person::shared(browser);
    let tab = person.open("theirs");
    let (session, other) = (person.session(), person.session());
    other.navigate(&person.page("others"));
    let (strip, titles) = (person.strip(), [person.title(&tab), title_read_by(&other, &other.first_tab)]);
    person.server.take_reports();

    for foreign in [person.id_of(&session, &tab), other.first_tab.clone()] {
        for row in table() {
            let example = shlex::split(row.example).unwrap();
            let mut words: Vec<&str> = example.iter().map(String::as_str).collect();
            match row.name {
                // Asking is the one thing that may be done about a foreign tab.
                "tab borrow" => continue,
                "tab select" | "tab close" | "tab return" => words[2] = &foreign,
                _ => {}
            }
            let reply = session.run(&[&words[..], &["--tab-id", &foreign]].concat());
            let code = if row.reach == Reach::Daemon { "invalid_argument" } else { "tab_not_owned" };
            assert_eq!(reply.json["code"], code, "{words:?}: {}{}", reply.stdout, reply.stderr);
            assert!(reply.json.get("effect_state").is_none_or(|effect| effect == "none"), "{words:?}");
        }
    }
    assert_eq!(person.server.take_reports(), [""; 0]);
    assert_eq!((person.strip(), [person.title(&tab), title_read_by(&other, &other.first_tab)]), (strip, titles));
}
