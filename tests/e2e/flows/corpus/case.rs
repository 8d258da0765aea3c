//! A case, as its folder describes it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::forms;
use super::person::Move;

pub const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/corpus");
const VERSION: u32 = 1;

#[derive(Default)]
pub struct Case {
    pub name: String,
    pub goal: String,
    pub oracle: Oracle,
    pub solution: String,
    pub person: Vec<Move>,
    pub person_tab: Option<String>,
    /// By file name; a case with a folder has its pages there.
    pub generated_pages: Vec<(&'static str, String)>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Oracle {
    /// All that the pages must report, in order.
    pub reports: Vec<String>,
    pub answer: Option<String>,
    /// Files of the working folder, each with a text that it must hold.
    pub files: BTreeMap<String, String>,
    /// The verbs that the goal asks for.
    pub uses: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    version: u32,
    goal: String,
    oracle: Oracle,
    #[serde(default)]
    person: Vec<Move>,
    person_tab: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Generator {
    version: u32,
    seeds: Vec<u64>,
}

/// Every folder's cases, by name. `seeds`, if there are any, replace the generator's own.
pub fn find_cases(seeds: &[u64]) -> Vec<Case> {
    let mut folders = Vec::from_iter(std::fs::read_dir(CORPUS).unwrap().map(|entry| entry.unwrap().path()));
    folders.sort();
    folders.iter().filter(|path| path.is_dir()).flat_map(|folder| cases_in(folder, seeds)).collect()
}

fn cases_in(folder: &Path, seeds: &[u64]) -> Vec<Case> {
    let name = folder.file_name().unwrap().to_string_lossy().into_owned();
    if folder.join("generator.json").exists() {
        let generator: Generator = parse(&folder.join("generator.json"));
        assert_eq!(generator.version, VERSION, "the version of {name}");
        let seeds = if seeds.is_empty() { &generator.seeds } else { seeds };
        return seeds.iter().map(|&seed| forms::generate(format!("{name}-{seed}"), seed)).collect();
    }
    let Description { version, goal, oracle, person, person_tab } = parse(&folder.join("case.json"));
    assert_eq!(version, VERSION, "the version of {name}");
    let can_fail = !oracle.reports.is_empty() || oracle.answer.is_some() || !oracle.files.is_empty();
    assert!(can_fail, "the oracle of {name} would pass an agent that only opens the page");
    let solution = read(&folder.join("solution.sh"));
    vec![Case { name, goal, oracle, solution, person, person_tab, generated_pages: Vec::new() }]
}

pub fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn parse<T: DeserializeOwned>(path: &Path) -> T {
    serde_json::from_str(&read(path)).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

impl Case {
    /// Where the server has one of its files.
    pub fn path_of(&self, file: &str) -> String {
        format!("corpus/{}/{file}", self.name)
    }

    /// Its host and its path. A case that ends in Deny names a site of its own, since that binds the cases that follow.
    pub fn person_tab(&self) -> Option<(String, String)> {
        let (host, file) = self.person_tab.as_deref().map(|tab| tab.split_once('/').unwrap_or(("127.0.0.1", tab)))?;
        Some((host.to_owned(), self.path_of(file)))
    }

    /// What the agent finds in its working folder.
    pub fn given_files(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(Path::new(CORPUS).join(&self.name).join("given"));
        entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }
}
