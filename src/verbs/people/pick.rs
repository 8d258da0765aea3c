//! `pick`.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::help::Helped;
use crate::argument::Parsed;
use crate::error::{Code, Result};
use crate::page::people::pick::{self, Picked};
use crate::session::Tab;
use crate::snapshot::fence;
use crate::verbs::arguments::Message;
use crate::verbs::see::destination;
use crate::verbs::{Class, NamedFile, Verb};

const MOST_PICKED: usize = 10;

/// Have the person point at the elements that they mean; gives their refs and a picture
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Pick {
    /// What to point at, in words for the person
    #[arg(long, value_name = "TEXT")]
    prompt: Parsed<Message>,
    /// The picture to write [default: a new file in the temporary folder]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Pointed {
    /// The first.
    #[serde(rename = "ref")]
    reference: String,
    picked: Vec<Picked>,
    /// How many more the person clicked.
    left_out: usize,
    text: String,
    note: Option<String>,
    /// Absent if the reply came after `pending`, when the caller that would have written the file had gone.
    path: Option<PathBuf>,
}

impl Verb for Pick {
    const NAME: &str = "pick";
    const EXAMPLE: &str = "pick --prompt 'Which chart do you mean?'";
    const CLASS: Class = Class::Manage;
    const TIMEOUT: Duration = Duration::from_secs(5 * 60);
    const AWAITS_PERSON: bool = true;
    const QUEUED: bool = false;
    type On = Tab;
    type Output = Pointed;

    fn files(&self) -> Vec<NamedFile> {
        NamedFile::written(&self.out)
    }

    async fn run(self, tab: Tab) -> Result<Pointed> {
        let destination = destination(&tab, self.out, "png").await?;
        let decision = tokio::select! {
            biased;
            why = tab.gone() => Err(why),
            decision = tab.ask_to_point(self.prompt.0.clone()) => decision,
        };
        let note = Helped::of(decision?)?.note;
        tab.call().start_clock();
        let (picked, count) = pick::take(&tab, MOST_PICKED).await?;
        let Some(first) = picked.first() else {
            let remark = note.as_ref().map(|note| format!("; their note: {note:?}")).unwrap_or_default();
            let cause = format!("the person pointed at nothing that this session may read{remark}");
            return Err(Code::HelpCancelled.because(cause).with_detail("note", note));
        };
        let path = match destination.save(&pick::picture(&tab, &picked).await?).await {
            Err(gone) if gone.code == Code::Cancelled => None,
            saved => Some(saved?),
        };
        let text = fence(&Vec::from_iter(picked.iter().map(|picked| picked.lines.as_str())).join("\n"));
        Ok(Pointed { reference: first.reference.clone(), left_out: count - picked.len(), picked, text, note, path })
    }
}

impl fmt::Display for Pointed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "The person pointed at:\n{}", self.text)?;
        if self.left_out > 0 {
            writeln!(f, "They pointed at {} more, which are left out.", self.left_out)?;
        }
        self.note.iter().try_for_each(|note| writeln!(f, "The person's note: {note:?}"))?;
        match &self.path {
            Some(path) => write!(f, "A picture is in {}.", path.display()),
            None => write!(f, "For a picture, run `tabvalet screenshot {}`.", self.reference),
        }
    }
}
