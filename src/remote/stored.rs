//! A value that is kept in a private, versioned file.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Mutex;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Context, Result};
use crate::home::write_atomically;
use crate::util::Locked;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    value: T,
}

/// A file that cannot be read is left as it is, and every use of it says so.
pub struct Stored<T> {
    path: PathBuf,
    value: Mutex<Result<T>>,
}

impl<T: Clone + Default + Serialize + DeserializeOwned> Stored<T> {
    pub fn at(path: PathBuf) -> Stored<T> {
        let value = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
            Err(error) => Err(error).or_code(Code::StorageFailed, path.display()),
            Ok(bytes) => match serde_json::from_slice(&bytes) {
                Ok(Versioned { version: VERSION, value }) => Ok(value),
                _ => Err(Code::StorageFailed
                    .because(format!("{} is damaged, or was written by a newer tabvalet", path.display()))
                    .with_hint("Move it away, run `tabvalet daemon stop`, and pair again.")),
            },
        };
        Stored { path, value: Mutex::new(value) }
    }

    pub fn get(&self) -> Result<T> {
        self.value.locked().clone()
    }

    pub fn update(&self, change: impl FnOnce(&mut T)) -> Result<()> {
        self.try_update(|value| {
            change(value);
            Ok(())
        })
    }

    /// The change holds only once it is on disk.
    pub fn try_update<R>(&self, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let mut held = self.value.locked();
        let mut changed = Versioned { version: VERSION, value: held.clone()? };
        let result = change(&mut changed.value)?;
        write_atomically(&self.path, &serde_json::to_vec_pretty(&changed).or_code(Code::Internal, "storing")?)?;
        *held = Ok(changed.value);
        Ok(result)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_damaged_or_newer_file_is_reported_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        for text in [r#"{"version":1,"a"#, r#"{"version":2}"#] {
            let path = folder.path().join("a.json");
            std::fs::write(&path, text).unwrap();
            let stored = Stored::<BTreeMap<String, u8>>::at(path.clone());
            assert_eq!(stored.update(|_| {}).unwrap_err().code, Code::StorageFailed);
            assert_eq!(std::fs::read_to_string(path).unwrap(), text);
        }
    }
}
