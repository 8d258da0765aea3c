//! Replacing the content of a field or an editor.

use std::sync::Mutex;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use ts_rs::TS;

use super::delivery::{FirstEvent, GuardId, GuardOptions, Guarded};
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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "FieldKind")]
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

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
struct Field {
    kind: Kind,
    field: Handle,
    one_line: bool,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
struct AimForFill<'a> {
    handle: &'a Handle,
    value: &'a str,
    /// The value for a field that holds one line.
    only_line: Option<&'a str>,
}
function!(AimForFill<'_>, acts "aimForFill" => Sighting<Field>);

#[derive(Serialize, TS)]
struct GuardFill<'a> {
    #[serde(flatten)]
    guarded: Guarded,
    value: &'a str,
    /// Whether an editor has had its select-all key.
    selected: bool,
}
function!(GuardFill<'_>, acts "guardFill" => GuardId<Filled>);

#[derive(Serialize, TS)]
struct OpenedByFocus;
function!(OpenedByFocus, reads "openedByFocus" => Option<String>);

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
        let asked = timeout(POPUP_TIMEOUT, script::read(&self.tab, frame, &OpenedByFocus));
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
        let sighting = self.sight(&route, &AimForFill { handle: &route.node.handle, value, only_line }).await?;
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
        let (options, selected) = (GuardOptions::new(&target).starting_with(first_event), kind == Kind::Editor);
        let guard = self.arm_guard(&route, options, |guarded| GuardFill { guarded, value, selected }).await?;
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
