//! The verb table as tools, and a tool's arguments as a command's words.

use std::path::{Component, Path, PathBuf};

use clap::{Arg, Args, Command};
use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};

use super::parameter::{Parameter, value_name};
use crate::error::{Code, Error, Result};
use crate::verbs::{Class, Options, Reach, Row, table};

/// Every tool's description is paid for in every prompt, so the default is what most tasks need.
const EVERYDAY: &[&str] = &[
    "session start",
    "session list",
    "session stop",
    "tab list",
    "tab select",
    "tab borrow",
    "tab return",
    "site borrow",
    "navigate",
    "snapshot",
    "find",
    "screenshot",
    "click",
    "fill",
    "select",
    "press",
    "wait",
    "dialog accept",
    "dialog dismiss",
    "request-help",
    "cooperate wait",
    "receipt",
];

/// The verbs without a session that are offered. The others show or disturb what belongs to other agents.
const SESSIONLESS: &[&str] =
    &["session start", "session list", "session stop", "wait-ms", "receipt", "status", "browsers"];

/// Arguments that are not the model's to give: the server makes its own tokens.
const WITHHELD: &[&str] = &["request_id"];

/// Arguments with which a verb that otherwise only reads sends input.
const SENDS_INPUT: &[&str] = &["probe_hover"];

pub struct Tool {
    pub name: String,
    row: &'static Row,
    about: String,
    parameters: Vec<Parameter>,
}

/// A call whose arguments all belong to its tool.
pub struct Call {
    pub row: &'static Row,
    /// Positional ones are in their order.
    arguments: Vec<(Parameter, Value)>,
}

pub fn offered(all: bool) -> Vec<Tool> {
    let is_tool = |row: &&Row| row.reach != Reach::Daemon || SESSIONLESS.contains(&row.name);
    table().filter(is_tool).filter(|row| all || EVERYDAY.contains(&row.name)).map(Tool::of).collect()
}

impl Tool {
    fn of(row: &'static Row) -> Tool {
        let mut verb = (row.arguments)(Command::new(row.name)).disable_help_flag(true);
        verb.build();
        let own = verb.get_arguments().filter(|argument| !argument.is_hide_set() && !is_respelling(&verb, argument));
        let options = Options::augment_args(Command::new("options"));
        let common = options.get_arguments().filter_map(|option| common_option(row, option));
        let mut parameters: Vec<_> = own.cloned().chain(common).map(|argument| Parameter::new(&argument)).collect();
        parameters.retain(|parameter| !WITHHELD.contains(&parameter.name.as_str()));
        let about = verb.get_long_about().or(verb.get_about()).map(ToString::to_string).unwrap_or_default();
        Tool { name: row.name.replace([' ', '-'], "_"), row, about, parameters }
    }

    pub fn describe(&self) -> rmcp::model::Tool {
        let properties = Map::from_iter(self.parameters.iter().map(|it| (it.name.clone(), it.schema())));
        let required = Vec::from_iter(self.parameters.iter().filter(|it| it.is_required()).map(|it| &it.name));
        let only_reads = self.row.class == Class::Read && !SENDS_INPUT.iter().any(|&it| properties.contains_key(it));
        let schema =
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        let hints = ToolAnnotations::new()
            .read_only(only_reads)
            .destructive(self.row.class.is_action() || self.row.name == "session stop")
            .open_world(self.row.reach != Reach::Daemon);
        rmcp::model::Tool::new(self.name.clone(), self.about.clone(), rmcp::model::object(schema)).annotate(hints)
    }

    pub fn read(&self, mut given: Map<String, Value>) -> Result<Call> {
        // Some models fill every property that they do not mean with null.
        given.retain(|_, value| !value.is_null());
        let mut arguments = Vec::new();
        let mut skipped = None;
        for parameter in &self.parameters {
            match (given.remove(&parameter.name), skipped.filter(|_| parameter.is_positional())) {
                (Some(_), Some(earlier)) => return Err(self.refuse(format!("`{}` needs `{earlier}`", parameter.name))),
                (Some(value), None) => {
                    self.check_paths(parameter, &value)?;
                    arguments.push((parameter.clone(), value));
                }
                (None, _) if parameter.is_required() => {
                    return Err(self.refuse(format!("`{}` is missing", parameter.name)));
                }
                (None, _) if parameter.is_positional() => skipped = Some(&parameter.name),
                (None, _) => {}
            }
        }
        match given.keys().next() {
            Some(unknown) => Err(self.refuse(format!("there is no argument {unknown:?}"))),
            None => Ok(Call { row: self.row, arguments }),
        }
    }

    /// Hosts run read-only tools without asking, so those write only in the temporary folder, and have no `overwrite`.
    fn check_paths(&self, parameter: &Parameter, value: &Value) -> Result<()> {
        if self.row.class != Class::Read || !parameter.is_path() {
            return Ok(());
        }
        let folder = std::env::temp_dir();
        let hint = format!("Give a new file in {}.", folder.display());
        for text in parameter.texts(value)? {
            let path: PathBuf = Path::new(&text).components().collect();
            if !path.starts_with(&folder) || path.components().any(|part| part == Component::ParentDir) {
                let cause = format!("{} only reads, so it may not write {text}", self.name);
                return Err(Code::PathNotAllowed.because(cause).with_hint(hint));
            }
        }
        Ok(())
    }

    fn refuse(&self, cause: String) -> Error {
        let names = Vec::from_iter(self.parameters.iter().map(|parameter| parameter.name.as_str())).join(", ");
        Code::InvalidArgument.because(cause).with_hint(format!("The arguments of {} are: {names}.", self.name))
    }
}

/// Whether an option is only another way to write a positional argument, as `--ref @e4` is for `@e4`.
fn is_respelling(verb: &Command, option: &Arg) -> bool {
    let is_same = |other: &&Arg| other.is_positional() && value_name(other) == value_name(option);
    !option.is_positional() && verb.get_arg_conflicts_with(option).iter().any(is_same)
}

/// The common option if it applies to this verb, with help that is short enough to repeat in every tool.
fn common_option(row: &Row, option: &Arg) -> Option<Arg> {
    let has_session = row.reach != Reach::Daemon;
    let help = match option.get_id().as_str() {
        "session" if has_session || ["receipt", "session stop"].contains(&row.name) => "Only if you have several",
        "tab_id" if row.reach >= Reach::Tab => "[default: the current tab]",
        "timeout" if has_session || row.awaits_person => "As in 500ms, 30s or 5m",
        "op_id" if has_session && row.class.is_action() => {
            "Your name for this action; sent again, it does not act twice"
        }
        "overwrite" if ["download", "batch"].contains(&row.name) => "Replace a file that exists",
        "observation" if matches!(row.class, Class::Input | Class::Script) => "Act only if this is still the latest",
        _ => return None,
    };
    Some(option.clone().help(help))
}

impl Call {
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| *value != false)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// The operation that a call of `receipt` asks for.
    pub fn receipt_wanted(&self) -> Option<&str> {
        self.text("op").filter(|_| self.row.name == "receipt")
    }

    /// The command, with the server's own `options` in place of the model's `session`.
    pub fn words(&self, options: impl IntoIterator<Item = String>) -> Result<Vec<String>> {
        let mut words: Vec<_> = self.row.name.split(' ').map(String::from).chain(options).collect();
        let mut positional = vec!["--".to_owned()];
        for (parameter, value) in self.arguments.iter().filter(|(parameter, _)| parameter.name != "session") {
            if parameter.is_positional() { &mut positional } else { &mut words }.extend(parameter.words(value)?);
        }
        Ok([words, positional].concat())
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.arguments.iter().find(|(parameter, _)| parameter.name == name).map(|(_, value)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verbs::Invocation;

    fn words(tool: &str, arguments: Value) -> Result<Vec<String>> {
        let tool = offered(true).into_iter().find(|offered| offered.name == tool).unwrap();
        tool.read(rmcp::model::object(arguments))?.words(None)
    }

    #[test]
    fn the_lists_name_verbs_that_exist() {
        let is_missing = |name: &&&str| table().all(|row| row.name != **name);
        assert_eq!(Vec::from_iter(EVERYDAY.iter().chain(SESSIONLESS).filter(is_missing)), [&""; 0]);
    }

    #[test]
    fn each_tool_has_a_valid_schema_with_a_property_for_each_parameter() {
        for tool in offered(true) {
            let schema = tool.describe().schema_as_json_value();
            assert!(jsonschema::meta::is_valid(&schema) && !tool.about.is_empty(), "{}", tool.name);
            assert_eq!(schema["properties"].as_object().unwrap().len(), tool.parameters.len(), "{}", tool.name);
        }
    }

    /// The way back, from each verb's example to the arguments that a model would send, must lead to the same verb.
    #[test]
    fn each_example_can_be_said_as_a_call() {
        let folder = tempfile::tempdir().unwrap();
        for tool in offered(true) {
            let example = shlex::split(tool.row.example).unwrap();
            let verb = (tool.row.arguments)(Options::augment_args(Command::new("verb")));
            let matches = verb.clone().get_matches_from(&example[tool.row.name.split(' ').count() - 1..]);
            let mut arguments = Map::new();
            for argument in verb.get_arguments() {
                let id = argument.get_id().as_str();
                if matches.value_source(id) == Some(clap::parser::ValueSource::CommandLine) {
                    let mut texts = Vec::from_iter(matches.get_raw(id).unwrap().map(|it| json!(it.to_str())));
                    let value = if texts.len() > 1 { texts.into() } else { texts.remove(0) };
                    let value = if value == "true" { true.into() } else { value };
                    let is_written = tool.row.class == Class::Read && Parameter::new(argument).is_path();
                    let value = if is_written { json!(folder.path().join("new")) } else { value };
                    arguments.insert(Parameter::new(argument).name, value);
                }
            }
            let said = tool.read(arguments).and_then(|call| Invocation::parse(&call.words(None)?));
            assert_eq!(said.unwrap_or_else(|error| panic!("{}: {error}", tool.name)).row.name, tool.row.name);
        }
    }

    #[test]
    fn text_never_becomes_an_option() {
        let said =
            words("tab_create", json!({"url": "--trace=x", "no_active": true, "op_id": "--json", "timeout": null}));
        assert_eq!(said.unwrap(), ["tab", "create", "--no-active", "--op-id=--json", "--", "--trace=x"]);
    }

    #[test]
    fn a_tool_that_reads_writes_only_temporary_files_and_cannot_overwrite() {
        let in_temporary = |name: &str| std::env::temp_dir().join(name);
        assert!(words("snapshot", json!({"save": in_temporary("a")})).is_ok());
        assert_eq!(words("snapshot", json!({"save": in_temporary("../a")})).unwrap_err().code, Code::PathNotAllowed);
        assert!(words("snapshot", json!({"save": in_temporary("a"), "overwrite": true})).is_err());
        assert!(words("download", json!({"target": "a", "overwrite": true})).unwrap().contains(&"--overwrite".into()));
    }

    #[test]
    fn arguments_that_do_not_fit_are_refused_by_name() {
        for (tool, arguments, cause) in [
            ("navigate", json!({}), "`url` is missing"),
            ("navigate", json!({"url": ["a", "b"]}), "`url` must be of type \"string\""),
            ("navigate", json!({"url": "a", "trace": "x"}), "there is no argument \"trace\""),
            ("session_start", json!({"request_id": "1:2"}), "there is no argument \"request_id\""),
            ("session_start", json!({"launch": "no"}), "`launch` must be true or false"),
            ("snapshot", json!({"save": "AGENTS.md"}), "snapshot only reads, so it may not write AGENTS.md"),
        ] {
            assert_eq!(words(tool, arguments).unwrap_err().message, cause);
        }
    }
}
