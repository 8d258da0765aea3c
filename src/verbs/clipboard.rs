//! `clipboard read` and `clipboard write`.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::Tokens;
use super::{Class, NamedFile, Row, Verb, row};
use crate::argument::exactly_one;
use crate::error::{Code, Result};
use crate::session::Turn;
use crate::snapshot::{cut_to_tokens, fence};
use crate::util::printable;

/// As much as a page may copy.
const MOST_CHARACTERS: usize = 1 << 20;

pub static VERBS: &[Row] = &[row::<Read>().open_to_servers(), row::<Write>().open_to_servers()];

/// Show the text that was last copied in this session; the person's clipboard is never read
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Read {
    /// About how many tokens to print; 0 for all
    #[arg(long, value_name = "N", default_value_t)]
    #[serde(default)]
    max_tokens: Tokens,
}

#[derive(Serialize)]
pub struct Held {
    text: String,
    truncated: bool,
}

impl Verb for Read {
    const NAME: &str = "clipboard read";
    const EXAMPLE: &str = "clipboard read";
    const CLASS: Class = Class::Read;
    type On = Turn;
    type Output = Held;

    async fn run(self, turn: Turn) -> Result<Held> {
        let all = turn.session.clipboard.contents().map(|contents| printable(&contents.shown)).unwrap_or_default();
        let text = cut_to_tokens(&all, self.max_tokens.as_usize()).to_owned();
        Ok(Held { truncated: text.len() < all.len(), text })
    }
}

impl fmt::Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Held { text, truncated: false } if text.is_empty() => f.write_str("the session's clipboard holds no text"),
            Held { text, truncated: false } => f.write_str(&fence(text)),
            Held { text, .. } => write!(f, "{}\nThere is more; --max-tokens 0 prints all of it.", fence(text)),
        }
    }
}

/// Put text on the session's own clipboard, for `press Mod+v` or a page's Paste button
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Write {
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
    /// Take the text from this file, or from standard input with -
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Written {
    characters: usize,
}

impl Verb for Write {
    const NAME: &str = "clipboard write";
    const EXAMPLE: &str = "clipboard write 'Dear Ada'";
    const CLASS: Class = Class::Manage;
    type On = Turn;
    type Output = Written;

    fn check(&self) -> Result<()> {
        exactly_one(&[("TEXT", self.text.is_some()), ("--file", self.file.is_some())])
    }

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::read(&self.file)
    }

    async fn run(self, turn: Turn) -> Result<Written> {
        let text = match &self.file {
            Some(path) => turn.call.caller.read_text(path).await?,
            None => self.text.unwrap_or_default(),
        };
        let characters = text.chars().count();
        if characters > MOST_CHARACTERS {
            return Err(
                Code::LimitExceeded.because(format!("the clipboard holds at most {MOST_CHARACTERS} characters"))
            );
        }
        turn.session.clipboard.write_text(text);
        Ok(Written { characters })
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the session's clipboard holds {} characters", self.characters)
    }
}
