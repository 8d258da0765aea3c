//! Replacing the content of a field or an editor.

use serde::Deserialize;
use serde_json::json;

use super::delivery::{FirstEvent, Orders};
use super::{Actor, Subject};
use crate::bidi::trace;
use crate::error::Result;

/// What a field holds after it was filled.
#[derive(Debug, Deserialize)]
pub struct Filled {
    /// Masked if it is a secret, and shortened if it is long.
    pub value: String,
    /// The page changed how it is written, and not what it says.
    #[serde(default)]
    pub reformatted: bool,
    /// The editor draws only a part of its text, and only that was compared.
    #[serde(default)]
    pub partial: bool,
    /// Why the form would not accept it.
    #[serde(default)]
    pub invalid: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    /// An input or a textarea that takes text.
    Typed,
    /// A date, a colour or a range.
    Picked,
    /// An editor, all of whose text is to go.
    Editor,
    /// An empty editor, or one block of an editor.
    Part,
}

#[derive(Deserialize)]
struct Field {
    kind: Kind,
}

impl Actor {
    /// Returns what was filled, and what it holds unless a dialog or a new page came before that could be read.
    pub async fn fill(&self, subject: &Subject, value: &str) -> Result<(String, Option<Filled>)> {
        let value = &value.replace("\r\n", "\n").replace('\r', "\n");
        trace::conceal(value);
        self.persist(subject, || self.fill_once(subject, value)).await
    }

    async fn fill_once(&self, subject: &Subject, value: &str) -> Result<(String, Option<Filled>)> {
        let route = self.route_to(subject).await?;
        let sighting =
            self.sight::<Field>(&route, "aimForFill", &json!({"handle": route.node.handle, "value": value})).await?;
        if sighting.secret {
            self.tab.recorder().note_secret(value);
        }
        let (target, kind) = (sighting.target, sighting.more.kind);
        if kind == Kind::Editor {
            self.select_all(&route, &target).await?;
        }
        let first_event = if value.is_empty() { FirstEvent::KeyDown } else { FirstEvent::BeforeInput };
        let args = json!({"value": value, "selected": kind == Kind::Editor});
        let guard = self.post(&route, Orders::new("guardFill", &target, args).starting_with(first_event)).await?;
        let verdict = if kind != Kind::Picked && value.is_empty() {
            // In an empty search box, Backspace would remove the tag before it.
            let erase = [if kind == Kind::Typed { "Delete" } else { "Backspace" }.parse()?];
            guard.deliver(self.devices.strike(&route.node.frame, &erase)).await
        } else if kind != Kind::Picked && self.devices.abilities.inserts_text {
            guard.deliver(self.devices.insert_text(value)).await
        } else {
            guard.stand_in().await
        };
        Ok((target, verdict.outcome()?))
    }
}
