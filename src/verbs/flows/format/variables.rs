//! A flow's variables: where their values come from, and which of them are secrets.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::words::{self, Word};
use super::{Fault, name_of};
use crate::argument::Parsed;
use crate::error::Result;
use crate::secrets::mask_known;
use crate::verbs::arguments::Assignment;

// The flags by which a caller gives them.
#[derive(Debug, Clone, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Given {
    /// Give a variable its value (may be repeated)
    #[arg(long = "var", value_name = "NAME=VALUE")]
    #[serde(default, rename = "var")]
    assignments: Vec<Parsed<Variable>>,
    /// Take values from a file of NAME=VALUE lines, or with - from standard input
    #[arg(long, value_name = "FILE")]
    pub var_file: Option<PathBuf>,
}

#[derive(Debug, Clone, Default)]
pub struct Variables {
    values: BTreeMap<String, String>,
    secrets: Vec<String>,
    named_by_flag: Vec<String>,
}

impl Given {
    /// A flag goes before the file, and the file before `inherited`.
    pub async fn gather(
        &self,
        inherited: BTreeMap<String, String>,
        read: impl AsyncFnOnce(&Path) -> Result<Vec<u8>>,
    ) -> Result<Variables> {
        let mut values = inherited;
        if let Some(path) = &self.var_file {
            values.extend(assignments_in(&read(path).await?).map_err(|fault| fault.in_file(&name_of(path)))?);
        }
        let named_by_flag = self.assignments.iter().map(|variable| variable.name.clone()).collect();
        values.extend(self.assignments.iter().map(|variable| (variable.name.clone(), variable.value.clone())));
        Ok(Variables { values, secrets: Vec::new(), named_by_flag })
    }
}

fn assignments_in(bytes: &[u8]) -> Result<Vec<(String, String)>, Fault> {
    let text = words::decode(bytes)?;
    let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty() && !line.starts_with('#'));
    let read = |(line, number): (&str, usize)| {
        let Variable { name, value } =
            line.trim_start_matches("export ").parse::<Variable>().map_err(|why| Fault::at(number, why))?;
        Ok((name, value_in(&value).to_owned()))
    };
    lines.map(read).collect()
}

/// Drops a comment and one pair of quotes. Nothing is expanded or unescaped, because a password may hold any character.
fn value_in(written: &str) -> &str {
    let comment_at =
        |text: &str| text.match_indices('#').map(|(at, _)| at).find(|&at| text[..at].ends_with([' ', '\t']));
    let quoted = ['"', '\''].into_iter().find_map(|quote| {
        let inside = written.trim_start().strip_prefix(quote)?;
        let ends_value = |rest: &str| rest.is_empty() || (rest.trim_start().starts_with('#') && !rest.starts_with('#'));
        inside.match_indices(quote).find(|(at, _)| ends_value(&inside[at + 1..])).map(|(at, _)| &inside[..at])
    });
    quoted.unwrap_or_else(|| written[..comment_at(written).unwrap_or(written.len())].trim())
}

#[derive(Debug, Clone)]
struct Variable {
    name: String,
    value: String,
}

impl std::str::FromStr for Variable {
    type Err = String;

    fn from_str(text: &str) -> Result<Variable, String> {
        let Assignment { name, value } = text.parse()?;
        check_name(name.trim())?;
        Ok(Variable { name: name.trim().to_owned(), value })
    }
}

pub(super) fn check_name(name: &str) -> Result<(), String> {
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then_some(()).ok_or_else(|| "a variable's name has letters, digits and _, and no digit first".to_owned())
}

/// The name and the default of `NAME`, `NAME=VALUE` or `NAME = VALUE`.
pub(super) fn declaration(arguments: &[Word]) -> Result<(String, Option<Word>), String> {
    let declared = match arguments {
        [only] => match only.split_assignment() {
            Some((name, value)) => Some((name, Some(value))),
            None => only.literal().map(|name| (name, None)),
        },
        [name, equals, value] if *equals == Word::of("=") => name.literal().map(|name| (name, Some(value.clone()))),
        _ => None,
    };
    let (name, default) = declared.ok_or("write NAME or NAME=VALUE, with quotes around a value that has spaces")?;
    check_name(&name)?;
    Ok((name, default))
}

impl Variables {
    pub(super) fn declare(&mut self, name: &str, default: Option<&Word>, is_secret: bool) -> Result<(), String> {
        if !self.has(name) {
            let missing = || format!("{name} needs a value; pass --var {name}=… or --var-file FILE");
            let value = default.ok_or_else(missing)?.expand(|name| self.value_of(name));
            self.set(name, value);
        }
        if is_secret {
            self.secrets.push(self.value_of(name).to_owned());
        }
        Ok(())
    }

    pub(super) fn set(&mut self, name: &str, value: String) {
        self.values.insert(name.to_owned(), value);
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub(super) fn value_of(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    pub(super) fn named_by_flag(&self) -> impl Iterator<Item = &String> {
        self.named_by_flag.iter()
    }

    pub(super) fn mask(&self, text: &str) -> String {
        mask_known(text, &self.secrets)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_of_an_env_file_loses_only_its_comment_and_its_quotes() {
        let cases = [
            ("A=plain # the shop's", "plain"),
            ("A=\"two words\"\t# say \"why\"", "two words"),
            ("export A = 'a # b' # c", "a # b"),
            ("A=Ada Lovelace", "Ada Lovelace"),
            ("A=pa#ss$word", "pa#ss$word"),
            ("A=#ff8800", "#ff8800"),
            ("A=\"a\"#b\"", "a\"#b"),
            ("A='it's'", "it's"),
            ("A= # to come", ""),
        ];
        for (line, value) in cases {
            let read = super::assignments_in(line.as_bytes()).ok().unwrap();
            assert_eq!(read, [("A".to_owned(), value.to_owned())], "{line}");
        }
    }
}
