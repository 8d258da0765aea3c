//! The daemon's log: what it did, never what a page showed or a caller typed.

use std::path::PathBuf;
use std::sync::Mutex;

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};

use crate::home::{Home, private_file};

const MAX_FILE_BYTES: usize = 2 << 20;
const OLDER_FILES: usize = 2;

pub fn path(home: &Home) -> PathBuf {
    home.join("daemon.log")
}

pub(super) fn start(home: &Home) {
    let mut options = private_file();
    options.read(true).append(true);
    let limit = ContentLimit::BytesSurpassed(MAX_FILE_BYTES);
    let file = FileRotate::new(path(home), AppendCount::new(OLDER_FILES), limit, Compression::None, Some(options));
    let log = tracing_subscriber::fmt().with_writer(Mutex::new(file)).with_target(false).log_internal_errors(false);
    let _ = log.with_max_level(tracing::Level::DEBUG).try_init();
    std::panic::set_hook(Box::new(|panic| tracing::error!(at = panic.location().map(ToString::to_string), "panic")));
}

/// The last lines, from the rotated file too if the current one has too few.
pub fn tail(home: &Home, count: usize) -> Vec<String> {
    let read = |path| String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned();
    let text = read(path(home).with_extension("log.1")) + &read(path(home));
    text.lines().skip(text.lines().count().saturating_sub(count)).map(String::from).collect()
}
