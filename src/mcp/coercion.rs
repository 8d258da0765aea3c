//! Models do not always keep to a schema. This gives a value the type that its property has, where its meaning is clear.

use serde_json::Value;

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
