//! `batch`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::format::{Flow, Given, Playback, name_of};
use super::steps::Tally;
use crate::argument::exactly_one;
use crate::caller::Caller;
use crate::error::Result;
use crate::session::Turn;
use crate::verbs::scope::Conductor;
use crate::verbs::{Class, NamedFile, Outcome, Verb};

/// Run several steps in one call, and stop at the first that does not complete
///
/// A step is a command without `tabvalet` and `--session`. No other command of the session comes between them.
/// --timeout is for all of them together, and --tab-id for each that names no tab itself.
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Batch {
    /// The steps, one to an argument or one to a line
    #[arg(value_name = "STEP")]
    #[serde(default, rename = "step")]
    steps: Vec<String>,
    /// Take the steps from a flow file, or with - from standard input
    #[arg(short, long, value_name = "FILE")]
    file: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    variables: Given,
}

impl Verb for Batch {
    const NAME: &str = "batch";
    const EXAMPLE: &str = "batch 'fill @e1 --value Ada' 'click @e2' 'wait --text Saved'";
    /// It sends no input itself; each step passes the gate in its own class.
    const CLASS: Class = Class::Arrange;
    const TIMEOUT: Duration = Duration::from_secs(10 * 60);
    type On = Conductor;
    type Output = Outcome;

    fn check(&self) -> Result<()> {
        exactly_one(&[("STEP", !self.steps.is_empty()), ("--file", self.file.is_some())])
    }

    fn files(&self) -> Vec<NamedFile> {
        [NamedFile::read(&self.file), NamedFile::read(&self.variables.var_file)].concat()
    }

    async fn run(self, conductor: Conductor) -> Result<Outcome> {
        let Turn { call, session, .. } = &conductor.turn;
        let flow = call.within("the steps to be read", self.read(&call.caller)).await?;
        let mut playback = Playback::new(&flow, &session.host.kind().to_string());
        let mut tally = Tally::of(flow.steps.iter().map(|step| (step.line, step.verb)));
        for step in &flow.steps {
            tally.begin_step(call);
            let outcome = match playback.request(step) {
                Ok(request) => conductor.perform(request).await,
                Err(error) => error.into(),
            };
            if !tally.goes_on_after(playback.conclude(step, outcome)) {
                break;
            }
        }
        Ok(tally.into_outcome())
    }
}

impl Batch {
    pub(in crate::verbs) async fn read(&self, caller: &Caller) -> Result<Flow> {
        let variables = self.variables.gather(BTreeMap::new(), async |path| caller.read(path).await).await?;
        let Some(path) = &self.file else {
            return Flow::parse("the batch", self.steps.join("\n").as_bytes(), variables);
        };
        Flow::parse(&name_of(path), &caller.read(path).await?, variables)
    }
}
