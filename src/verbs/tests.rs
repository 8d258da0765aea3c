//! What must hold for every row of the table.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Command};
use serde_json::{Map, Value, json};

use super::*;

fn arguments_of(row: &Row) -> Vec<Arg> {
    let mut verb = (row.grammar)(Command::new(row.name)).disable_help_flag(true);
    verb.build();
    verb.get_arguments().cloned().collect()
}

/// An argument is called in JSON what its flag is, or else its field or its placeholder in the help.
fn property_of<'s>(argument: &Arg, properties: &'s Map<String, Value>) -> Option<(&'s String, &'s Value)> {
    let placeholder = argument.get_value_names().into_iter().flatten().map(|name| name.to_lowercase());
    let mut names =
        argument.get_long().into_iter().chain([argument.get_id().as_str()]).map(String::from).chain(placeholder);
    names.find_map(|name| properties.get_key_value(&name.replace('-', "_")))
}

#[test]
fn the_command_line_is_consistent() {
    command(None).debug_assert();
}

#[test]
fn each_example_is_a_command_of_its_verb() {
    for row in table() {
        let request = Request::of_line(row.example);
        assert_eq!((request.row.name, request.check().err().map(|error| error.message)), (row.name, None));
    }
}

#[test]
fn a_verb_that_can_send_input_is_an_action() {
    for row in table().filter(|row| row.reach == Reach::InputTab) {
        assert!(row.class.is_action(), "{}", row.name);
    }
}

/// It catches a forgotten `#[serde(default)]`, `rename` or `flatten`.
#[test]
fn the_grammar_and_the_schema_of_a_verb_agree() {
    for row in table() {
        let (schema, mut described) = ((row.schema)(), Vec::new());
        for argument in arguments_of(row) {
            let Some((name, property)) = property_of(&argument, &schema.properties) else { continue };
            let place = format!("{} of `{}`", argument.get_id(), row.name);
            described.push(name);
            assert_eq!(schema.required.contains(name), argument.is_required_set(), "whether {place} is required");
            assert_eq!(property["type"] == "array", matches!(argument.get_action(), ArgAction::Append), "{place}");
            if property["type"] != "boolean" {
                let mut choices = Vec::from_iter(argument.get_possible_values().iter().map(|it| json!(it.get_name())));
                let mut offered = property["enum"].as_array().cloned().unwrap_or_default();
                [&mut choices, &mut offered].into_iter().for_each(|names| names.sort_by_key(Value::to_string));
                assert_eq!(offered, choices, "the choices of {place}");
                let default = property.get("default").map(|it| it.as_str().map_or(it.to_string(), String::from));
                let written = argument.get_default_values().first().map(|it| it.display().to_string());
                assert_eq!(default, written, "the default of {place}");
            }
        }
        let lacking = Vec::from_iter(schema.properties.keys().filter(|name| !described.contains(name)));
        assert!(lacking.is_empty(), "`{}` has no argument for {lacking:?}", row.name);
    }
}

#[test]
fn every_flag_reaches_the_daemon_as_it_was_given() {
    let samples = [
        "100",
        "200",
        "text/plain",
        "1",
        "1,2",
        "a.example",
        "a=b",
        "Alt",
        "1m",
        "ws://a.example",
        "127.0.0.1:1",
        r#"{"any":[{"text_exists":"a"}]}"#,
    ];
    for row in table() {
        let example = shlex::split(row.example).unwrap();
        let unused = |long: &&str| !example.contains(&format!("--{long}"));
        for argument in arguments_of(row) {
            let Some(long) = argument.get_long().filter(unused) else { continue };
            let choices = argument.get_possible_values();
            let values =
                choices.iter().map(|choice| choice.get_name()).chain(samples).map(|value| format!("--{long}={value}"));
            let mut flags = values.chain([format!("--{long}")]);
            let request = flags.find_map(|flag| Request::parse(&[&example[..], &[flag]].concat()).ok());
            let request = request.unwrap_or_else(|| panic!("no sample fits --{long} of `{}`", row.name));
            let received = request
                .encode()
                .unwrap()
                .decode()
                .unwrap_or_else(|error| panic!("--{long} of `{}`: {error}", row.name));
            assert_eq!(received.verb.to_json().unwrap(), request.verb.to_json().unwrap(), "--{long} of `{}`", row.name);
        }
    }
}

#[test]
fn no_verb_leaves_a_relation_to_clap_which_mcp_and_the_wire_would_miss() {
    for row in table() {
        let verb = (row.grammar)(Command::new(row.name));
        assert!(verb.get_groups().all(|group| !group.is_required_set()), "`{}`: use Verb::check", row.name);
        for argument in verb.get_arguments() {
            let told = format!("{argument:?}");
            let has_none = ["conflicts", "requires", "r_unless"].map(|field| told.contains(&format!(" {field}: []")));
            assert_eq!(has_none, [true; 3], "{} of `{}`: use Verb::check", argument.get_id(), row.name);
        }
    }
}

/// Another machine gets only the files that `Verb::files` gives, and MCP keeps read-only tools from writing by it.
#[test]
fn each_path_that_a_tool_or_a_server_can_give_is_among_the_verbs_files() {
    for row in table().filter(|row| row.is_open_to_servers || row.offered > Offered::Never) {
        let schema = (row.schema)();
        for argument in
            arguments_of(row).iter().filter(|it| it.get_value_parser().type_id() == std::any::TypeId::of::<PathBuf>())
        {
            let (name, property) = property_of(argument, &schema.properties).unwrap();
            let mut arguments = Request::of_line(row.example).verb.to_json().unwrap();
            arguments
                .insert(name.clone(), if property["type"] == "array" { json!(["marked"]) } else { json!("marked") });
            let request = Request::from_json(row, arguments, Map::new()).unwrap();
            let is_named = format!("{:?}", request.files()).contains("marked");
            assert!(is_named || request.verb.local_only_flag().is_some(), "{name} of `{}`", row.name);
        }
    }
}

#[test]
fn arguments_that_do_not_go_together_are_refused_by_name() {
    for (line, cause) in [
        ("fill a", "give --value or --value-file"),
        ("fill a --value b --value-file c", "--value cannot be used with --value-file"),
        ("evaluate", "give EXPRESSION or --file"),
        ("wait", "give TARGET or --text or --url or --network-idle"),
        ("wait --url a --gone", "--gone needs --text"),
        ("assert a --count 1 --text b", "--count cannot be used with --text"),
        ("assert --value a --url b", "--value needs TARGET"),
        ("screenshot --ref a --full-page", "--full-page cannot be used with TARGET"),
        ("snapshot a --ref b", "TARGET cannot be used with --ref"),
        ("emulate --width 100", "--width needs --height"),
        ("emulate --off --offline=false", "--off cannot be used with --offline"),
        ("session start --headless", "--headless needs --launch or --webdriver or --endpoint"),
        ("session start --launch --profile a", "--profile cannot be used with --launch"),
        ("session start --site a.example --signed-out", "--site cannot be used with --signed-out"),
        ("session stop a --all", "ID cannot be used with --all"),
        ("gateway start --listen 127.0.0.1:1 --cert a", "--cert needs --key"),
        ("status --tab-id 1", "--tab-id does not apply to `status`"),
    ] {
        assert_eq!(Request::of_line(line).check().err().map(|error| error.message).as_deref(), Some(cause), "{line}");
    }
}
