//! Models do not always keep to a schema. This gives a value the type that its property has, where its meaning is clear.

use serde_json::{Map, Value};

/// The properties of which the empty text is a value: it clears a field, or claims that one is clear.
const MAY_BE_EMPTY: &[(&str, &str)] = &[
    ("fill", "value"),
    ("select", "value"),
    ("dialog accept", "text"),
    ("clipboard write", "text"),
    ("assert", "value"),
    ("assert", "exact_text"),
];

/// Some hosts fill every property that the model does not mean with null or an empty text.
pub fn without_blanks(verb: &str, mut given: Map<String, Value>) -> Map<String, Value> {
    let is_empty = |value: &Value| value == "" || value.as_array().is_some_and(|items| items == &[""]);
    let names_file = given.get("value_file").is_some_and(|file| !file.is_null() && !is_empty(file));
    let may_be_empty = |name: &str| !names_file && MAY_BE_EMPTY.contains(&(verb, name));
    given.retain(|name, value| !value.is_null() && (!is_empty(value) || may_be_empty(name)));
    given
}

/// Nothing if the value cannot be of that type.
pub fn coerce(value: Value, schema: &Value) -> Option<Value> {
    match (schema["type"].as_str()?, value) {
        ("array", Value::Array(items)) => items.into_iter().map(|item| coerce(item, &schema["items"])).collect(),
        ("array", one) => Some(vec![coerce(one, &schema["items"])?].into()),
        ("string", Value::String(text)) => {
            // A choice in another letter case, as in `iPhone-14`.
            let mut choices = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
            Some(choices.find(|choice| choice.eq_ignore_ascii_case(&text)).map_or(text.into(), Value::from))
        }
        ("string", scalar @ (Value::Number(_) | Value::Bool(_))) => Some(scalar.to_string().into()),
        ("string", json) if schema["contentMediaType"] == "application/json" => Some(json.to_string().into()),
        ("integer" | "number", Value::String(text)) => text.trim().parse().ok().map(Value::Number),
        ("integer" | "number", fitting @ Value::Number(_)) | ("boolean", fitting @ Value::Bool(_)) => Some(fitting),
        _ => None,
    }
}
