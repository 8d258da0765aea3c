//! Helpers for the tests that open `tests/released/`, which holds what the released version stored.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::home::Home;

/// A scratch copy of the released home, which lasts as long as the folder.
pub fn home() -> (tempfile::TempDir, Home) {
    let folder = tempfile::tempdir().unwrap();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released/home"), folder.path());
    let home = Home::at(folder.path());
    (folder, home)
}

/// Writes each file anew, since an audit with an old date would be pruned.
fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        return std::fs::write(to, std::fs::read(from).unwrap()).unwrap();
    }
    std::fs::create_dir_all(to).unwrap();
    from.read_dir().unwrap().map(Result::unwrap).for_each(|entry| copy(&entry.path(), &to.join(entry.file_name())));
}

pub fn json_at(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// Asserts that what was opened has every value that was stored. It may have new fields.
#[track_caller]
pub fn assert_whole(opened: &impl Serialize, stored: &Value) {
    let opened = serde_json::to_value(opened).unwrap();
    assert!(has_all(&opened, stored), "{opened}\nlacks a part of\n{stored}");
}

fn has_all(opened: &Value, stored: &Value) -> bool {
    match (opened, stored) {
        (_, Value::Object(fields)) => fields.iter().all(|(name, field)| has_all(&opened[name], field)),
        (Value::Array(opened), Value::Array(stored)) => {
            opened.len() == stored.len() && opened.iter().zip(stored).all(|(opened, stored)| has_all(opened, stored))
        }
        _ => opened == stored,
    }
}
