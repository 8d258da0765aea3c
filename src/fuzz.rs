//! Feeds a parser with mangled copies of good input. docs/performance.md tells how to run it for minutes.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

const CASES_PER_RUN: u32 = 1000;

/// What parsers tend to trip over.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "", " ", "\t", "\n", "\r", "\0", "\u{1b}[2J", "\u{a0}", "\u{feff}", "\u{202e}", "\u{2028}", "\u{e006}", "İ", "ß", "\u{212a}",
    "😀", "“", "。", "\"", "'", "\\", "\\ud800", "$", "${", "#", "%", "%2e", "*", ".", "..", "/", ":", "@", "=", "+", "-", "--",
    ",", "[", "]", "{", "}", "[]", "{}", "null", "true", "0", "-1", "0x7f", "1e999", "NaN", "65536", "4294967296",
    "18446744073709551615", "18446744073709551616", "9999999999999y", "xn--",
];

#[derive(Debug, Clone)]
enum Edit {
    Insert(String),
    Replace(String),
    Remove(usize),
    Repeat(usize),
    Truncate,
}

/// Runs of letters and digits, and each other character by itself.
fn tokens(text: &str) -> Vec<String> {
    let characters = Vec::from_iter(text.chars());
    characters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric()).map(String::from_iter).collect()
}

fn mangled(seeds: Vec<String>) -> impl Strategy<Value = String> {
    let known = select(Vec::from_iter(seeds.iter().flat_map(|seed| tokens(seed))));
    let token =
        prop_oneof![4 => known, 4 => select(AWKWARD).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    let edit = prop_oneof![
        4 => token.clone().prop_map(Edit::Insert),
        8 => token.prop_map(Edit::Replace),
        3 => (1..6usize).prop_map(Edit::Remove),
        2 => (2..300usize).prop_map(Edit::Repeat),
        1 => Just(Edit::Truncate),
    ];
    (select(seeds), prop::collection::vec((any::<Index>(), edit), 1..4)).prop_map(|(seed, edits)| {
        let mut tokens = tokens(&seed);
        for (at, edit) in edits {
            tokens.push(String::new());
            let at = at.index(tokens.len());
            match edit {
                Edit::Insert(token) => tokens.insert(at, token),
                Edit::Replace(token) => tokens[at] = token,
                Edit::Remove(count) => drop(tokens.drain(at..tokens.len().min(at + count))),
                Edit::Repeat(times) => tokens[at] = tokens[at].repeat(times),
                Edit::Truncate => tokens.truncate(at),
            }
        }
        tokens.concat()
    })
}

/// `is_accepted` parses the text, and panics if the result is wrong. It must accept every seed.
pub fn fuzz(seeds: impl IntoIterator<Item = impl ToString>, is_accepted: impl Fn(&str) -> bool) {
    let seeds = Vec::from_iter(seeds.into_iter().map(|seed| seed.to_string()));
    seeds.iter().for_each(|seed| assert!(is_accepted(seed), "{seed}"));
    let seconds = std::env::var("TABVALET_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (inputs, began, accepted) = (mangled(seeds), Instant::now(), std::cell::Cell::new(0));
    for run in 1.. {
        let rng_seed = RngSeed::Fixed(run);
        let config = Config { cases: CASES_PER_RUN, rng_seed, failure_persistence: None, ..Config::default() };
        let count = |text: String| {
            accepted.set(accepted.get() + u64::from(is_accepted(&text)));
            Ok(())
        };
        TestRunner::new(config).run(&inputs, count).unwrap();
        if began.elapsed() >= Duration::from_secs(seconds) {
            return println!("{} inputs, of which {} were accepted", run * u64::from(CASES_PER_RUN), accepted.get());
        }
    }
}
