//! Keys by name, and text as keys.

use std::fmt;
use std::str::FromStr;

use crate::bidi::input::Action;
use crate::error::{Code, Error, Result};
use crate::session::state::Key;

/// Each key's name in the page's events, its other spellings, and its code point in WebDriver.
const NAMED_KEYS: &[(&str, &str, char)] = &[
    ("Backspace", "", '\u{e003}'),
    ("Tab", "", '\u{e004}'),
    ("Enter", "return", '\u{e006}'),
    ("Shift", "", '\u{e008}'),
    ("Control", "ctrl", '\u{e009}'),
    ("Alt", "option", '\u{e00a}'),
    ("Pause", "", '\u{e00b}'),
    ("Escape", "esc", '\u{e00c}'),
    (" ", "space spacebar", ' '),
    ("+", "plus", '+'),
    ("PageUp", "pgup", '\u{e00e}'),
    ("PageDown", "pgdn", '\u{e00f}'),
    ("End", "", '\u{e010}'),
    ("Home", "", '\u{e011}'),
    ("ArrowLeft", "left", '\u{e012}'),
    ("ArrowUp", "up", '\u{e013}'),
    ("ArrowRight", "right", '\u{e014}'),
    ("ArrowDown", "down", '\u{e015}'),
    ("Insert", "ins", '\u{e016}'),
    ("Delete", "del", '\u{e017}'),
    ("Meta", "cmd command super", '\u{e03d}'),
];
const BEFORE_F1: u32 = 0xe030;
/// WebDriver reads these as named keys, so text cannot hold them.
const RESERVED: std::ops::RangeInclusive<char> = '\u{e000}'..='\u{e05d}';
/// What Shift makes of the keys of a US keyboard, beside the letters.
const SHIFTED: (&str, &str) = ("`1234567890-=[]\\;',./", "~!@#$%^&*()_+{}|:\"<>?");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

impl Modifier {
    /// The one that the platform's shortcuts use.
    pub const PLATFORM: Modifier = if cfg!(target_os = "macos") { Modifier::Meta } else { Modifier::Control };

    fn key(self) -> Key {
        Key::named(&format!("{self:?}")).expect("every modifier is a named key")
    }

    pub(super) fn down(self) -> Action {
        Action::KeyDown { value: self.key().value }
    }

    pub(super) fn up(self) -> Action {
        Action::KeyUp { value: self.key().value }
    }
}

impl FromStr for Modifier {
    type Err = Error;

    fn from_str(name: &str) -> Result<Modifier> {
        if ["mod", "controlormeta", "cmdorctrl"].contains(&name.trim().to_lowercase().as_str()) {
            return Ok(Modifier::PLATFORM);
        }
        let key = Key::named(name.trim());
        let all = [Modifier::Alt, Modifier::Control, Modifier::Meta, Modifier::Shift];
        all.into_iter().find(|modifier| Some(modifier.key()) == key).ok_or_else(|| {
            Code::InvalidKey.because(format!("{name:?} is not a modifier: Alt, Control, Meta, Shift or Mod"))
        })
    }
}

impl Key {
    fn named(name: &str) -> Option<Key> {
        let lower = name.to_lowercase();
        let is_it = |(own, others, _): &&(&str, &str, char)| {
            own.eq_ignore_ascii_case(name) || others.split_whitespace().any(|other| other == lower)
        };
        if let Some((own, _, value)) = NAMED_KEYS.iter().find(is_it) {
            return Some(Key { name: (*own).to_owned(), value: value.to_string() });
        }
        if let Some(number) =
            lower.strip_prefix('f').and_then(|rest| rest.parse::<u32>().ok()).filter(|n| (1..=12).contains(n))
        {
            return Some(Key { name: format!("F{number}"), value: char::from_u32(BEFORE_F1 + number)?.to_string() });
        }
        // The names of physical keys, such as KeyA and Digit1.
        let character = lower.strip_prefix("key").or(lower.strip_prefix("digit")).unwrap_or(name);
        let mut characters = character.chars();
        characters.next().filter(|_| characters.next().is_none()).and_then(Key::typing)
    }

    fn typing(character: char) -> Option<Key> {
        match character {
            '\n' => Key::named("Enter"),
            '\t' => Key::named("Tab"),
            _ if character.is_control() || RESERVED.contains(&character) => None,
            _ => Some(Key { name: character.to_string(), value: character.to_string() }),
        }
    }

    /// Whether the two are one key of the keyboard, with Shift or without.
    pub(super) fn is_same_key(&self, other: &Key) -> bool {
        self.clone().shifted() == other.clone().shifted()
    }

    fn shifted(self) -> Key {
        let (plain, shifted) = SHIFTED;
        let symbol = plain.chars().zip(shifted.chars()).find(|(plain, _)| self.value == plain.to_string());
        match symbol {
            Some((_, symbol)) => Key { name: symbol.to_string(), value: symbol.to_string() },
            None if self.name == self.value => {
                Key { name: self.name.to_ascii_uppercase(), value: self.value.to_ascii_uppercase() }
            }
            None => self,
        }
    }
}

/// A key, struck while modifiers are held.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    modifiers: Vec<Modifier>,
    key: Key,
}

impl Chord {
    /// The keys that type the text, one for each character.
    pub fn typing(text: &str) -> Result<Vec<Chord>> {
        let chord = |character| {
            let untypable = || Code::InvalidArgument.because(format!("no key types U+{:04X}", u32::from(character)));
            Ok(Chord { modifiers: Vec::new(), key: Key::typing(character).ok_or_else(untypable)? })
        };
        text.replace("\r\n", "\n").chars().map(chord).collect()
    }

    /// In the order in which they go down.
    pub(super) fn keys(&self) -> Vec<Key> {
        self.modifiers.iter().map(|modifier| modifier.key()).chain([self.key.clone()]).collect()
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.keys().into_iter().map(|key| key.name).collect()
    }

    pub(super) fn shifted(&self) -> Chord {
        Chord { key: self.key.clone().shifted(), ..self.clone() }
    }

    pub(super) fn actions(&self) -> Vec<Action> {
        let value = || self.key.value.clone();
        (self.modifiers.iter().map(|modifier| modifier.down()))
            .chain([Action::KeyDown { value: value() }, Action::KeyUp { value: value() }])
            .chain(self.modifiers.iter().rev().map(|modifier| modifier.up()))
            .collect()
    }
}

impl FromStr for Chord {
    type Err = Error;

    fn from_str(text: &str) -> Result<Chord> {
        // The last character is never a separator, so that Control++ holds the plus key.
        let last = text.char_indices().last().map_or(0, |(index, _)| index);
        let (held, name) = text[..last].rfind('+').map_or((None, text), |at| (Some(&text[..at]), &text[at + 1..]));
        let mut modifiers = Vec::new();
        for modifier in held.into_iter().flat_map(|held| held.split('+')) {
            let modifier = modifier.parse()?;
            if !modifiers.contains(&modifier) {
                modifiers.push(modifier);
            }
        }
        let unknown = || Code::InvalidKey.because(format!("{name:?} is not a key"));
        let mut key = Key::named(name).ok_or_else(unknown)?;
        if modifiers.contains(&Modifier::Shift) {
            key = key.shifted();
        } else if !modifiers.is_empty() && key.name == key.value {
            // Whoever writes Control+A means no Shift.
            key = Key { name: key.name.to_ascii_lowercase(), value: key.value.to_ascii_lowercase() };
        }
        Ok(Chord { modifiers, key })
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.names().join("+").replace(' ', "Space"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chords_are_read_as_people_write_them() {
        let platform = format!("{:?}+a", Modifier::PLATFORM);
        let cases = [
            ("enter", "Enter"),
            ("Esc", "Escape"),
            ("ctrl+A", "Control+a"),
            ("Mod+KeyA", &platform),
            ("Control++", "Control++"),
            ("+", "+"),
            ("Shift+1", "Shift+!"),
            ("cmd+shift+shift+z", "Meta+Shift+Z"),
            ("Shift+Tab", "Shift+Tab"),
            ("space", "Space"),
            ("f12", "F12"),
            ("f", "f"),
            ("é", "é"),
        ];
        for (written, meant) in cases {
            assert_eq!(written.parse::<Chord>().unwrap().to_string(), meant, "{written}");
        }
    }

    #[test]
    fn what_is_no_key_is_refused() {
        for written in ["", "Control+", "+a", "a+b", "Hyper+x", "F13", "hello", "\u{e006}", "\u{7}"] {
            assert_eq!(written.parse::<Chord>().map_err(|error| error.code), Err(Code::InvalidKey), "{written:?}");
        }
    }

    #[test]
    fn text_becomes_a_key_for_each_character() {
        let keys: Vec<_> = Chord::typing("a\r\n\t").unwrap().iter().map(Chord::to_string).collect();
        assert_eq!(keys, ["a", "Enter", "Tab"]);
        assert!(Chord::typing("\u{e006}").is_err());
    }

    #[test]
    fn fuzzed_chords_are_refused_or_read_back_as_they_are_shown() {
        crate::fuzz::fuzz(
            ["Enter", "ctrl+A", "Mod+KeyA", "Control++", "Shift+Digit1", "cmd+shift+z", "f12", "é", "space"],
            |text| {
                let Ok(chord) = text.parse::<Chord>() else { return false };
                assert_eq!(chord.to_string().parse::<Chord>().unwrap(), chord);
                true
            },
        );
    }
}
