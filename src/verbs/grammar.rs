//! The command line's grammar, which flows share: from words to a `Request`.

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::{GROUPS, Options, Request, Row, table};
use crate::error::{Code, Context, Error, Result};

impl Request {
    /// `words` follow `tabvalet`.
    pub fn parse(words: &[String]) -> Result<Request> {
        Request::from_matches(&command(Some(words)).try_get_matches_from(words).map_err(|error| refusal(&error))?)
    }

    pub fn from_matches(matches: &ArgMatches) -> Result<Request> {
        let (name, matches) = innermost(matches);
        let row = Row::named(&name)?;
        let options = Options::from_arg_matches(matches).or_code(Code::InvalidArgument, row.name)?;
        Ok(Request::of(row, (row.from_matches)(matches)?, options))
    }

    /// Parses a command line as a shell would split it.
    #[cfg(test)]
    pub fn of_line(line: &str) -> Request {
        Request::parse(&shlex::split(line).unwrap()).unwrap_or_else(|error| panic!("{line}: {error}"))
    }
}

/// The verb's whole name, and its arguments.
pub(super) fn innermost(mut matches: &ArgMatches) -> (String, &ArgMatches) {
    let mut name = Vec::new();
    while let Some((word, inner)) = matches.subcommand() {
        name.push(word);
        matches = inner;
    }
    (name.join(" "), matches)
}

/// The grammar of all verbs. Given the words to parse, it spells out only the verbs that they could mean, which
/// is most of the cost of a quick command.
pub fn command(words: Option<&[String]>) -> Command {
    let is_written = |word: &str| words.is_none_or(|words| words.iter().any(|written| written == word));
    let wants_help = ["-h", "--help", "help"].into_iter().any(is_written);
    let mut root = Options::augment_args(Command::new("tabvalet")).no_binary_name(true).subcommand_required(true);
    for row in table() {
        let (group, last_word) = row.name.split_once(' ').unwrap_or(("", row.name));
        let mut verb = Command::new(last_word);
        if wants_help || is_written(last_word) || is_written(group) {
            let session = if row.takes_session { " -s ID" } else { "" };
            verb = (row.grammar)(verb).after_help(format!("Example:\n  tabvalet {}{session}", row.example));
        }
        root = match GROUPS.iter().find(|(name, _)| *name == group) {
            None => root.subcommand(verb),
            Some(_) if root.find_subcommand(group).is_some() => {
                let order = root.find_subcommand(group).map_or(0, Command::get_display_order);
                root.mut_subcommand(group, |group| group.subcommand(verb).display_order(order))
            }
            Some(&(name, about)) => {
                root.subcommand(Command::new(name).about(about).subcommand_required(true).subcommand(verb))
            }
        };
    }
    root.bin_name("tabvalet")
}

/// A parse failure as a cause and a next step.
pub fn refusal(error: &clap::Error) -> Error {
    if matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) {
        return Code::InvalidArgument.because("help is shown only on the command line");
    }
    let text = error.render().to_string();
    let mut paragraphs = text.split("\n\n").map(|paragraph| crate::util::one_line(paragraph, 400));
    let cause = paragraphs.next().unwrap_or_default();
    let refusal = Code::InvalidArgument.because(cause.trim_start_matches("error: "));
    match paragraphs.find(|paragraph| !paragraph.starts_with("For more information")) {
        Some(advice) => refusal.with_hint(format!("{} (see --help)", advice.trim_start_matches("tip: "))),
        None => refusal,
    }
}
