//! Replacing the content of a field or an editor.

use std::sync::Mutex;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use super::delivery::{FirstEvent, GuardOptions};
use super::route::Route;
use super::{Actor, Subject};
use crate::bidi::{ContextId, trace};
use crate::error::{Error, Result};
use crate::page::{Handle, script};
use crate::session::{Act, Read};
use crate::util::Locked;

/// A refusal does not wait longer to learn what has opened.
const POPUP_TIMEOUT: Duration = Duration::from_secs(1);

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
#[serde(rename_all = "camelCase")]
struct Field {
    kind: Kind,
    field: Handle,
    one_line: bool,
}

impl Actor {
    /// Returns what was filled, and what it holds unless a dialog or a new page came before that could be read.
    /// With `from_file`, blank lines at the end are left out of a field that holds one line.
    pub async fn fill(&self, subject: &Subject, value: &str, from_file: bool) -> Result<(String, Option<Filled>)> {
        let value = &value.replace("\r\n", "\n").replace('\r', "\n");
        trace::conceal(value);
        let frame = Mutex::new(None);
        let filled = self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            *frame.locked() = Some(route.node.frame.clone());
            self.fill_once(route, value, from_file).await
        });
        let filled = filled.await;
        let frame = frame.locked().take();
        match (filled, frame) {
            (Err(refusal), Some(frame)) => Err(self.with_what_opened(refusal, &frame).await),
            (filled, _) => filled,
        }
    }

    /// A field that refuses text often answers the focus with a picker, which then lies over the page.
    async fn with_what_opened(&self, mut refusal: Error, frame: &ContextId) -> Error {
        let asked = timeout(POPUP_TIMEOUT, script::read::<Option<String>>(&self.tab, frame, Read::OpenedByFocus, &()));
        let Ok(Ok(Some(popup))) = asked.await else { return refusal };
        refusal.message += &format!("; its focus has opened a popup, {popup}");
        refusal
            .with_detail("opened", popup)
            .with_hint("Take a snapshot to use the popup, or close it with `press Escape`.")
    }

    async fn fill_once(&self, mut route: Route, value: &str, from_file: bool) -> Result<(String, Option<Filled>)> {
        let only_line =
            value.split_once('\n').filter(|(_, rest)| from_file && rest.trim().is_empty()).map(|(line, _)| line);
        trace::conceal(only_line.unwrap_or_default());
        let args = json!({"handle": route.node.handle, "value": value, "onlyLine": only_line});
        let sighting = self.sight::<Field>(&route, Act::AimForFill, &args).await?;
        let value = only_line.filter(|_| sighting.more.one_line).unwrap_or(value);
        if sighting.secret {
            self.tab.recorder().note_secret(value);
        }
        let (target, kind) = (sighting.target, sighting.more.kind);
        if kind == Kind::Editor {
            // The target may be a box around the editor, which takes no keys.
            route.node.handle = sighting.more.field;
            self.select_all(&route, &target).await?;
        }
        let first_event = if value.is_empty() { FirstEvent::KeyDown } else { FirstEvent::BeforeInput };
        let args = json!({"value": value, "selected": kind == Kind::Editor});
        let guard =
            self.arm_guard(&route, GuardOptions::new(Act::GuardFill, &target, args).starting_with(first_event)).await?;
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
