//! `request-help`.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::argument::Parsed;
use crate::error::{Code, Result};
use crate::extension::{Answer, Decision};
use crate::page::people::help::{Criteria, clear_outlines, keep_outlined};
use crate::page::target::{Target, resolve};
use crate::session::Tab;
use crate::util::printable;
use crate::verbs::arguments::Message;
use crate::verbs::{Class, Verb};

/// Hand the tab to the person for a step that only they can do, and wait for them
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct RequestHelp {
    /// What they should do, in words for the person
    #[arg(long, value_name = "TEXT")]
    prompt: Parsed<Message>,
    /// An element to outline for them (may be repeated)
    #[arg(long = "target", value_name = "TARGET")]
    #[serde(default, rename = "target")]
    targets: Vec<Target>,
    /// When the step counts as done, as in {"any": [{"url_contains": "/account"}, {"text_exists": "Welcome"}]}
    #[arg(long, value_name = "JSON")]
    #[schemars(extend("contentMediaType" = "application/json"))]
    completion_criteria: Option<Parsed<Criteria>>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Ending {
    Continued,
    Completed,
    Cancelled,
    TimedOut,
    Disabled,
}

#[derive(Serialize)]
pub struct Helped {
    outcome: Ending,
    message: &'static str,
    pub(super) note: Option<String>,
}

impl Verb for RequestHelp {
    const NAME: &str = "request-help";
    const EXAMPLE: &str = "request-help --prompt 'Enter the code from your phone' --target @e4";
    const CLASS: Class = Class::Manage;
    const TIMEOUT: Duration = Duration::from_secs(5 * 60);
    const AWAITS_PERSON: bool = true;
    const QUEUED: bool = false;
    type On = Tab;
    type Output = Helped;

    async fn run(self, tab: Tab) -> Result<Helped> {
        if !tab.session().host.settings().allow_help {
            return Helped::ending_as(Ending::Disabled, "");
        }
        for target in &self.targets {
            resolve(&tab, target).await?;
        }
        if let Some(criteria) = &self.completion_criteria {
            criteria.validate(&tab).await?;
        }
        let completed = async {
            match &self.completion_criteria {
                Some(criteria) => criteria.met_in(&tab).await,
                None => std::future::pending().await,
            }
        };
        let helped = tokio::select! {
            biased;
            why = tab.gone() => Err(why),
            reply = tab.ask_for_help(self.prompt.0.clone()) => reply.and_then(Helped::of),
            () = completed => Helped::ending_as(Ending::Completed, ""),
            never = keep_outlined(&tab, &self.targets) => never,
        };
        if !self.targets.is_empty() {
            clear_outlines(&tab).await;
        }
        helped
    }
}

impl Helped {
    pub(super) fn of(reply: Decision) -> Result<Helped> {
        let outcome = match reply.answer {
            Answer::Yes => Ending::Continued,
            Answer::No => Ending::Cancelled,
            Answer::TimedOut => Ending::TimedOut,
            Answer::Disabled | Answer::Muted => Ending::Disabled,
            Answer::TabChanged => return Err(Code::TabClosed.because("the person closed the tab")),
        };
        Helped::ending_as(outcome, &reply.note)
    }

    /// Only a step that was done is a success, so that `request-help && click` stops otherwise.
    fn ending_as(outcome: Ending, note: &str) -> Result<Helped> {
        let note = Some(printable(note.trim())).filter(|note| !note.is_empty());
        let done = |message| Ok(Helped { outcome, message, note: note.clone() });
        let failed = |code: Code, cause: &str| {
            let remark = note.as_ref().map(|note| format!("; their note: {note:?}")).unwrap_or_default();
            Err(code.because(format!("{cause}{remark}")).with_detail("outcome", outcome).with_detail("note", &note))
        };
        match outcome {
            Ending::Continued => done("continued: the person says that they are done. Take a snapshot to check."),
            Ending::Completed => done("completed: the criteria were met. Take a snapshot before going on."),
            Ending::Cancelled => failed(Code::HelpCancelled, "the person declined"),
            Ending::TimedOut => failed(Code::HelpTimedOut, "no one answered, so no one confirmed anything"),
            Ending::Disabled => failed(Code::HelpDisabled, "requests for help are off, so no one confirmed anything"),
        }
    }
}

impl fmt::Display for Helped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message)?;
        self.note.iter().try_for_each(|note| write!(f, "\nThe person's note: {note:?}"))
    }
}
