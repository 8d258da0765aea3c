//! Kinds of argument that several verbs take.
//!
//! An address, a key and `--expect` are parsed when the verb runs, so that a fault has its own code and a receipt.
//! A flow finds them by their types, to check them before any step runs.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::argument::Count;
use crate::error::{Code, Context, Result};
use crate::page::act::{Chord, Expectations};
use crate::session::policy;
use crate::snapshot::DEFAULT_TOKENS;
use crate::util::printable;

const MAX_WORDS_CHARS: usize = 1000;

/// A budget for a reply; 0 is no limit.
pub type Tokens = Count<{ DEFAULT_TOKENS as u32 }>;

macro_rules! parsed_late {
    ($($name:ident),*) => {$(
        #[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
        pub struct $name(pub String);

        impl From<String> for $name {
            fn from(text: String) -> $name {
                $name(text)
            }
        }
    )*};
}

parsed_late!(Address, KeyName, Expect);

impl Address {
    pub fn parse(&self) -> Result<Url> {
        policy::parse_address(&self.0)
    }
}

impl KeyName {
    pub fn parse(&self) -> Result<Chord> {
        self.0.parse()
    }
}

impl Expect {
    pub fn parse(&self) -> Result<Expectations> {
        Expectations::parse(&serde_json::from_str(&self.0).or_code(Code::InvalidArgument, "--expect is not JSON")?)
    }
}

/// What an agent says to the person.
#[derive(Debug, Clone)]
pub struct Message(pub String);

impl FromStr for Message {
    type Err = String;

    fn from_str(text: &str) -> Result<Message, String> {
        let words = printable(text).trim().to_owned();
        let fits = (1..=MAX_WORDS_CHARS).contains(&words.chars().count());
        let unfit = || format!("the person reads this: write 1 to {MAX_WORDS_CHARS} characters");
        fits.then_some(Message(words)).ok_or_else(unfit)
    }
}

/// `NAME=VALUE`.
#[derive(Debug, Clone)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

impl FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Assignment, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
        Ok(Assignment { name: name.to_owned(), value: value.to_owned() })
    }
}
