//! One installed copy of the skill, updated without touching what the person has changed.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Skill;
use crate::error::{Code, Context, Result};
use crate::home::write_atomically;
use crate::util::sha256_hex;

const MANIFEST: &str = ".tabvalet-skill.json";
const MANIFEST_VERSION: u32 = 1;

/// From least to most in need of the person's attention.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Current,
    /// As an earlier version wrote it.
    Outdated,
    Missing,
    Edited,
}

/// The SHA-256 of each file as it was written. Without it, whatever differs from today's text counts as edited.
#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    version: u32,
    files: BTreeMap<String, String>,
}

pub struct Copy<'a> {
    skill: &'a Skill,
    pub folder: PathBuf,
    manifest: Manifest,
}

impl<'a> Copy<'a> {
    pub fn under(skills_folder: &Path, skill: &'a Skill) -> Copy<'a> {
        let folder = skills_folder.join("tabvalet");
        let stored = std::fs::read(folder.join(MANIFEST)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let manifest = stored.filter(|stored: &Manifest| stored.version == MANIFEST_VERSION).unwrap_or_default();
        Copy { skill, folder, manifest }
    }

    pub fn state(&self) -> State {
        self.skill.0.iter().map(|(name, text)| self.state_of(name, text)).max().unwrap_or(State::Missing)
    }

    pub fn edited_files(&self) -> Vec<&'static str> {
        let edited = self.skill.0.iter().filter(|(name, text)| self.state_of(name, text) == State::Edited);
        edited.map(|&(name, _)| name).collect()
    }

    /// Writes the files that are missing or outdated, and returns their names.
    pub fn update(&mut self) -> Result<Vec<&'static str>> {
        let mut written = Vec::new();
        for (name, text) in &self.skill.0 {
            match self.state_of(name, text) {
                State::Edited => continue,
                State::Current => {}
                State::Missing | State::Outdated => {
                    self.write(name, text.as_bytes())?;
                    written.push(*name);
                }
            }
            self.manifest.files.insert((*name).to_owned(), digest(text.as_bytes()));
        }
        self.manifest.version = MANIFEST_VERSION;
        self.write(MANIFEST, &serde_json::to_vec_pretty(&self.manifest).or_code(Code::Internal, MANIFEST)?)?;
        Ok(written)
    }

    /// Removes the files that are as tabvalet wrote them, and the folders that are then empty.
    pub fn remove(&self) -> Result<()> {
        let own = self.skill.0.iter().filter(|(name, text)| self.state_of(name, text) <= State::Outdated);
        for path in
            own.map(|&(name, _)| name).chain([MANIFEST]).map(|name| self.folder.join(name)).filter(|path| path.exists())
        {
            std::fs::remove_file(&path).or_code(Code::FileError, path.display())?;
            path.parent().map(std::fs::remove_dir);
        }
        Ok(())
    }

    fn state_of(&self, name: &str, text: &str) -> State {
        let path = self.folder.join(name);
        match std::fs::read(&path) {
            Ok(found) if found == text.as_bytes() => State::Current,
            // We write no links, so the person put this one here.
            _ if path.is_symlink() => State::Edited,
            Ok(found) if self.manifest.files.get(name) == Some(&digest(&found)) => State::Outdated,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => State::Missing,
            Ok(_) | Err(_) => State::Edited,
        }
    }

    fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        write_atomically(&self.folder.join(name), contents).map_err(|error| Code::FileError.because(error.message))
    }
}

fn digest(bytes: &[u8]) -> String {
    sha256_hex(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(text: &str) -> Skill {
        Skill(vec![("SKILL.md", text.to_owned()), ("references/a.md", text.to_owned())])
    }

    #[test]
    fn an_update_replaces_what_it_wrote_and_nothing_else() {
        let skills = tempfile::tempdir().unwrap();
        let guide = skills.path().join("tabvalet/SKILL.md");
        let update = |text| Copy::under(skills.path(), &version(text)).update().unwrap();
        assert_eq!(update("one"), ["SKILL.md", "references/a.md"]);
        assert_eq!(Copy::under(skills.path(), &version("two")).state(), State::Outdated);
        assert_eq!(update("two"), ["SKILL.md", "references/a.md"]);

        std::fs::write(&guide, "mine").unwrap();
        assert_eq!([update("three"), update("four")], [["references/a.md"]; 2]);
        std::fs::write(skills.path().join("tabvalet").join(MANIFEST), "{torn").unwrap();
        assert_eq!(update("five"), [""; 0]);
        assert_eq!(std::fs::read_to_string(guide).unwrap(), "mine");
    }
}
