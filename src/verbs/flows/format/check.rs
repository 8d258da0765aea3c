//! All that can be known to be wrong with a step before any step runs.

use clap::error::ErrorKind;

use crate::error::{Code, Context, Result};
use crate::page::act::{Chord, Expectations};
use crate::page::target::Target;
use crate::session::policy;
use crate::verbs::flows::{Batch, StartRecording};
use crate::verbs::{Invocation, Reach, Row, Verb, command, refusal, table};

/// Takes the place of a variable that has no value yet.
pub const STAND_IN: &str = "1";

/// Unless the words are final, what is wrong with a value may be the stand-in's fault, and is let pass.
pub fn step(words: &[String], is_final: bool) -> Result<&'static Row, String> {
    let invocation = match command(Some(words)).try_get_matches_from(words) {
        Ok(matches) => Invocation::from_matches(matches).map_err(|error| error.message)?,
        Err(error) => {
            let named = table().find(|row| row.name.split(' ').zip(words).all(|(name, word)| name == word));
            let is_about_a_value = matches!(error.kind(), ErrorKind::InvalidValue | ErrorKind::ValueValidation);
            return named
                .filter(|_| is_about_a_value && !is_final)
                .ok_or_else(|| explain(&error))
                .and_then(may_be_step);
        }
    };
    if invocation.options.session.is_some() {
        return Err("a step runs in the flow's session, so leave --session out".to_owned());
    }
    if is_final {
        check_values(&invocation).map_err(|error| error.message)?;
    }
    may_be_step(invocation.row)
}

fn explain(error: &clap::Error) -> String {
    let refusal = refusal(error);
    let advice = refusal.hint().trim_end_matches(" (see --help)");
    let cause = refusal.message.replace("unrecognized subcommand", "there is no verb");
    if advice.contains("similar") { format!("{cause}; {}", advice.replace("subcommand", "verb")) } else { cause }
}

fn may_be_step(row: &'static Row) -> Result<&'static Row, String> {
    let is_outside_sessions = row.reach == Reach::Daemon && row.name != "wait-ms";
    match is_outside_sessions || [Batch::NAME, StartRecording::NAME].contains(&row.name) {
        true => Err(format!("`{}` cannot be a step; steps are the commands that work inside a session", row.name)),
        false => Ok(row),
    }
}

/// The arguments that a verb parses only when it runs.
fn check_values(Invocation { row, matches, .. }: &Invocation) -> Result<()> {
    for id in matches.ids() {
        matches.try_get_many::<Target>(id.as_str()).into_iter().flatten().flatten().try_for_each(Target::check)?;
    }
    let text = |id: &str| matches.try_get_one::<String>(id).ok().flatten();
    text("key").map(|key| key.parse::<Chord>()).transpose()?;
    if row.class.is_action() {
        text("url").or(text("address")).map(|address| policy::parse_address(address)).transpose()?;
    }
    if let Some(json) = text("expect") {
        Expectations::parse(&serde_json::from_str(json).or_code(Code::InvalidArgument, "--expect is not JSON")?)?;
    }
    Ok(())
}
