//! One run of a flow: each step's command with the variables as they are by then, and what its reply means.

use serde_json::{Map, Value};

use super::{BROWSER, Flow, Keep, Step, Variables};
use crate::error::{Code, Error, Result};
use crate::verbs::{Outcome, Request};

pub struct Playback {
    variables: Variables,
}

impl Playback {
    pub fn new(flow: &Flow, browser: &str) -> Playback {
        let mut variables = flow.variables.clone();
        variables.set(BROWSER, browser.to_owned());
        Playback { variables }
    }

    pub fn request(&self, step: &Step) -> Result<Request> {
        Request::parse(&self.words_of(step))
    }

    pub(super) fn words_of(&self, step: &Step) -> Vec<String> {
        step.words.iter().map(|word| word.expand(|name| self.variables.value_of(name))).collect()
    }

    /// Takes in a step's outcome, and returns it without secrets, as a failure unless the flow can go on from it.
    pub fn conclude(&mut self, step: &Step, mut outcome: Outcome) -> Outcome {
        if outcome.is_ok()
            && let Err(error) = self.learn(step, &outcome)
        {
            outcome = outcome.failing(error);
        }
        outcome.rewrite(|text| *text = self.variables.mask(text));
        outcome
    }

    fn learn(&mut self, step: &Step, outcome: &Outcome) -> Result<()> {
        for Keep { name, field } in &step.keeps {
            let reply = outcome.to_json();
            let value = look_up(&reply, field).ok_or_else(|| not_in_reply(field, &reply))?;
            self.variables.set(name, as_text(value));
        }
        Ok(())
    }
}

/// A path's parts are names, positions in a list, or `name=text` for the first entry whose field holds the text.
fn look_up<'r>(reply: &'r Map<String, Value>, path: &str) -> Option<&'r Value> {
    let mut parts = path.split('.');
    let top = reply.get(parts.next()?)?;
    let found = parts.try_fold(top, |value, part| match (value.as_array(), part.split_once('=')) {
        (Some(list), Some((name, text))) => {
            list.iter().find(|entry| entry.get(name).is_some_and(|field| as_text(field).contains(text)))
        }
        (Some(list), None) => list.get(part.parse::<usize>().ok()?),
        (None, _) => value.get(part),
    });
    found.filter(|value| !value.is_null())
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn not_in_reply(field: &str, reply: &Map<String, Value>) -> Error {
    let names = Vec::from_iter(reply.keys().map(String::as_str)).join(", ");
    Code::ExpectationFailed
        .because(format!("the step ran, but its reply has no {field} to keep; its fields are {names}"))
        .with_hint("The same command with --json shows the whole reply.")
}
