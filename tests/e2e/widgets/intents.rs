//! Runs a file of `fixtures/widgets/intents`, whose format CONTRIBUTING.md describes.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::open;
use crate::acting::clipboard::{THEIRS, fill_system_clipboard, sessions_clipboard, system_clipboard};
use crate::acting::runner::{Run, Step, holds};
use crate::support::{Browser, Desk, Session};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/widgets/intents");

/// Intents that are carried out in order, on each of the pages.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    pages: Vec<String>,
    intents: Vec<Intent>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Intent {
    why: String,
    step: Step,
    /// A part of the library's model once the focus has left. Without it, the focus stays for the next intent.
    model: Option<Value>,
    /// Texts that the reply must hold.
    #[serde(default)]
    told: Vec<String>,
}

fn groups_in(file: &Path) -> Vec<Group> {
    let many_lines = Vec::from_iter((0..400).map(|index| format!("line {index} of the new text"))).join("\\n");
    let text = std::fs::read_to_string(file).unwrap();
    let text = text.replace("{many lines}", &many_lines).replace("{long line}", &("word ".repeat(2000) + "end"));
    serde_json::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
}

/// Whether the pick names the page, with its query or without.
fn names(pick: &str, page: &str) -> bool {
    page == pick || page.split('?').next() == Some(pick)
}

/// The pages that `TABVALET_LIBRARIES` names, if it is set.
fn picks() -> Option<Vec<String>> {
    let picks = Vec::from_iter(std::env::var("TABVALET_LIBRARIES").ok()?.split(',').map(str::to_owned));
    let groups = std::fs::read_dir(FOLDER).unwrap().flat_map(|file| groups_in(&file.unwrap().path()));
    let pages = Vec::from_iter(groups.flat_map(|group| group.pages));
    for pick in &picks {
        assert!(pages.iter().any(|page| names(pick, page)), "TABVALET_LIBRARIES: no intents are for {pick:?}");
    }
    Some(picks)
}

/// Fails with the first thing that went wrong on each page.
pub fn run(browser: Browser, file: &str) {
    let (groups, picks) = (groups_in(&Path::new(FOLDER).join(format!("{file}.json"))), picks());
    let is_picked = |page: &&String| picks.as_ref().is_none_or(|picks| picks.iter().any(|pick| names(pick, page)));
    let desk = Desk::shared(browser);
    fill_system_clipboard(&desk);
    let session = desk.session();
    let mut faults = Vec::new();
    for Group { pages, intents } in &groups {
        for page in pages.iter().filter(is_picked) {
            open(&desk, &session, page);
            let fault =
                |intent: &Intent| Some(format!("{}: {}", intent.why, carry_out(&desk, &session, intent).err()?));
            faults.extend(intents.iter().find_map(fault).map(|fault| format!("{page}: {fault:.3000}")));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    assert_eq!([system_clipboard(&desk), sessions_clipboard(&session)], [THEIRS, ""], "a clipboard has changed");
}

fn carry_out(desk: &Desk, session: &Session, intent: &Intent) -> Result<(), String> {
    let mut run = Run::new(session);
    run.step(&intent.step)?;
    if let Some(text) = intent.told.iter().find(|text| !run.transcript.contains(*text)) {
        return Err(format!("{text:?} is not in\n{}", run.transcript));
    }
    let Some(wanted) = &intent.model else { return Ok(()) };
    // This click also fails if the intent has left a modal popup open, or if the page takes the value back.
    let done = session.run(&["click", "#done"]);
    let report = desk.server.take_reports().pop().filter(|_| done.status == 0);
    let model: Value = serde_json::from_str(&report.ok_or(format!("leaving it gave {}", done.stdout))?).unwrap();
    if holds(&model, wanted) { Ok(()) } else { Err(format!("the model is {model}, without {wanted}")) }
}
