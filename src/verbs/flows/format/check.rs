//! All that can be known to be wrong with a step before any step runs.

use clap::ArgMatches;
use clap::error::ErrorKind;

use crate::error::Result;
use crate::page::target::Target;
use crate::verbs::arguments::{Address, Expect, KeyName};
use crate::verbs::grammar::innermost;
use crate::verbs::{Request, Row, command, refusal, table};

/// Takes the place of a variable that has no value yet.
pub const STAND_IN: &str = "1";

/// Unless the words are final, what is wrong with a value may be the stand-in's fault, and is let pass.
pub fn step(words: &[String], is_final: bool) -> Result<&'static Row, String> {
    let matches = match command(Some(words)).try_get_matches_from(words) {
        Ok(matches) => matches,
        Err(error) => {
            let named = table().find(|row| row.name.split(' ').zip(words).all(|(name, word)| name == word));
            let is_about_a_value = matches!(error.kind(), ErrorKind::InvalidValue | ErrorKind::ValueValidation);
            return named
                .filter(|_| is_about_a_value && !is_final)
                .ok_or_else(|| explain(&error))
                .and_then(may_be_step);
        }
    };
    let request = Request::from_matches(&matches).map_err(|error| error.message)?;
    request.check().map_err(|error| error.message)?;
    if request.options.session.is_some() {
        return Err("a step runs in the flow's session, so leave --session out".to_owned());
    }
    if is_final {
        check_values(innermost(&matches).1).map_err(|error| error.message)?;
    }
    may_be_step(request.row)
}

fn explain(error: &clap::Error) -> String {
    let refusal = refusal(error);
    let advice = refusal.hint().trim_end_matches(" (see --help)");
    let cause = refusal.message.replace("unrecognized subcommand", "there is no verb");
    if advice.contains("similar") { format!("{cause}; {}", advice.replace("subcommand", "verb")) } else { cause }
}

fn may_be_step(row: &'static Row) -> Result<&'static Row, String> {
    let refusal = || format!("`{}` cannot be a step; steps are the commands that work inside a session", row.name);
    row.may_be_step.then_some(row).ok_or_else(refusal)
}

/// The arguments that a verb parses only when it runs.
fn check_values(matches: &ArgMatches) -> Result<()> {
    all_of::<Target>(matches).try_for_each(Target::check)?;
    all_of::<KeyName>(matches).try_for_each(|key| key.parse().map(drop))?;
    all_of::<Address>(matches).try_for_each(|address| address.parse().map(drop))?;
    all_of::<Expect>(matches).try_for_each(|conditions| conditions.parse().map(drop))
}

fn all_of<T: Clone + Send + Sync + 'static>(matches: &ArgMatches) -> impl Iterator<Item = &T> {
    matches.ids().flat_map(|id| matches.try_get_many::<T>(id.as_str()).into_iter().flatten().flatten())
}
