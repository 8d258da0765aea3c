//! Small things that every layer needs.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use sha2::{Digest, Sha256};

/// Windows' `CREATE_NO_WINDOW`. The daemon has no console, so a console program that it starts would open one.
#[cfg(windows)]
pub const WITHOUT_CONSOLE: u32 = 0x0800_0000;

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

/// Without Windows' `\\?\` prefix, which browsers do not understand. `dunce` keeps it on a network or long path.
pub fn plain_path(path: PathBuf) -> PathBuf {
    let Some(rest) = path.to_str().and_then(|text| text.strip_prefix(r"\\?\")) else { return path };
    rest.strip_prefix(r"UNC\").map_or_else(|| rest.into(), |share| format!(r"\\{share}").into())
}

pub fn unix_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

/// Text that cannot steer a terminal or reorder what a reader sees. Line breaks and tabs stay.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    push_printable(&mut out, text, |_| None);
    out
}

/// Appends what is printable. `escape` may replace a quote, a backslash, or any character outside printable ASCII.
pub fn push_printable(out: &mut String, mut text: &str, escape: impl Fn(char) -> Option<&'static str>) {
    // Runs of bytes are copied several times faster than characters.
    while let Some(at) = text.bytes().position(|byte| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f..)) {
        out.push_str(&text[..at]);
        let mut rest = text[at..].chars();
        let Some(c) = rest.next() else { break };
        match escape(c) {
            Some(escaped) => out.push_str(escaped),
            None if is_unprintable(c) => {}
            None => out.push(c),
        }
        text = rest.as_str();
    }
    out.push_str(text);
}

pub fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || is_covert(c)
}

/// Direction overrides reorder what a person reads, and tag characters spell text that only a model reads.
pub fn is_covert(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// Text on one line of at most `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut spaced = text.split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let mut line = String::with_capacity(text.len().min(limit.saturating_add('…'.len_utf8())));
    line.extend(spaced.by_ref().take(limit));
    line.extend(spaced.next().map(|_| '…'));
    line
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_line_is_cut_only_beyond_its_limit() {
        let at = |limit| one_line("\n é\t b  ", limit);
        assert_eq!([0, 1, 2, 3, usize::MAX].map(at), ["…", "é…", "é …", "é b", "é b"]);
    }

    #[test]
    fn a_verbatim_path_becomes_a_plain_one() {
        let plain =
            [r"\\?\C:\a\b", r"\\?\UNC\wsl.localhost\Debian\a", r"\\nas\a", "/a"].map(|it| plain_path(it.into()));
        assert_eq!(plain, [r"C:\a\b", r"\\wsl.localhost\Debian\a", r"\\nas\a", "/a"].map(PathBuf::from));
    }

    #[test]
    fn tag_characters_go_and_joiners_stay() {
        assert_eq!(printable("👩\u{200d}💻 می\u{200c}روم\u{e0073}\u{202e}"), "👩\u{200d}💻 می\u{200c}روم");
    }

    proptest! {
        #[test]
        fn exactly_the_unprintable_is_dropped(text in r"[\x00-\xff\u{2028}-\u{202f}\u{2065}-\u{206a}🙂]*") {
            prop_assert_eq!(printable(&text), text.replace(is_unprintable, ""));
        }
    }
}
