//! `install-skill`.

use std::fmt;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use serde::Serialize;

use crate::error::{Code, Context, Result};
use crate::skill::{Copy, HARNESSES, Harness, Skill, State};

/// Teach the agent harnesses on this machine to use tabvalet; files that you have edited are left alone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabvalet install-skill --list")]
pub struct InstallSkill {
    /// Write nothing; show each harness, its folder and the state of the skill there
    #[arg(long)]
    list: bool,
    /// Install into this skills folder instead, as DIR/tabvalet/SKILL.md
    #[arg(long, value_name = "DIR", conflicts_with = "harness")]
    dir: Option<PathBuf>,
    /// Install for this harness only, found or not (may be repeated)
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = harness_names())]
    harness: Vec<String>,
}

#[derive(Serialize)]
pub struct Report {
    skills: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    harness: Option<&'static str>,
    present: bool,
    path: PathBuf,
    state: State,
    written: Vec<&'static str>,
    edited: Vec<&'static str>,
}

struct Place {
    harness: Option<&'static str>,
    present: bool,
    skills_folder: PathBuf,
}

fn harness_names() -> PossibleValuesParser {
    PossibleValuesParser::new(HARNESSES.iter().map(|harness| harness.name))
}

impl InstallSkill {
    pub fn run(self, skill: &Skill) -> Result<Report> {
        let entries = self.places()?.into_iter().map(|Place { harness, present, skills_folder }| {
            let mut copy = Copy::under(&skills_folder, skill);
            let written = if self.list { Vec::new() } else { copy.update()? };
            Ok(Entry { harness, present, state: copy.state(), written, edited: copy.edited_files(), path: copy.folder })
        });
        Ok(Report { skills: entries.collect::<Result<_>>()? })
    }

    fn places(&self) -> Result<Vec<Place>> {
        if let Some(folder) = &self.dir {
            let skills_folder = std::path::absolute(folder).or_code(Code::FileError, "--dir")?;
            return Ok(vec![Place { harness: None, present: true, skills_folder }]);
        }
        let none_found = || {
            let hint = "Name a skills folder with --dir, or a harness with --harness; --list shows the known ones.";
            Code::FileNotFound.because("no agent harness was found in the home folder or on PATH").with_hint(hint)
        };
        let home = dirs::home_dir().ok_or_else(none_found)?;
        let is_wanted = |harness: &&Harness| match self.harness.is_empty() {
            true => self.list || harness.is_present(&home),
            false => self.harness.iter().any(|name| name == harness.name),
        };
        let places = Vec::from_iter(HARNESSES.iter().filter(is_wanted).map(|harness| Place {
            harness: Some(harness.name),
            present: harness.is_present(&home),
            skills_folder: harness.skills_folder(&home),
        }));
        if places.is_empty() { Err(none_found()) } else { Ok(places) }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.skills.iter().flat_map(|entry| entry.harness).map(|name| name.len() + 2).max().unwrap_or(0);
        for Entry { harness, present, path, state, written, edited } in &self.skills {
            let state = match state {
                State::Current if written.is_empty() => "up to date",
                State::Current => "installed",
                State::Outdated => "outdated",
                State::Missing if *present => "not installed",
                State::Missing => "no harness",
                State::Edited => "edited",
            };
            writeln!(f, "{:width$}{state:15}{}", harness.unwrap_or_default(), path.display())?;
            for name in edited {
                writeln!(f, "  your {name} is kept; to get this version's, move yours away and install again")?;
            }
        }
        Ok(())
    }
}
