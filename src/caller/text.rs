//! A caller's text file, as text.

use std::path::Path;

use super::Caller;
use crate::error::{self, Code};

pub const NOT_TEXT: &str = "this is not UTF-8 text; save the file as UTF-8";

impl Caller {
    /// A small file's text without its final line break; `-` is the caller's standard input.
    pub async fn read_text(&self, path: &Path) -> error::Result<String> {
        let not_text = |line| Code::InvalidArgument.because(format!("{}, line {line}: {NOT_TEXT}", path.display()));
        let text = decode(&self.read(path).await?).map_err(not_text)?;
        Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
    }
}

/// Reads UTF-8, or UTF-16 with its byte order mark, with any line endings. The error is the first line that is neither.
pub fn decode(bytes: &[u8]) -> Result<String, usize> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.lines().position(|line| line.contains('\0') || (malformed && line.contains('\u{fffd}'))) {
        Some(index) => Err(index + 1),
        None => Ok(text),
    }
}
