//! A caller's text file, as text.

pub const NOT_TEXT: &str = "this is not UTF-8 text; save the file as UTF-8";

/// Reads UTF-8, or UTF-16 with its byte order mark, with any line endings. The error is the first line that is neither.
pub fn decode(bytes: &[u8]) -> Result<String, usize> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.lines().position(|line| line.contains('\0') || (malformed && line.contains('\u{fffd}'))) {
        Some(index) => Err(index + 1),
        None => Ok(text),
    }
}
