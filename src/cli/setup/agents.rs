//! The skill and the MCP server in each harness, with a record of what `--undo` is to take back.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Conversation;
use crate::error::{Code, Context, Result};
use crate::home::{Home, write_atomically};
use crate::skill::{Copy, HARNESSES, Harness, Registration, Skill};

const RECORD: &str = "setup.json";
const RECORD_VERSION: u32 = 1;

/// Only what `setup` has added: what was there before is the person's.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    version: u32,
    skills_folders: BTreeSet<PathBuf>,
    /// The harnesses that have the MCP server.
    registered: BTreeSet<String>,
}

impl Record {
    fn load(home: &Home) -> Result<Record> {
        let path = home.join(RECORD);
        let Ok(json) = std::fs::read(&path) else { return Ok(Record { version: RECORD_VERSION, ..Record::default() }) };
        let record = serde_json::from_slice(&json).ok().filter(|record: &Record| record.version == RECORD_VERSION);
        record.ok_or_else(|| {
            let cause = format!("{} is damaged, or of a later version", path.display());
            Code::StorageFailed.because(cause).with_hint("Upgrade tabvalet, or delete that file.")
        })
    }

    fn save(&self, home: &Home) -> Result<()> {
        write_atomically(&home.join(RECORD), &serde_json::to_vec_pretty(self).or_code(Code::StorageFailed, RECORD)?)
    }
}

fn persons_home() -> Result<PathBuf> {
    dirs::home_dir().ok_or_else(|| Code::StorageFailed.because("this user has no home folder"))
}

pub fn set_up(home: &Home, skill: &Skill, talk: &mut Conversation) -> Result<()> {
    let (mut record, persons_home) = (Record::load(home)?, persons_home()?);
    let present = Vec::from_iter(HARNESSES.iter().filter(|harness| harness.is_present(&persons_home)));
    if present.is_empty() {
        talk.say("No agent was found. `tabvalet install-skill --dir DIR` puts the skill anywhere.".into());
    }
    for harness in present {
        let skills_folder = harness.skills_folder(&persons_home);
        let mut copy = Copy::under(&skills_folder, skill);
        if !copy.folder.exists() {
            record.skills_folders.insert(skills_folder);
            record.save(home)?;
        }
        copy.update()?;
        talk.say(format!("{}: the skill is in {}.", harness.name, copy.folder.display()));
        let Some(registration) = Registration::of(harness, &persons_home) else { continue };
        // The skill is enough to work with, so the rest of the set-up goes on.
        let outcome = match register(harness, &registration, talk) {
            Ok(Registered::Now) => {
                record.registered.insert(harness.name.to_owned());
                record.save(home)?;
                "is now registered".to_owned()
            }
            Ok(Registered::Before) => "was already registered".to_owned(),
            Ok(Registered::No) => "is not registered; `tabvalet setup --yes` does that".to_owned(),
            Err(error) => format!("cannot be registered, so add `tabvalet mcp` by hand ({})", error.message),
        };
        talk.say(format!("{}: the MCP server {outcome}.", harness.name));
    }
    Ok(())
}

enum Registered {
    Now,
    Before,
    No,
}

fn register(harness: &Harness, registration: &Registration, talk: &Conversation) -> Result<Registered> {
    if registration.exists()? {
        return Ok(Registered::Before);
    }
    if !talk
        .agrees(&format!("Also register the MCP server with {}? With a shell it needs only the skill.", harness.name))
    {
        return Ok(Registered::No);
    }
    let binary = std::env::current_exe().or_code(Code::Internal, "this program's path")?;
    if binary.iter().any(|folder| folder == "_npx") {
        return Err(Code::FileError.because("npx keeps this copy only for a while: run `npm install -g tabvalet`"));
    }
    registration.add(&binary.to_string_lossy()).map(|()| Registered::Now)
}

pub fn undo(home: &Home, skill: &Skill, talk: &mut Conversation) -> Result<()> {
    let (record, persons_home) = (Record::load(home)?, persons_home()?);
    for skills_folder in &record.skills_folders {
        let copy = Copy::under(skills_folder, skill);
        copy.remove()?;
        let kept = if copy.folder.exists() { ", except the files that are yours" } else { "" };
        talk.say(format!("Removed {}{kept}.", copy.folder.display()));
    }
    for harness in HARNESSES.iter().filter(|harness| record.registered.contains(harness.name)) {
        if let Some(registration) = Registration::of(harness, &persons_home)
            && registration.exists()?
        {
            registration.remove()?;
            talk.say(format!("{}: the MCP server is removed.", harness.name));
        }
    }
    let _ = std::fs::remove_file(home.join(RECORD));
    Ok(())
}
