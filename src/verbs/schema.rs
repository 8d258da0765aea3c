//! A verb's arguments as JSON: their schema, and the way to and from their type.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{Code, Context, Result};

/// An object's JSON Schema, whose properties each have one `type` and no reference: all that every model accepts.
pub struct ObjectSchema {
    pub description: String,
    pub properties: Map<String, Value>,
    pub required: Vec<String>,
}

fn derived<T: JsonSchema>() -> schemars::Schema {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}

pub fn of<T: JsonSchema>() -> ObjectSchema {
    let mut schema = derived::<T>();
    let mut take = |keyword| schema.remove(keyword).unwrap_or_default();
    let mut properties: Map<_, _> = serde_json::from_value(take("properties")).unwrap_or_default();
    properties.values_mut().for_each(simplify);
    ObjectSchema {
        description: serde_json::from_value(take("description")).unwrap_or_default(),
        required: serde_json::from_value(take("required")).unwrap_or_default(),
        properties,
    }
}

fn simplify(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    // An optional value is "this or null".
    if let Some(Value::Object(inner)) = keywords.shift_remove("anyOf").map(|mut choices| choices[0].take()) {
        inner.into_iter().for_each(|(keyword, value)| _ = keywords.entry(keyword).or_insert(value));
    }
    if let Some(types) = keywords.get_mut("type").filter(|types| types.is_array()) {
        *types = types[0].take();
    }
    // An enum whose variants have comments is a list of schemas.
    if let Some(Value::Array(variants)) = keywords.shift_remove("oneOf") {
        let names_of = |variant: &Value| variant["enum"].as_array().cloned().unwrap_or(vec![variant["const"].clone()]);
        keywords.insert("type".to_owned(), "string".into());
        keywords.insert("enum".to_owned(), variants.iter().flat_map(names_of).collect());
    }
    keywords.get_mut("enum").and_then(Value::as_array_mut).into_iter().for_each(|names| names.retain(Value::is_string));
    keywords.retain(|keyword, value| match keyword.as_str() {
        "format" => false,
        "default" => value.is_string() || value.is_number(),
        "description" => value != "",
        "minimum" => value != 0,
        _ => true,
    });
    keywords.get_mut("items").into_iter().for_each(simplify);
}

fn fields_of(arguments: &impl Serialize) -> Result<Map<String, Value>> {
    serde_json::to_value(arguments).and_then(serde_json::from_value).or_code(Code::InvalidArgument, "the arguments")
}

/// Leaves out what is at its default, so that a daemon that lacks a newer flag still serves a command without it.
pub(super) fn to_json<T: Serialize + JsonSchema>(arguments: &T) -> Result<Map<String, Value>> {
    let (mut fields, schema) = (fields_of(arguments)?, derived::<T>().to_value());
    fields.retain(|name, value| *value != schema["properties"][name]["default"]);
    Ok(fields)
}

pub(super) fn from_json<T: Serialize + DeserializeOwned>(fields: Map<String, Value>) -> Result<T> {
    let arguments = serde_path_to_error::deserialize(&fields).map_err(|error| {
        // Serde loses the path inside a flattened struct.
        let place = error.path().iter().next().map(|name| format!("`{name}`: ")).unwrap_or_default();
        Code::InvalidArgument.because(format!("{place}{}", error.inner()))
    })?;
    // Serde cannot refuse unknown fields of a struct that flattens another.
    let known = fields_of(&arguments)?;
    match fields.keys().find(|name| !known.contains_key(*name)) {
        Some(unknown) => Err(Code::InvalidArgument.because(format!("there is no argument {unknown:?}"))),
        None => Ok(arguments),
    }
}
