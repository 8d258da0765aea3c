//! `fill-form`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::steps::Tally;
use crate::error::{Code, Result};
use crate::verbs::act::Fill;
use crate::verbs::scope::Conductor;
use crate::verbs::{Class, Outcome, Request, Verb};

const MOST_FIELDS: usize = 200;

/// Set several fields of any kind, in order, and stop at the first that does not take its value
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct FillForm {
    /// Each target, followed by its value: a text, an option's label, or true or false for a box
    #[arg(value_name = "TARGET VALUE", required = true, allow_negative_numbers = true)]
    fields: Vec<String>,
}

impl FillForm {
    fn steps(&self) -> Result<Vec<Fill>> {
        let (pairs, []) = self.fields.as_chunks() else {
            let cause = format!("give a value after each target; {} words make no pairs", self.fields.len());
            return Err(Code::InvalidArgument.because(cause).with_hint("Quote a value that has spaces."));
        };
        if !(1..=MOST_FIELDS).contains(&pairs.len()) {
            return Err(Code::InvalidArgument.because(format!("give 1 to {MOST_FIELDS} fields")));
        }
        pairs.iter().map(|[target, value]| Fill::of_any_kind(target, value)).collect()
    }
}

impl Verb for FillForm {
    const NAME: &str = "fill-form";
    const EXAMPLE: &str = "fill-form e1 'Ada Lovelace' e2 Medium e3 true";
    /// As for `batch`, each step passes the gate in its own class.
    const CLASS: Class = Class::Arrange;
    const TIMEOUT: Duration = Duration::from_secs(10 * 60);
    type On = Conductor;
    type Output = Outcome;

    fn check(&self) -> Result<()> {
        self.steps().map(drop)
    }

    async fn run(self, conductor: Conductor) -> Result<Outcome> {
        let steps = self.steps()?;
        let mut tally = Tally::of((1..=steps.len()).map(|number| (number, <Fill as Verb>::NAME)));
        for step in steps {
            tally.begin_step(&conductor.turn.call);
            if !tally.goes_on_after(conductor.perform(Request::new(step)).await) {
                break;
            }
        }
        Ok(tally.into_unnumbered_outcome())
    }
}
