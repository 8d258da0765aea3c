//! One command-line argument as a property of a tool: its JSON Schema, and its JSON value as words.

use std::any::TypeId;
use std::path::PathBuf;

use clap::{Arg, ArgAction};
use serde_json::{Value, json};

use crate::error::{Code, Result};
use crate::session::TabId;

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    argument: Arg,
}

impl Parameter {
    pub fn new(argument: &Arg) -> Parameter {
        // `press --ref` may also be written `--target`, which is what every other tool calls it.
        let spellings = argument.get_long_and_visible_aliases().unwrap_or_default();
        let long = spellings.into_iter().find(|&long| long == "target").or(argument.get_long());
        let name = long.map_or_else(|| value_name(argument), String::from);
        let name = name.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        Parameter { name, argument: argument.clone() }
    }

    pub fn is_required(&self) -> bool {
        self.argument.is_required_set()
    }

    pub fn is_positional(&self) -> bool {
        self.argument.is_positional()
    }

    pub fn is_path(&self) -> bool {
        self.parses_to(&[TypeId::of::<PathBuf>()])
    }

    pub fn schema(&self) -> Value {
        let mut schema = self.item_schema();
        if self.is_list() {
            schema = json!({"type": "array", "items": schema});
        }
        let help = self.argument.get_long_help().or(self.argument.get_help()).map(ToString::to_string);
        let default = self.argument.get_default_values().first().filter(|_| self.takes_value());
        let default = default.map(|default| format!("[default: {}]", default.display()));
        let description = Vec::from_iter(help.into_iter().chain(default)).join(" ");
        if !description.is_empty() {
            schema["description"] = description.into();
        }
        schema
    }

    fn item_schema(&self) -> Value {
        let unsigned = [TypeId::of::<u8>(), TypeId::of::<u16>(), TypeId::of::<u32>(), TypeId::of::<u64>()];
        let other_whole = [TypeId::of::<usize>(), TypeId::of::<i32>(), TypeId::of::<i64>(), TypeId::of::<TabId>()];
        let choices = self.argument.get_possible_values();
        let choices = Vec::from_iter(choices.iter().filter(|it| !it.is_hide_set()).map(|it| it.get_name()));
        if self.parses_to(&[TypeId::of::<bool>()]) {
            json!({"type": "boolean"})
        } else if self.parses_to(&unsigned) || self.parses_to(&other_whole) {
            json!({"type": "integer"})
        } else if self.parses_to(&[TypeId::of::<f64>()]) {
            json!({"type": "number"})
        } else if choices.is_empty() {
            json!({"type": "string"})
        } else {
            json!({"type": "string", "enum": choices})
        }
    }

    /// An option's value is joined to its name, so that no text can pass for another option.
    pub fn words(&self, value: &Value) -> Result<Vec<String>> {
        let long = self.argument.get_long();
        if !self.takes_value() {
            let is_set = value.as_bool().ok_or_else(|| self.must_be("true or false"))?;
            return Ok(long.filter(|_| is_set).map(|long| format!("--{long}")).into_iter().collect());
        }
        let texts = self.texts(value)?.into_iter();
        Ok(texts.map(|text| long.map(|long| format!("--{long}={text}")).unwrap_or(text)).collect())
    }

    pub fn texts(&self, value: &Value) -> Result<Vec<String>> {
        let text = |value: &Value| match value {
            Value::String(text) => Ok(text.clone()),
            Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
            _ if value_name(&self.argument) == "JSON" => Ok(value.to_string()),
            _ => Err(self.must_be(&format!("of type {}", self.item_schema()["type"]))),
        };
        match value {
            Value::Array(items) if self.is_list() => items.iter().map(text).collect(),
            one => Ok(vec![text(one)?]),
        }
    }

    fn must_be(&self, what: &str) -> crate::error::Error {
        Code::InvalidArgument.because(format!("`{}` must be {what}", self.name))
    }

    fn takes_value(&self) -> bool {
        self.argument.get_action().takes_values()
    }

    fn is_list(&self) -> bool {
        matches!(self.argument.get_action(), ArgAction::Append)
    }

    fn parses_to(&self, types: &[TypeId]) -> bool {
        types.iter().any(|id| self.argument.get_value_parser().type_id() == *id)
    }
}

pub fn value_name(argument: &Arg) -> String {
    argument.get_value_names().and_then(<[_]>::first).map_or(argument.get_id().as_str(), |name| name).to_owned()
}
