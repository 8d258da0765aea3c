//! JSON as browsers write it: their strings may hold half a surrogate pair, which Rust's cannot.

use std::borrow::Cow;

use serde::de::DeserializeOwned;

pub fn parse<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(&mend_surrogates(text))
}

/// Replaces each escape of an unpaired surrogate with that of U+FFFD.
pub fn mend_surrogates(text: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(text);
    if !text.contains("\\ud") && !text.contains("\\uD") {
        return mended;
    }
    let mut at = 0;
    while let Some(offset) = text.as_bytes().get(at..).and_then(|rest| rest.iter().position(|&byte| byte == b'\\')) {
        at += offset;
        at += match (escaped_unit(text, at), escaped_unit(text, at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                mended.to_mut().replace_range(at..at + 6, "\\ufffd");
                6
            }
            // Skips the escaped character, which may be another backslash.
            _ => 2,
        };
    }
    mended
}

fn escaped_unit(text: &str, at: usize) -> Option<u16> {
    u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_escaped_backslash_starts_no_escape() {
        assert_eq!(parse::<String>(r#""\\ud83c é\\\uD83C""#).unwrap(), "\\ud83c é\\\u{fffd}");
    }

    proptest! {
        #[test]
        fn decodes_any_code_units_as_the_standard_library_does(
            units in prop::collection::vec(prop_oneof![0xd7f0..0xe010u16, any::<u16>()], 0..12),
        ) {
            let escaped: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            prop_assert_eq!(parse::<String>(&format!("\"{escaped}\"")).unwrap(), String::from_utf16_lossy(&units));
        }
    }
}
