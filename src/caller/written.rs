//! Which files tabvalet has written, so that it may replace them for as long as nobody has changed them.
//!
//! One small record for each file, in the home of the process that wrote it. A record that is missing or damaged only
//! means that the file is not replaced without `--overwrite`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::home::Home;
use crate::util::sha256_hex;

const FOLDER: &str = "written";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    path: PathBuf,
    bytes: u64,
    sha256: String,
}

/// By default it keeps no records.
#[derive(Default)]
pub struct Written(Option<Home>);

impl Written {
    pub fn in_home(home: Home) -> Written {
        Written(Some(home))
    }

    pub(super) fn note(&self, path: &Path, sha256: String) {
        let write = || {
            let record = Record { version: VERSION, path: path.to_owned(), bytes: path.metadata().ok()?.len(), sha256 };
            // The demo leaves no home behind where there was none.
            self.0.as_ref().filter(|home| home.path().is_dir())?.folder(FOLDER).ok()?;
            fs::write(self.record_of(path)?, serde_json::to_vec(&record).ok()?).ok()
        };
        // A caller in a sandbox may be unable to write to the home, and its file is in place all the same.
        write();
    }

    /// Whether the file at this path is still the very one that was noted.
    pub(super) fn is_unchanged(&self, path: &Path) -> bool {
        let Some(record) = self.record_of(path).and_then(|file| read(&file)) else { return false };
        path.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() == record.bytes)
            && checksum(path).is_ok_and(|sha256| sha256 == record.sha256)
    }

    /// Drops the records of files that are gone.
    pub fn prune(&self) {
        let files = self.0.iter().flat_map(|home| fs::read_dir(home.join(FOLDER))).flatten().flatten();
        for file in files.map(|file| file.path()).filter(|file| read(file).is_some_and(|record| !record.path.exists()))
        {
            let _ = fs::remove_file(file);
        }
    }

    fn record_of(&self, path: &Path) -> Option<PathBuf> {
        let real = path.parent()?.canonicalize().ok()?.join(path.file_name()?);
        Some(self.0.as_ref()?.join(FOLDER).join(sha256_hex(real.as_os_str().as_encoded_bytes())))
    }
}

fn read(file: &Path) -> Option<Record> {
    serde_json::from_slice(&fs::read(file).ok()?).ok().filter(|record: &Record| record.version == VERSION)
}

fn checksum(path: &Path) -> std::io::Result<String> {
    let (mut file, mut checksum) = (BufReader::with_capacity(1 << 16, File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = file.fill_buf()? {
        let length = chunk.len();
        checksum.update(chunk);
        file.consume(length);
    }
    Ok(hex::encode(checksum.finalize()))
}
