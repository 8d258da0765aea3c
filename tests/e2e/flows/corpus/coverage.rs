//! Which of the command line's verbs the cases exercise.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Serialize;

use super::case::{CORPUS, Case, read};

/// Every verb of the command line, as typed.
static VERBS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let named = |verb: &clap::Command| match verb.has_subcommands() {
        true => verb.get_subcommands().map(|inner| format!("{} {}", verb.get_name(), inner.get_name())).collect(),
        false => vec![verb.get_name().to_owned()],
    };
    tabvalet::cli::command(None).get_subcommands().flat_map(named).collect()
});

#[derive(Serialize)]
pub struct Coverage {
    /// How many cases use each verb.
    pub cases_by_verb: BTreeMap<&'static str, usize>,
}

impl Coverage {
    pub fn of(cases: &[Case]) -> Coverage {
        let prelude = read(&std::path::Path::new(CORPUS).join("prelude.sh"));
        let script_of = |case: &Case| match case.solution.lines().any(|line| line == "begin") {
            true => format!("{prelude}{}", case.solution),
            false => case.solution.clone(),
        };
        let used = Vec::from_iter(cases.iter().map(|case| verbs_in(&script_of(case))));
        let count = |verb: &'static String| (verb.as_str(), used.iter().filter(|verbs| verbs.contains(verb)).count());
        Coverage { cases_by_verb: VERBS.iter().map(count).collect() }
    }

    pub fn uncovered(&self) -> Vec<&'static str> {
        self.cases_by_verb.iter().filter(|(_, cases)| **cases == 0).map(|(verb, _)| *verb).collect()
    }
}

/// The verbs that a script calls.
pub fn verbs_in(script: &str) -> Vec<String> {
    let commands =
        script.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split("tabvalet ").skip(1));
    commands.filter_map(|command| verb_of(command.split([' ', ')']))).collect()
}

/// The verb of a call's arguments, which options may precede.
pub fn verb_of<'w>(words: impl Iterator<Item = &'w str>) -> Option<String> {
    let words = Vec::from_iter(words);
    let starts_at = |at: usize| VERBS.iter().find(|verb| words[at..].starts_with(&Vec::from_iter(verb.split(' '))));
    (0..words.len()).find_map(starts_at).cloned()
}
