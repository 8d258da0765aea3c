//! Small things that every layer needs.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sha2::{Digest, Sha256};

/// An unguessable id, at five bits a character, without the letters that are mistaken for digits.
pub fn random_id(length: usize) -> String {
    const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes.iter().map(|byte| ALPHABET[usize::from(byte % 32)] as char).collect()
}

pub fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn unix_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// Text that cannot steer a terminal or reorder what a reader sees. Line breaks and tabs stay.
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, "")
}

pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text on one line of at most `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(limit) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}

pub trait Locked<T> {
    /// Locks even after a panic elsewhere: one failed command must not stop the daemon from cleaning up.
    fn locked(&self) -> MutexGuard<'_, T>;
}

impl<T> Locked<T> for Mutex<T> {
    fn locked(&self) -> MutexGuard<'_, T> {
        self.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A limit that an environment variable such as `TABVALET_SESSION_IDLE=5m` may shorten, but never lengthen.
pub fn shortened_by_env(limit: Duration, variable: &str) -> Duration {
    let wish = std::env::var(variable).ok().and_then(|text| humantime::parse_duration(&text).ok());
    wish.map_or(limit, |wish| wish.clamp(Duration::from_secs(1), limit))
}
