//! The audit's files: `audit/<first record's Unix ms>-<session prefix>.<part>.jsonl`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use serde::Serialize;

use super::Record;
use crate::error::{Code, Context, Result};
use crate::home::{Home, private_file};
use crate::util::Locked;

const MAX_FILE_BYTES: u64 = 16 << 20;
const RETENTION: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub struct Store {
    home: Home,
    max_file_bytes: u64,
}

/// A session's audit id, and the part that it writes to.
#[derive(Default)]
pub struct Trail(Mutex<Option<(String, u32)>>);

#[derive(Serialize)]
pub struct Summary {
    pub id: String,
    pub started_ms: u64,
    pub bytes: u64,
    #[serde(skip)]
    parts: BTreeMap<u32, PathBuf>,
}

impl Store {
    pub fn of(home: &Home) -> Store {
        Store { home: home.clone(), max_file_bytes: MAX_FILE_BYTES }
    }

    pub(super) fn append(&self, trail: &Trail, record: &Record) -> Result<()> {
        let line = serde_json::to_string(record).or_code(Code::Internal, "a record")? + "\n";
        let mut trail = trail.0.locked();
        let (id, part) = trail.get_or_insert_with(|| {
            self.prune();
            (format!("{}-{}", record.at_ms, record.session), 1)
        });
        let folder = self.home.folder("audit")?;
        let path_of = |part: u32| folder.join(format!("{id}.{part}.jsonl"));
        let length_of = |part| path_of(part).metadata().map_or(0, |file| file.len());
        if length_of(*part) + line.len() as u64 > self.max_file_bytes {
            *part += 1;
        }
        let (path, length) = (path_of(*part), length_of(*part));
        let mut file = private_file().append(true).open(&path).or_code(Code::StorageFailed, path.display())?;
        // Half a line, as a full disk leaves, would spoil the next one too.
        file.write_all(line.as_bytes())
            .inspect_err(|_| _ = file.set_len(length))
            .or_code(Code::StorageFailed, path.display())
    }

    /// Each session's audit, oldest first.
    pub fn list(&self) -> Vec<Summary> {
        self.prune();
        let mut audits = BTreeMap::<String, Summary>::new();
        for (path, bytes) in self.files().map(|(path, file)| (path, file.len())) {
            let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".jsonl")?.split_once('.'));
            let parsed = name
                .and_then(|(id, part)| Some((id.to_owned(), id.split('-').next()?.parse().ok()?, part.parse().ok()?)));
            let Some((id, started_ms, part)) = parsed else { continue };
            let audit =
                audits.entry(id.clone()).or_insert(Summary { id, started_ms, bytes: 0, parts: BTreeMap::new() });
            audit.bytes += bytes;
            audit.parts.insert(part, path);
        }
        audits.into_values().collect()
    }

    /// The audits that an audit id, a session's prefix or its whole id names.
    pub fn find(&self, name: &str) -> Result<Vec<Summary>> {
        let mut audits = self.list();
        audits.retain(|audit| {
            audit.id == name || audit.id.rsplit('-').next().is_some_and(|prefix| name.starts_with(prefix))
        });
        let unknown = Code::NoSuchAudit.because(format!("there is no audit of {name:?}"));
        if audits.is_empty() { Err(unknown) } else { Ok(audits) }
    }

    pub fn prune(&self) {
        let is_old =
            |file: &std::fs::Metadata| file.modified().is_ok_and(|at| at.elapsed().is_ok_and(|age| age > RETENTION));
        self.files().filter(|(_, file)| is_old(file)).for_each(|(path, _)| _ = std::fs::remove_file(path));
    }

    fn files(&self) -> impl Iterator<Item = (PathBuf, std::fs::Metadata)> + use<> {
        let entries = std::fs::read_dir(self.home.join("audit")).into_iter().flatten().flatten();
        let entries = entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "jsonl"));
        entries.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
    }
}

impl Summary {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.parts.values()
    }

    /// Each line: its record, or nothing if it is damaged.
    pub fn records(&self) -> impl Iterator<Item = Option<Record>> {
        let lines = self
            .files()
            .flat_map(std::fs::File::open)
            .flat_map(|file| BufReader::new(file).split(b'\n').map_while(Result::ok));
        lines.map(|line| serde_json::from_slice(&line).ok())
    }

    pub fn delete(&self) -> Result<()> {
        self.files().try_for_each(|path| std::fs::remove_file(path).or_code(Code::StorageFailed, path.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::released;

    const VERSION_1: &str = r#"{"version":1,"at_ms":1000,"session":"k3x9","browser_id":"chrome-1","verb":"click",
        "tab_id":2,"origin":"https://example.com","outcome":"ok","effect_state":"committed","duration_ms":31}"#;

    #[test]
    fn a_long_audit_goes_on_in_further_files_and_old_ones_go() {
        let folder = tempfile::tempdir().unwrap();
        let (store, trail) = (Store { home: Home::at(folder.path()), max_file_bytes: 500 }, Trail::default());
        let first: Record = serde_json::from_str(VERSION_1).unwrap();
        let records: Vec<_> = (1000..1030).map(|at_ms| Record { at_ms, ..first.clone() }).collect();
        records.iter().for_each(|record| store.append(&trail, record).unwrap());

        let audit = store.find("k3x9").unwrap().remove(0);
        assert_eq!(audit.records().flatten().collect::<Vec<_>>(), records);
        assert!(audit.files().all(|path| path.metadata().unwrap().len() <= 500));

        for (path, days) in audit.files().zip([31, 29]) {
            let then = std::time::SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
            std::fs::File::options().write(true).open(path).unwrap().set_modified(then).unwrap();
        }
        assert_eq!(store.list()[0].records().flatten().collect::<Vec<_>>(), records[2..]);
    }

    #[test]
    fn the_released_audit_opens_whole() {
        let (_folder, home) = released::home();
        let audit = Store::of(&home).find("g8wg").unwrap().remove(0);
        let stored = std::fs::read_to_string(audit.files().next().unwrap()).unwrap();
        let stored = stored.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        released::assert_whole(&Vec::from_iter(audit.records()), &stored.collect());
        assert_eq!(audit.records().flatten().count(), 8);
    }
}
