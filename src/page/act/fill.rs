//! Entering a value into a field, an editor or another widget.

use std::sync::Mutex;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use ts_rs::TS;

use super::delivery::{FirstEvent, Guard, GuardId, GuardOptions, Guarded, Verdict};
use super::route::{Route, Sighting};
use super::{Actor, Subject};
use crate::bidi::{ContextId, trace};
use crate::error::{Error, Result};
use crate::page::Handle;
use crate::page::script::{self, function};
use crate::util::Locked;

/// A refusal does not wait longer to learn what has opened.
const POPUP_TIMEOUT: Duration = Duration::from_secs(1);

/// What a field holds after it was filled.
#[derive(Debug, Deserialize, TS)]
pub struct Filled {
    /// Masked if it is a secret, and shortened if it is long.
    pub value: String,
    /// The page changed how it is written, and not what it says.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub reformatted: bool,
    /// The editor draws only a part of its text, and only that was compared.
    #[serde(default)]
    #[ts(as = "Option<_>", optional)]
    pub partial: bool,
    /// Why the form would not accept it.
    #[serde(default)]
    #[ts(optional = nullable)]
    pub invalid: Option<String>,
    /// For a combobox: whether an option with that label was picked.
    #[serde(default)]
    #[ts(optional = nullable)]
    pub chosen: Option<bool>,
    /// Why the result could not be read back.
    #[serde(default)]
    #[ts(optional = nullable)]
    pub unconfirmed: Option<String>,
}

/// Which part of a field's text the value replaces.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", content = "text", rename_all = "lowercase")]
pub enum Place {
    Whole,
    /// The selection, which may be empty.
    Caret,
    End,
    /// It must occur once.
    Passage(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "FieldKind")]
enum Kind {
    /// An input or a textarea that takes text.
    Typed,
    /// A date, a colour or a range.
    Picked,
    /// Any other widget.
    Routine,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct Field {
    kind: Kind,
    one_line: bool,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct AimForFill<'a> {
    handle: &'a Handle,
    value: &'a str,
    /// The value for a field that holds one line.
    only_line: Option<&'a str>,
    place: &'a Place,
}
function!(AimForFill<'_>, acts "aimForFill" => Sighting<Field>);

#[derive(Serialize, TS)]
struct GuardFill<'a> {
    #[serde(flatten)]
    guarded: Guarded,
    value: &'a str,
}
function!(GuardFill<'_>, acts "guardFill" => GuardId<Filled>);

#[derive(Serialize, TS)]
struct OpenedByFocus;
function!(OpenedByFocus, reads "openedByFocus" => Option<String>);

impl Actor {
    /// Returns what was filled, and what it holds unless a dialog or a new page came before that could be read.
    /// With `from_file`, blank lines at the end are left out of a field that holds one line.
    pub async fn fill(
        &self,
        subject: &Subject,
        value: &str,
        place: Place,
        from_file: bool,
    ) -> Result<(String, Option<Filled>)> {
        let value = &concealed_lines(value);
        let place = &if let Place::Passage(text) = place { Place::Passage(concealed_lines(&text)) } else { place };
        let frame = Mutex::new(None);
        let filled = self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            *frame.locked() = Some(route.node.frame.clone());
            self.fill_once(route, value, place, from_file).await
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
        let asked = timeout(POPUP_TIMEOUT, script::read(&self.tab, frame, &OpenedByFocus));
        let Ok(Ok(Some(popup))) = asked.await else { return refusal };
        refusal.message += &format!("; its focus has opened a popup, {popup}");
        refusal
            .with_detail("opened", popup)
            .with_hint("Take a snapshot to use the popup, or close it with `press Escape`.")
    }

    async fn fill_once(
        &self,
        route: Route,
        value: &str,
        place: &Place,
        from_file: bool,
    ) -> Result<(String, Option<Filled>)> {
        let only_line =
            value.split_once('\n').filter(|(_, rest)| from_file && rest.trim().is_empty()).map(|(line, _)| line);
        trace::conceal(only_line.unwrap_or_default());
        let sighting = self.sight(&route, &AimForFill { handle: &route.node.handle, value, only_line, place }).await?;
        let value = only_line.filter(|_| sighting.more.one_line).unwrap_or(value);
        if sighting.secret {
            self.tab.recorder().note_secret(value);
        }
        let (target, kind) = (sighting.target, sighting.more.kind);
        if kind == Kind::Routine {
            let filled = self.run_routine(&route, &target).await?.filled;
            return Ok((target, filled));
        }
        let first_event = if value.is_empty() { FirstEvent::KeyDown } else { FirstEvent::BeforeInput };
        let options = GuardOptions::new(&target).starting_with(first_event);
        let guard = self.arm_guard(&route, options, |guarded| GuardFill { guarded, value }).await?;
        let verdict = match kind {
            Kind::Picked => guard.stand_in().await,
            // In an empty search box, Backspace would remove the tag before it.
            _ if value.is_empty() => guard.deliver(self.devices.strike(&route.node.frame, &["Delete".parse()?])).await,
            _ => self.insert_text(guard, value).await,
        };
        Ok((target, verdict.outcome()?))
    }

    pub(super) async fn insert_text<T: DeserializeOwned>(&self, guard: Guard<'_, T>, text: &str) -> Verdict<T> {
        if self.devices.abilities.inserts_text {
            guard.deliver(self.devices.insert_text(text)).await
        } else {
            guard.stand_in().await
        }
    }
}

/// The text with the line breaks that pages use. It is kept out of traces.
fn concealed_lines(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    trace::conceal(&text);
    text
}
