//! The docs and the skill say nothing that the command line does not accept.

use std::path::{Path, PathBuf};

use clap::error::{ContextKind, ErrorKind};
use tabvalet::skill::reference;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_reference_is_fresh() {
    let head = "# Reference\n\nThis page is generated from the verb table and the error table. To renew it, run\n\
                `UPDATE_REFERENCE=1 scripts/test front::docs`.\n";
    let fresh = [head, &reference::commands(&tabvalet::cli::command(None), 2), &reference::errors(2)].join("\n");
    let path = Path::new(ROOT).join("docs/reference.md");
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let is_fresh = std::fs::read_to_string(path).unwrap() == fresh;
    assert!(is_fresh, "docs/reference.md is stale: run `UPDATE_REFERENCE=1 scripts/test front::docs`");
}

#[test]
fn every_command_that_is_shown_parses() {
    let (mut count, mut faults) = (0, Vec::new());
    for page in ["", "docs", "skill", "src/mcp"].into_iter().flat_map(pages_in) {
        let shown = commands_in(&std::fs::read_to_string(&page).unwrap());
        count += shown.len();
        let name = page.strip_prefix(ROOT).unwrap().display();
        faults.extend(shown.iter().filter_map(|it| Some(format!("{name}: tabvalet {}: {}", it.text, it.fault()?))));
    }
    assert!(faults.is_empty() && count > 50, "of {count} commands:\n{}", faults.join("\n"));
}

#[test]
fn a_wrong_command_is_noticed_wherever_it_stands() {
    let page = "Run `tabvalet sesion\nstart` or `tabvalet tab borrow`, see `tabvalet VERB -h`.\n```sh\nID=$(tabvalet session start --nope)\n\
                tabvalet status | jq . # tabvalet is fine\n$ tabvalet navigate \\\n  a b\ntabvalet navigate\n```";
    let faulty = commands_in(page).into_iter().map(|shown| shown.fault().is_some());
    assert_eq!(Vec::from_iter(faulty), [true, false, false, true, false, true, true]);
}

fn pages_in(folder: &str) -> impl Iterator<Item = PathBuf> {
    let paths = std::fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"))
}

struct Shown {
    /// What follows `tabvalet`.
    text: String,
    /// A sentence may name a command without all that it needs, or with a PLACEHOLDER.
    in_prose: bool,
}

impl Shown {
    fn fault(&self) -> Option<String> {
        let Some(words) = shlex::split(&self.text) else { return Some("its quotes do not match".to_owned()) };
        // `ID` and `N` stand for a session's id or for a number.
        let words = words.iter().map(|word| if ["ID", "N"].contains(&word.as_str()) { "1" } else { word });
        let error = match tabvalet::cli::command(None).try_get_matches_from(words) {
            Ok(_) if self.in_prose => return None,
            // A command that runs without the daemon makes no request.
            Ok(matches) => {
                return tabvalet::verbs::Request::from_matches(&matches).ok()?.check().err().map(|it| it.message);
            }
            Err(error) => error,
        };
        let unfit = error.get(ContextKind::InvalidValue).or(error.get(ContextKind::InvalidSubcommand));
        let is_placeholder = |word: String| word.len() > 1 && word.chars().all(|c| c.is_ascii_uppercase());
        match error.kind() {
            _ if self.in_prose && unfit.is_some_and(|word| is_placeholder(word.to_string())) => None,
            ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => None,
            ErrorKind::MissingRequiredArgument | ErrorKind::MissingSubcommand if self.in_prose => None,
            _ => Some(tabvalet::verbs::refusal(&error).message),
        }
    }
}

fn commands_in(markdown: &str) -> Vec<Shown> {
    let mut shown = Vec::new();
    for (index, part) in markdown.split("```").enumerate() {
        let in_prose = index % 2 == 0;
        let code: Vec<String> = match in_prose {
            true => {
                part.split('`').skip(1).step_by(2).map(|span| span.replace('\n', " ").replace("\\|", "|")).collect()
            }
            false => part.replace("\\\n", " ").lines().map(String::from).collect(),
        };
        let commands = code.iter().flat_map(|line| simple_commands(line));
        shown.extend(commands.filter_map(|command| Some(Shown { text: after_program(command)?, in_prose })));
    }
    shown
}

/// A line of shell, cut at its operators and before its comment.
fn simple_commands(line: &str) -> Vec<&str> {
    let line = if line.starts_with('#') { "" } else { line };
    let mut quote = None;
    let is_operator = |c: char| {
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '\'' || c == '"' => quote = Some(c),
            _ => {}
        }
        quote.is_none() && "|&;()<>".contains(c)
    };
    line.split(is_operator).collect()
}

fn after_program(command: &str) -> Option<String> {
    let (before, rest) = command.split_once("tabvalet ")?;
    let is_lead_in = |word: &str| word == "$" || word.contains('=');
    let is_program = before.split_whitespace().all(is_lead_in) && (before.is_empty() || before.ends_with(' '));
    is_program.then(|| rest.to_owned())
}
