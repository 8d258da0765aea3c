//! `bidi-schema/`, as one document.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Map, Value, json};

/// Each method's entry, and the shared definitions, by name.
pub static DEFINITIONS: LazyLock<Map<String, Value>> = LazyLock::new(|| {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("bidi-schema")).unwrap();
    let files = files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "json");
    let texts = files.map(|path| std::fs::read_to_string(path).unwrap().replace("common.json#", "#"));
    texts.flat_map(|text| serde_json::from_str::<Value>(&text).unwrap()["$defs"].as_object().unwrap().clone()).collect()
});

/// `part` is `params` or `result`.
pub fn part_of(method: &str, part: &str) -> &'static Value {
    &DEFINITIONS.get(method).unwrap_or_else(|| panic!("bidi-schema/ lacks {method}"))["$defs"][part]
}

#[track_caller]
pub fn assert_valid(schema: &Value, instance: &Value, what: &str) {
    let shared: Map<_, _> = DEFINITIONS.clone().into_iter().filter(|(name, _)| !name.contains('.')).collect();
    let validator = jsonschema::validator_for(&json!({"$defs": shared, "allOf": [schema]})).unwrap();
    if let Err(error) = validator.validate(instance) {
        panic!("{what} at {}: {error}\n{instance}", error.instance_path());
    }
}

/// The least that a browser may send under this schema.
pub fn least_instance(schema: &Value) -> Value {
    let mut instance = match (&schema["$ref"], &schema["enum"][0], &schema["anyOf"][0]) {
        (Value::String(name), ..) => least_instance(&DEFINITIONS[name.rsplit('/').next().unwrap()]),
        (_, first @ Value::String(_), _) => first.clone(),
        (_, _, first @ Value::Object(_)) => least_instance(first),
        _ => match schema["type"].as_str() {
            Some("object") => json!({}),
            Some("array") => json!([]),
            Some("string") => json!("a"),
            Some("boolean") => json!(false),
            Some(_) => json!(0),
            None => Value::Null,
        },
    };
    for name in schema["required"].as_array().into_iter().flatten().flat_map(Value::as_str) {
        instance[name] = least_instance(&schema["properties"][name]);
    }
    instance
}
