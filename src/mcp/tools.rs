//! The verb table as tools, and a tool's arguments as a request.

use std::path::{Component, PathBuf};

use rmcp::model::ToolAnnotations;
use serde_json::{Map, Value, json};

use super::coercion::{coerce, without_blanks};
use crate::error::{Code, Error, Result};
use crate::verbs::operations::GetReceipt;
use crate::verbs::schema::{self, ObjectSchema};
use crate::verbs::sessions::Stop;
use crate::verbs::{Class, NamedFile, Offered, Options, Reach, Request, Row, table};

/// What the default set takes but does not list, since every prompt pays for it and few tasks need it.
const RARE: &[&str] =
    &["op_id", "observation", "webdriver", "endpoint", "capabilities", "accept_insecure_certs", "policy"];

pub struct Tool {
    pub name: String,
    row: &'static Row,
    arguments: ObjectSchema,
    /// The schemas of the common options that apply to it.
    options: Map<String, Value>,
    /// Whether it is described without its rare properties, and with the first paragraph of each help.
    is_brief: bool,
}

pub fn offered(all: bool) -> Vec<Tool> {
    let least = if all { Offered::OnRequest } else { Offered::ByDefault };
    table().filter(|row| row.offered >= least).map(|row| Tool::of(row, !all)).collect()
}

impl Tool {
    fn of(row: &'static Row, is_brief: bool) -> Tool {
        let mut options = schema::of::<Options>().properties;
        options.retain(|name, schema| {
            help_for_option(row, name).map(|help| schema["description"] = help.into()).is_some()
        });
        Tool { name: row.name.replace([' ', '-'], "_"), row, arguments: (row.schema)(), options, is_brief }
    }

    fn properties(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.arguments.properties.iter().chain(&self.options)
    }

    pub fn describe(&self) -> rmcp::model::Tool {
        let ObjectSchema { description, required, .. } = &self.arguments;
        let mut properties = Map::from_iter(self.properties().map(|(name, schema)| (name.clone(), schema.clone())));
        properties.retain(|name, _| !(self.is_brief && RARE.contains(&name.as_str())));
        for property in properties.values_mut().filter_map(Value::as_object_mut) {
            // Some models refuse a tool with a keyword that they do not know.
            property.shift_remove("contentMediaType");
            if let Some(Value::String(help)) = property.get_mut("description").filter(|_| self.is_brief) {
                help.truncate(help.find("\n\n").unwrap_or(help.len()));
            }
        }
        let schema =
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false});
        let hints = ToolAnnotations::new()
            .read_only(self.row.class == Class::Read && !self.row.may_send_input)
            .destructive(self.row.class.is_action() || self.row.is::<Stop>())
            .open_world(self.row.reach != Reach::Daemon);
        rmcp::model::Tool::new(self.name.clone(), description.clone(), rmcp::model::object(schema)).annotate(hints)
    }

    pub fn read(&self, given: Map<String, Value>) -> Result<Request> {
        let (mut arguments, mut options) = (Map::new(), Map::new());
        for (name, value) in without_blanks(self.row.name, given) {
            let schema = self.arguments.properties.get(&name).or(self.options.get(&name));
            let schema = schema.ok_or_else(|| self.refuse(format!("there is no argument {name:?}")))?;
            let value = coerce(value, schema).ok_or_else(|| self.refuse(mistyped(&name, schema)))?;
            if self.options.contains_key(&name) { &mut options } else { &mut arguments }.insert(name, value);
        }
        if let Some(missing) = self.arguments.required.iter().find(|name| !arguments.contains_key(*name)) {
            return Err(self.refuse(format!("`{missing}` is missing")));
        }
        let request = Request::from_json(self.row, arguments, options).map_err(|error| self.refuse(error.message))?;
        request.check()?;
        request.files().iter().try_for_each(|file| self.permit(file)).map(|()| request)
    }

    /// Hosts run read-only tools without asking, so those write only in the temporary folder, and have no `overwrite`.
    fn permit(&self, file: &NamedFile) -> Result<()> {
        let (Class::Read, NamedFile::Written(path) | NamedFile::WrittenInto(path)) = (self.row.class, file) else {
            return Ok(());
        };
        let (folder, plain) = (std::env::temp_dir(), PathBuf::from_iter(path.components()));
        if plain.starts_with(&folder) && !plain.components().any(|part| part == Component::ParentDir) {
            return Ok(());
        }
        let cause = format!("{} only reads, so it may not write {}", self.name, path.display());
        Err(Code::PathNotAllowed.because(cause).with_hint(format!("Give a new file in {}.", folder.display())))
    }

    fn refuse(&self, cause: String) -> Error {
        let names = Vec::from_iter(self.properties().map(|(name, _)| name.as_str())).join(", ");
        Code::InvalidArgument.because(cause).with_hint(format!("The arguments of {} are: {names}.", self.name))
    }
}

fn mistyped(name: &str, schema: &Value) -> String {
    match &schema.get("items").unwrap_or(schema)["type"] {
        wanted if wanted == "boolean" => format!("`{name}` must be true or false"),
        wanted => format!("`{name}` must be of type {wanted}"),
    }
}

/// Help that is short enough to repeat in every tool, if the common option applies to this verb.
fn help_for_option(row: &Row, name: &str) -> Option<&'static str> {
    let has_session = row.reach != Reach::Daemon;
    Some(match name {
        "session" if row.takes_session || row.is::<GetReceipt>() || row.is::<Stop>() => "Only if you have several",
        "tab_id" if row.reach >= Reach::Tab => "[default: the current tab]",
        "timeout" if has_session || row.awaits_person => "As in 500ms, 30s or 5m",
        "op_id" if has_session && row.class.is_action() => {
            "Your name for this action; sent again, it does not act twice"
        }
        "overwrite" if row.may_overwrite => "Replace a file that exists",
        "observation" if matches!(row.class, Class::Input | Class::Script) => "Act only if this is still the latest",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(tool: &str, arguments: Value) -> Result<Request> {
        offered(true).into_iter().find(|offered| offered.name == tool).unwrap().read(rmcp::model::object(arguments))
    }

    /// What would be sent to the daemon, without the random id.
    fn sent(request: Request) -> Value {
        let mut sent: Value =
            serde_json::from_str(&serde_json::to_string(&request.encode().unwrap()).unwrap()).unwrap();
        sent["id"].take();
        sent
    }

    fn code(read: Result<Request>) -> Option<Code> {
        read.err().map(|error| error.code)
    }

    #[test]
    fn each_tool_has_a_valid_schema_of_plain_properties() {
        let plain = ["type", "description", "enum", "items", "default", "minimum", "maximum"];
        for tool in offered(true) {
            let schema = tool.describe().schema_as_json_value();
            assert!(jsonschema::meta::is_valid(&schema) && !tool.arguments.description.is_empty(), "{}", tool.name);
            let properties = schema["properties"].as_object().unwrap();
            assert_eq!(properties.len(), tool.properties().count(), "{} has two of one name", tool.name);
            for property in properties.values() {
                let is_plain = property.as_object().unwrap().keys().all(|keyword| plain.contains(&keyword.as_str()));
                assert!(is_plain && property["type"].is_string(), "{}: {property}", tool.name);
            }
        }
    }

    #[test]
    fn each_example_can_be_said_as_a_call() {
        for tool in offered(true) {
            let mut example = sent(Request::of_line(tool.row.example));
            if tool.row.class == Class::Read {
                example["arguments"].as_object_mut().unwrap().remove("out");
            }
            let given = ["arguments", "options"].map(|part| example[part].as_object().unwrap().clone());
            let call = tool.read(given.into_iter().flatten().collect());
            assert_eq!(sent(call.unwrap_or_else(|error| panic!("{}: {error}", tool.name))), example);
        }
    }

    #[test]
    fn a_value_of_another_type_is_taken_where_its_meaning_is_clear() {
        for (tool, arguments, line) in [
            ("fill", json!({"target": " @e1", "value": 42, "tab_id": "3"}), "fill @e1 --value 42 --tab-id 3"),
            ("select", json!({"target": "a", "value": "x,y", "timeout": 500}), "select a --value x,y --timeout 500ms"),
            ("click", json!({"target": "a", "modifiers": "Alt,Shift"}), "click a --modifiers Alt --modifiers Shift"),
            ("click", json!({"at": "1,2", "expect": [], "count": null}), "click --at 1,2 --expect []"),
            ("emulate", json!({"device": "iPhone-14", "offline": false}), "emulate --device iphone-14 --offline=false"),
            ("tab_create", json!({"url": "--trace=x", "op_id": "--json"}), "tab create --op-id=--json -- --trace=x"),
        ] {
            assert_eq!(sent(read(tool, arguments).unwrap()), sent(Request::of_line(line)), "{line}");
        }
        assert_eq!(sent(Request::of_line("emulate --offline=false"))["arguments"], json!({"offline": false}));
    }

    #[test]
    fn a_blank_is_absent_unless_it_has_a_meaning() {
        for (tool, arguments, line) in [
            (
                "click",
                json!({"target": "a", "at": "", "count": "", "confirm": "", "session": "", "modifiers": [""]}),
                "click a",
            ),
            ("snapshot", json!({"target": "", "cursor": "", "tab_id": "", "timeout": ""}), "snapshot"),
            ("fill", json!({"target": "a", "value": "", "value_file": "", "replace": ""}), "fill a --value ''"),
            ("fill", json!({"target": "a", "value": "", "value_file": "b"}), "fill a --value-file b"),
            ("select", json!({"target": "a", "value": [""]}), "select a --value ''"),
            ("wait", json!({"text": "", "url": "/a", "state": ""}), "wait --url /a"),
        ] {
            assert_eq!(sent(read(tool, arguments).unwrap()), sent(Request::of_line(line)), "{line}");
        }
    }

    #[test]
    fn the_default_set_takes_what_it_does_not_list() {
        let click = offered(false).into_iter().find(|tool| tool.name == "click").unwrap();
        assert_eq!(click.describe().schema_as_json_value()["properties"].get("op_id"), None);
        let call = click.read(rmcp::model::object(json!({"target": "a", "op_id": "first"})));
        assert_eq!(sent(call.unwrap()), sent(Request::of_line("click a --op-id first")));
    }

    #[test]
    fn a_tool_that_reads_writes_only_temporary_files_and_cannot_overwrite() {
        let in_temporary = |name: &str| std::env::temp_dir().join(name);
        assert_eq!(code(read("snapshot", json!({"save": in_temporary("a")}))), None);
        assert_eq!(code(read("snapshot", json!({"save": in_temporary("../a")}))), Some(Code::PathNotAllowed));
        assert!(read("snapshot", json!({"save": in_temporary("a"), "overwrite": true})).is_err());
        assert!(read("download", json!({"target": "a", "overwrite": true})).unwrap().options.overwrite);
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
            ("click", json!({"target": "a", "count": 4}), "`count`: give a whole number from 1 to 3"),
            ("fill", json!({"target": "a"}), "give --value or --value-file"),
        ] {
            assert_eq!(read(tool, arguments).err().unwrap().message, cause);
        }
    }
}
