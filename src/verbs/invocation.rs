//! A command's words, parsed. Every front end sends words, so there is one grammar and no wire twin of it.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use super::{GROUPS, Reach, Row, table};
use crate::error::{Code, Context, Error, Result};
use crate::session::TabId;

const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_OP_ID_BYTES: usize = 128;

// Taken before or after any verb.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// The id that `session start` printed [default: $TABVALET_SESSION]
    #[arg(short, long, global = true, value_name = "ID")]
    pub session: Option<String>,
    /// Use this tab instead of the session's current one
    #[arg(long, global = true, value_name = "ID")]
    pub tab_id: Option<TabId>,
    /// How long to wait, as in 500ms, 30s or 5m
    #[arg(long, global = true, value_name = "TIME", value_parser = parse_duration)]
    pub timeout: Option<Duration>,
    /// Your own name for an action: sent again, it returns the first receipt and does not act twice
    #[arg(long, global = true, value_name = "ID", value_parser = parse_op_id)]
    pub op_id: Option<String>,
    /// Act only if this is still the tab's latest observation
    #[arg(long, global = true, value_name = "ID")]
    pub observation: Option<String>,
    /// Replace a file that exists; without it, only one that tabvalet wrote and that is unchanged
    #[arg(long, global = true)]
    pub overwrite: bool,
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress and no remarks
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Write the command's BiDi frames to a file, with secrets masked
    #[arg(long, global = true, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

/// A parser of times in this range. A bare number is milliseconds.
pub fn duration_in(range: RangeInclusive<Duration>) -> impl Fn(&str) -> Result<Duration, String> + Clone {
    move |text| {
        let parsed = text.trim().parse().map(Duration::from_millis).or_else(|_| humantime::parse_duration(text));
        let duration = parsed.map_err(|_| "write a time as in 500ms, 30s or 5m")?;
        let [shortest, longest] = [range.start(), range.end()].map(|&end| humantime::format_duration(end));
        range
            .contains(&duration)
            .then_some(duration)
            .ok_or_else(|| format!("write a time from {shortest} to {longest}"))
    }
}

pub fn parse_duration(text: &str) -> Result<Duration, String> {
    duration_in(Duration::ZERO..=MAX_TIMEOUT)(text)
}

fn parse_op_id(text: &str) -> Result<String, String> {
    let fits =
        (1..=MAX_OP_ID_BYTES).contains(&text.len()) && !text.contains(|c: char| c.is_control() || c.is_whitespace());
    fits.then(|| text.to_owned()).ok_or_else(|| format!("an id is 1 to {MAX_OP_ID_BYTES} bytes without spaces"))
}

pub struct Invocation {
    pub row: &'static Row,
    pub options: Options,
    /// `--op-id`, or a new one.
    pub op_id: String,
    /// What it was parsed from, if that was words.
    pub words: Vec<String>,
    pub(super) matches: ArgMatches,
}

impl Invocation {
    /// `words` follow `tabvalet`.
    pub fn parse(words: &[String]) -> Result<Invocation> {
        let matches = command(Some(words)).try_get_matches_from(words).map_err(|error| refusal(&error))?;
        Ok(Invocation { words: words.to_vec(), ..Invocation::from_matches(matches)? })
    }

    pub fn from_matches(mut matches: ArgMatches) -> Result<Invocation> {
        let mut name = Vec::new();
        while let Some((word, inner)) = matches.remove_subcommand() {
            name.push(word);
            matches = inner;
        }
        let name = name.join(" ");
        let row = table().find(|row| row.name == name);
        let row = row.ok_or_else(|| Code::InvalidArgument.because(format!("there is no verb `{name}`")))?;
        let options = Options::from_arg_matches(&matches).or_code(Code::InvalidArgument, row.name)?;
        if options.tab_id.is_some() && row.reach == Reach::Daemon {
            return Err(Code::InvalidArgument.because(format!("--tab-id does not apply to `{name}`")));
        }
        if options.observation.is_some() && row.reach < Reach::Tab {
            return Err(Code::InvalidArgument.because(format!("--observation does not apply to `{name}`")));
        }
        let op_id = options.op_id.clone().unwrap_or_else(|| crate::util::random_id(10));
        Ok(Invocation { row, options, op_id, words: Vec::new(), matches })
    }

    /// What the command asks for, however it was spelled and whatever it says about output and patience.
    pub(super) fn fingerprint(&self) -> Vec<u8> {
        use sha2::Digest;
        let verb = (self.row.arguments)(Command::new(self.row.name));
        let values =
            verb.get_arguments().map(|argument| self.matches.get_raw(argument.get_id().as_str()).map(Vec::from_iter));
        sha2::Sha256::digest(format!("{:?}", (self.row.name, self.options.tab_id, Vec::from_iter(values)))).to_vec()
    }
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
            let session = if row.reach == Reach::Daemon { "" } else { " -s ID" };
            verb = (row.arguments)(verb).after_help(format!("Example:\n  tabvalet {}{session}", row.example));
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
