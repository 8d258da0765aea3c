//! What a command came to, as data, and its two renderings: plain text and JSON.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::News;
use crate::error::{Code, Context, Error, Exit, Result};
use crate::session::EffectState;
use crate::util::{is_covert, one_line, printable};

/// What a verb may return: anything with fields and a `Display`, or a finished `Outcome`.
pub trait Output {
    fn into_outcome(self) -> Result<Outcome>;
}

impl<T: Serialize + Display> Output for T {
    fn into_outcome(self) -> Result<Outcome> {
        Outcome::default().with_output(&self)
    }
}

impl Output for Outcome {
    fn into_outcome(self) -> Result<Outcome> {
        Ok(self)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub failure: Option<Failure>,
    /// The verb's output, or a failure's details. `output` gives them back their type.
    pub fields: Map<String, Value>,
    /// The verb's output in words. A failure has none, unless it reports on several parts, as a batch does.
    pub wording: String,
    pub news: News,
    /// The name of its receipt, if it has one.
    pub op_id: Option<String>,
    /// What it did, if it is an action.
    pub effect: Option<EffectState>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    pub code: Code,
    pub message: String,
    pub hint: String,
    /// The code's own, unless an effect is unknown.
    pub exit: Exit,
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Outcome {
        let (code, hint) = (error.code, error.hint().to_owned());
        let failure = Failure { code, message: error.message, hint, exit: code.exit() };
        Outcome { failure: Some(failure), fields: *error.details, ..Outcome::default() }
    }
}

impl From<&Failure> for Error {
    fn from(failure: &Failure) -> Error {
        failure.code.because(&failure.message).with_hint(&failure.hint)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "error: {}: {}\nhint: {}", self.code.name(), self.message, self.hint)
    }
}

impl Outcome {
    /// The answer of a command that goes on running. An action may yet act, so its effect is unknown.
    pub fn pending(message: String, hint: String, op_id: &str, is_action: bool) -> Outcome {
        let (op_id, effect) = (Some(op_id.to_owned()), is_action.then_some(EffectState::Unknown));
        Outcome { op_id, effect, ..Code::Pending.because(message).with_hint(hint).into() }
    }

    /// Adds an action's receipt. An unknown effect makes it a failure with its own exit status and next step.
    pub fn of_action(mut self, op_id: &str, effect: EffectState) -> Outcome {
        if effect == EffectState::Unknown {
            if self.is_ok() {
                self = self.failing(Code::EffectUnknown.because("it was sent, but not seen to arrive"));
            }
            let is_untold =
                |failure: &&mut Failure| failure.exit != Exit::EffectUnknown && failure.code != Code::Pending;
            if let Some(failure) = self.failure.as_mut().filter(is_untold) {
                failure.exit = Exit::EffectUnknown;
                // Moving a tab back is safe to repeat, and has to be.
                if failure.code != Code::ReturnFailed {
                    failure.hint = Code::EffectUnknown.hint().to_owned();
                }
            }
        }
        Outcome { op_id: Some(op_id.to_owned()), effect: Some(effect), ..self }
    }

    /// The same as a failure, whose details include what the verb gave.
    pub fn failing(self, error: Error) -> Outcome {
        let Outcome { failure, mut fields, .. } = error.into();
        fields.extend(self.fields);
        Outcome { failure, fields, wording: String::new(), ..self }
    }

    pub fn is_ok(&self) -> bool {
        self.failure.is_none()
    }

    pub fn code(&self) -> Option<Code> {
        self.failure.as_ref().map(|failure| failure.code)
    }

    pub fn exit(&self) -> Exit {
        self.failure.as_ref().map_or(Exit::Done, |failure| failure.exit)
    }

    /// The verb's output in its own type, or else the failure.
    pub fn output<T: DeserializeOwned>(&self) -> Result<T> {
        if let Some(failure) = &self.failure {
            return Err(failure.into());
        }
        T::deserialize(&self.fields).or_code(Code::VersionSkew, "the reply is not understood")
    }

    pub fn with_output(self, output: &(impl Serialize + Display)) -> Result<Outcome> {
        let Value::Object(fields) = serde_json::to_value(output).or_code(Code::Internal, "the reply")? else {
            return Err(Code::Internal.because("a verb's output must be an object"));
        };
        Ok(Outcome { fields, wording: printable(output.to_string().trim_end()), ..self })
    }

    /// Changes the output of a success, which is then worded afresh. Any other outcome stays as it is.
    pub fn amend<T: Serialize + DeserializeOwned + Display>(&mut self, change: impl FnOnce(&mut T)) {
        let Ok(mut output) = self.output() else { return };
        change(&mut output);
        *self = std::mem::take(self).with_output(&output).unwrap_or_else(Outcome::from);
    }

    /// Changes every text that a page, a person or this machine may have put in it.
    pub fn rewrite(&mut self, change: impl Fn(&mut String)) {
        let failure = self.failure.iter_mut().flat_map(|failure| [&mut failure.message, &mut failure.hint]);
        let notices = self.news.notices.iter_mut().flat_map(|notice| [&mut notice.about, &mut notice.detail]);
        let news = self.news.meanwhile.iter_mut().chain(&mut self.news.new_page).chain(notices);
        failure.chain(news).chain([&mut self.wording]).for_each(&change);
        let mut values = Vec::from_iter(self.fields.values_mut());
        while let Some(value) = values.pop() {
            match value {
                Value::String(text) => change(text),
                Value::Array(items) => values.extend(items),
                Value::Object(fields) => values.extend(fields.values_mut()),
                _ => {}
            }
        }
    }

    /// For standard output after a success, and standard error after a failure.
    pub fn to_text(&self) -> String {
        let head = match &self.failure {
            Some(failure) if self.wording.is_empty() => failure.to_string(),
            _ => self.wording.clone(),
        };
        let News { notices, meanwhile, new_page, .. } = &self.news;
        let new_page = new_page.as_ref().filter(|url| !head.contains(*url));
        // After a success there is nothing more to ask the receipt.
        let op = self.op_id.as_ref().filter(|_| !self.is_ok()).map(|op_id| format!(", op {op_id}"));
        let lines = [
            Some(head).filter(|head| !head.is_empty()),
            (!notices.is_empty())
                .then(|| Vec::from_iter(notices.iter().map(|notice| format!("[{notice}]"))).join("\n")),
            new_page.map(|url| format!("[a new page has loaded: {}]", one_line(url, 300))),
            meanwhile.as_ref().map(|told| format!("Meanwhile:\n{told}")),
            self.effect.map(|effect| format!("[effect_state {effect}{}]", op.unwrap_or_default())),
        ];
        printable(&Vec::from_iter(lines.into_iter().flatten()).join("\n"))
    }

    /// The object that `--json` prints.
    pub fn to_json(&self) -> Map<String, Value> {
        let mut json = Map::from_iter([("ok".to_owned(), self.is_ok().into())]);
        if let Some(Failure { code, message, hint, .. }) = &self.failure {
            let head = [("code", code.name()), ("message", message), ("hint", hint)];
            json.extend(head.map(|(name, text)| (name.to_owned(), text.into())));
        }
        for (name, value) in &self.fields {
            json.entry(name).or_insert_with(|| value.clone());
        }
        if let Ok(Value::Object(news)) = serde_json::to_value(&self.news) {
            json.extend(news);
        }
        json.extend(self.effect.map(|effect| ("effect_state".to_owned(), effect.to_string().into())));
        json.extend(self.op_id.clone().map(|op_id| ("op_id".to_owned(), op_id.into())));
        drop_covert_fields(&mut json);
        json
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::verbs::Exited;

    fn success() -> Outcome {
        Exited::NEVER_RAN.into_outcome().unwrap()
    }

    #[test]
    fn an_unknown_effect_is_never_a_success_and_never_invites_a_retry() {
        let refusal = Outcome::from(Code::TargetCovered.because("a banner is over it"));
        for (outcome, code) in [(success(), Code::EffectUnknown), (refusal, Code::TargetCovered)] {
            let failure = outcome.of_action("a", EffectState::Unknown).failure.unwrap();
            assert_eq!((failure.code, failure.exit), (code, Exit::EffectUnknown));
            assert_eq!(failure.hint, Code::EffectUnknown.hint());
        }
        let pending = Outcome::pending("waiting".into(), "wait".into(), "a", true);
        assert_eq!(pending.of_action("b", EffectState::Unknown).exit(), Exit::TimedOut);
    }

    #[test]
    fn a_new_page_is_in_the_json_also_when_the_text_names_it_already() {
        let news = News { new_page: Some("https://a.example/".to_owned()), ..News::default() };
        let unnamed = Outcome { news, ..success() };
        assert_eq!(unnamed.to_text(), "no daemon was running\n[a new page has loaded: https://a.example/]");
        let named = Outcome { wording: "page https://a.example/".to_owned(), ..unnamed };
        assert_eq!(named.to_text(), "page https://a.example/");
        assert_eq!(named.to_json()["new_page"], "https://a.example/");
    }

    #[test]
    fn a_detail_cannot_pass_for_the_code_or_the_effect() {
        let error = Code::Timeout.because("slow").with_detail("code", "none").with_detail("effect_state", "none");
        let json = Outcome::from(error).of_action("a", EffectState::Committed).to_json();
        assert_eq!([&json["code"], &json["effect_state"]], [&json!("timeout"), &json!("committed")]);
    }

    #[test]
    fn a_code_of_a_later_version_keeps_its_message_and_exit_status() {
        let sent = json!({"failure": {"code": "of_the_future", "message": "m", "hint": "h", "exit": "refused"}});
        let outcome: Outcome = serde_json::from_value(sent).unwrap();
        assert_eq!((outcome.exit(), outcome.to_text()), (Exit::Refused, "error: version_skew: m\nhint: h".to_owned()));
    }
}
