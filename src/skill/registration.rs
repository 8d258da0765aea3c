//! The MCP server's entry in a harness's settings.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Map, Value, json};

use super::Harness;
use super::harness::Servers;
use crate::caller::text::{NOT_TEXT, decode};
use crate::error::{Code, Context, Result};
use crate::home::write_atomically;
use crate::util::one_line;

const NAME: &str = "tabvalet";

pub enum Registration {
    ByCommand { program: PathBuf, flags: &'static [&'static str] },
    InFile { path: PathBuf, list: &'static str, entry: fn(&str) -> Value },
}

impl Registration {
    /// Nothing where it has to be made by hand.
    pub fn of(harness: &Harness, home: &Path) -> Option<Registration> {
        let in_file =
            |name, list, entry| Registration::InFile { path: harness.settings_folder(home).join(name), list, entry };
        Some(match harness.servers? {
            Servers::Command(flags) => Registration::ByCommand { program: which::which(harness.program).ok()?, flags },
            Servers::File(name) => in_file(name, "mcpServers", |binary| json!({"command": binary, "args": ["mcp"]})),
            Servers::OpenCode => {
                in_file("opencode.json", "mcp", |binary| json!({"type": "local", "command": [binary, "mcp"]}))
            }
        })
    }

    pub fn exists(&self) -> Result<bool> {
        match self {
            Registration::ByCommand { program, .. } => Ok(run(program, &["get", NAME]).is_ok()),
            Registration::InFile { path, list, .. } => {
                Ok(read(path)?.get(*list).is_some_and(|all| all.get(NAME).is_some()))
            }
        }
    }

    pub fn add(&self, binary: &str) -> Result<()> {
        match self {
            Registration::ByCommand { program, flags } => {
                run(program, &[&["add"], *flags, &[NAME, "--", binary, "mcp"]].concat())
            }
            Registration::InFile { path, list, entry } => {
                edit(path, list, |servers| servers.insert(NAME.into(), entry(binary)))
            }
        }
    }

    pub fn remove(&self) -> Result<()> {
        match self {
            Registration::ByCommand { program, flags } => run(program, &[&["remove"], *flags, &[NAME]].concat()),
            Registration::InFile { path, list, .. } => edit(path, list, |servers| servers.shift_remove(NAME)),
        }
    }
}

fn run(program: &Path, words: &[&str]) -> Result<()> {
    let output = Command::new(program).arg("mcp").args(words).stdin(Stdio::null()).output();
    let output = output.or_code(Code::FileError, program.display())?;
    let said = one_line(&String::from_utf8_lossy(&output.stderr), 200);
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| Code::FileError.because(format!("{}: {said}", program.display())))
}

/// A file with comments is refused, since writing it back would lose them.
fn read(path: &Path) -> Result<Map<String, Value>> {
    let bytes = match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.or_code(Code::FileError, path.display())?,
    };
    let text = decode(&bytes).map_err(|_| Code::FileError.because(format!("{}: {NOT_TEXT}", path.display())))?;
    let json = if text.trim().is_empty() { "{}" } else { &text };
    serde_json::from_str(json).or_code(Code::FileError, format_args!("{} is not plain JSON", path.display()))
}

fn edit(path: &Path, list: &str, change: impl FnOnce(&mut Map<String, Value>) -> Option<Value>) -> Result<()> {
    let mut settings = read(path)?;
    let servers = settings.entry(list).or_insert(json!({})).as_object_mut();
    let servers = servers.ok_or_else(|| Code::FileError.because(format!("{}: {list} is no object", path.display())))?;
    change(servers);
    if servers.is_empty() {
        settings.shift_remove(list);
    }
    // Settings are often a link into a repository of dotfiles.
    let real = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
    write_atomically(&real, format!("{:#}\n", Value::Object(settings)).as_bytes())
}
