//! Reference pages in Markdown, derived from the grammar, the verb table and the error table.

use clap::{Arg, ArgAction, Command};

use crate::error::{Code, Exit};
use crate::verbs::{Reach, Row, table};

const EXITS: &[(Exit, &str)] = &[
    (Exit::Refused, "the caller's error, or a refusal"),
    (Exit::Unreachable, "the daemon or the browser cannot be reached"),
    (Exit::Failed, "the browser or a page script failed"),
    (Exit::TimedOut, "timed out, or still pending"),
    (Exit::VersionSkew, "the daemon is of another version"),
    (Exit::EffectUnknown, "the effect is unknown"),
];

/// Every command, under a heading of this `level`.
pub fn commands(grammar: &Command, level: usize) -> String {
    let heading = "#".repeat(level);
    let mut blocks = vec![
        format!("{heading} Commands"),
        "These options go before or after any verb. A time is written as in `500ms`, `30s` or `5m`.".to_owned(),
        arguments(grammar),
    ];
    for (name, command) in leaves(grammar) {
        blocks.push(format!("{heading}# {name}"));
        let about = command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default();
        let nature = table().find(|row| row.name == name).map(nature).unwrap_or_default();
        blocks.push(format!("{}.{nature}", about.trim_end_matches('.')));
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let examples = Vec::from_iter(help.lines().map(str::trim).filter(|line| line.starts_with("tabvalet ")));
        blocks.push(format!("```sh\n{}\n```", examples.join("\n")));
        blocks.push(arguments(command));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// Every error code, by exit status.
pub fn errors(level: usize) -> String {
    let heading = "#".repeat(level);
    let mut page = format!(
        "{heading} Errors\n\nA failure has a `code`, a `message` with the cause, and a `hint` with the next step. \
         Whatever its code, an action whose `effect_state` is `unknown` exits with 6, unless it is still `pending`.\n"
    );
    for (exit, meaning) in EXITS {
        page += &format!("\n{heading}# Exit {}: {meaning}\n\n| Code | Next step |\n| --- | --- |\n", *exit as u8);
        for code in Code::ALL.iter().filter(|code| code.exit() == *exit) {
            page += &format!("| `{}` | {} |\n", code.name(), cell(code.hint()));
        }
    }
    page
}

/// The commands that can be run, each with its whole name.
pub fn leaves(group: &Command) -> Vec<(String, &Command)> {
    let mut children = Vec::from_iter(group.get_subcommands().filter(|child| !child.is_hide_set()));
    children.sort_by_key(|child| child.get_display_order());
    let mut found = Vec::new();
    for child in children {
        if !child.is_subcommand_required_set() {
            found.push((child.get_name().to_owned(), child));
        }
        found.extend(leaves(child).into_iter().map(|(name, leaf)| (format!("{} {name}", child.get_name()), leaf)));
    }
    found
}

fn nature(row: &Row) -> String {
    let class = format!("{:?}", row.class).to_lowercase();
    let session = if row.reach == Reach::Daemon { "needs no session" } else { "needs a session" };
    format!("\nClass `{class}`; {session}; default timeout {}.", humantime::format_duration(row.timeout))
}

fn arguments(command: &Command) -> String {
    let shown = command.get_arguments().filter(|argument| !argument.is_hide_set());
    let rows: String = shown.map(|it| format!("\n| `{}` | {} |", cell(&spelling(it)), cell(&meaning(it)))).collect();
    if rows.is_empty() { rows } else { format!("| Argument | Meaning |\n| --- | --- |{rows}") }
}

fn spelling(argument: &Arg) -> String {
    let names = argument.get_short().map(|short| format!("-{short}")).into_iter();
    let longs = argument.get_long_and_visible_aliases().unwrap_or_default();
    let names = Vec::from_iter(names.chain(longs.iter().map(|long| format!("--{long}")))).join(", ");
    let choices = Vec::from_iter(argument.get_possible_values().iter().map(|choice| choice.get_name().to_owned()));
    let value =
        if choices.is_empty() { argument.get_value_names().unwrap_or_default().join(" ") } else { choices.join("|") };
    let value = if matches!(argument.get_action(), ArgAction::Append) { value + "..." } else { value };
    match argument {
        _ if !argument.get_action().takes_values() => names,
        _ if argument.is_require_equals_set() => format!("{names}[={value}]"),
        _ if !argument.is_positional() => format!("{names} {value}"),
        _ if argument.is_required_set() => value,
        _ => format!("[{value}]"),
    }
}

fn meaning(argument: &Arg) -> String {
    let help = argument.get_long_help().or(argument.get_help()).map(ToString::to_string);
    let default = argument.get_default_values().first().map(|default| format!("[default: {}]", default.display()));
    let required = (argument.is_required_set() && !argument.is_positional()).then(|| "[required]".to_owned());
    Vec::from_iter([help, default, required].into_iter().flatten()).join(" ")
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('<', "&lt;").replace('\n', " ")
}
