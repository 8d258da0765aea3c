//! What a command came to, in both of its renderings.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Code, Context, Error, Exit, Result};
use crate::session::EffectState;
use crate::util::{is_covert, printable};

/// What a verb may return: anything with both renderings, or a finished `Outcome`.
pub trait Output {
    fn render(self) -> Result<Outcome>;
}

impl<T: Serialize + Display> Output for T {
    fn render(self) -> Result<Outcome> {
        let Value::Object(fields) = serde_json::to_value(&self).or_code(Code::Internal, "the reply")? else {
            return Err(Code::Internal.because("a verb's output must be an object"));
        };
        let json = Map::from_iter([("ok".to_owned(), true.into())].into_iter().chain(fields));
        Ok(Outcome { status: Exit::Done as u8, json, text: printable(self.to_string().trim_end()) })
    }
}

impl Output for Outcome {
    fn render(self) -> Result<Outcome> {
        Ok(self)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub status: u8,
    pub json: Map<String, Value>,
    /// For standard output after a success, and standard error after a failure.
    pub text: String,
}

impl Outcome {
    /// `action` is the operation id and effect of a command that is one.
    pub fn new(result: Result<Outcome>, action: Option<(&str, EffectState)>) -> Outcome {
        let in_doubt = matches!(action, Some((_, EffectState::Unknown)));
        let mut outcome = match result {
            Ok(output) if in_doubt && output.is_ok() => {
                let mut error = Code::EffectUnknown.because("it was sent, but not seen to arrive");
                *error.details = output.json;
                Outcome::failure(error, true)
            }
            Ok(output) => output,
            Err(error) => Outcome::failure(error, in_doubt),
        };
        drop_covert_fields(&mut outcome.json);
        outcome.text += &super::meanwhile::written(&outcome.json);
        if let Some((op_id, effect)) = action {
            outcome.json.insert("effect_state".to_owned(), effect.to_string().into());
            outcome.json.insert("op_id".to_owned(), op_id.into());
            outcome.text = format!("{}\n[effect_state {effect}, op {op_id}]", outcome.text).trim_start().to_owned();
        }
        outcome
    }

    fn failure(error: Error, in_doubt: bool) -> Outcome {
        let (exit, hint) = match in_doubt {
            true => (Exit::EffectUnknown, Code::EffectUnknown.hint()),
            false => (error.code.exit(), error.hint()),
        };
        let text = printable(&format!("error: {error}\nhint: {hint}"));
        let head: [(_, Value); 4] = [
            ("ok", false.into()),
            ("code", error.code.name().into()),
            ("message", error.message.as_str().into()),
            ("hint", hint.into()),
        ];
        let mut json = Map::from_iter(head.map(|(name, value)| (name.to_owned(), value)));
        for (name, value) in *error.details {
            json.entry(name).or_insert(value);
        }
        Outcome { status: exit as u8, json, text }
    }

    pub fn is_ok(&self) -> bool {
        self.status == Exit::Done as u8
    }

    /// The error that this outcome reports, without its details.
    pub fn error(&self) -> Option<Error> {
        let code = Code::named(self.field("code")?).unwrap_or(Code::VersionSkew);
        Some(code.because(self.field("message")?).with_hint(self.field("hint")?))
    }

    /// A text field of the JSON reply, such as `code` or `effect_state`.
    pub fn field(&self, name: &str) -> Option<&str> {
        self.json.get(name)?.as_str()
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Outcome {
        Outcome::new(Err(error), None)
    }
}

/// JSON escapes control characters by itself, and would carry these as they are.
fn drop_covert_fields(fields: &mut Map<String, Value>) {
    if fields.keys().any(|name| name.contains(is_covert)) {
        *fields =
            std::mem::take(fields).into_iter().map(|(name, value)| (name.replace(is_covert, ""), value)).collect();
    }
    fields.values_mut().for_each(drop_covert);
}

fn drop_covert(value: &mut Value) {
    match value {
        Value::String(text) if !text.is_ascii() => text.retain(|c| !is_covert(c)),
        Value::Array(items) => items.iter_mut().for_each(drop_covert),
        Value::Object(fields) => drop_covert_fields(fields),
        _ => {}
    }
}
