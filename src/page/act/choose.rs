//! Checking boxes and choosing options.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::delivery::{FirstEvent, GuardId, GuardOptions, Guarded};
use super::route::{Route, Sighting};
use super::wait::ElementStates;
use super::{Actor, Click, Subject};
use crate::error::{Code, Result};
use crate::page::script::{self, function};
use crate::page::{Handle, Node};

/// Bounds the work on a list whose choices cannot be taken out.
const MOST_CHOICES_REMOVED: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ListKind")]
enum Kind {
    /// A `<select>`.
    Native,
    /// A combobox whose options follow from what is typed into it.
    Search,
    /// A combobox that opens on a click.
    Popup,
    /// A list box that is always open.
    List,
}

#[derive(Deserialize, TS)]
struct List {
    list: Handle,
    kind: Kind,
}

#[derive(Deserialize, TS)]
struct ListState {
    open: bool,
    /// Of the option that the value names, as far as that is known before the list is open.
    label: String,
    /// Whether that option is chosen already.
    held: bool,
}

#[derive(Deserialize, TS)]
struct AriaOption {
    option: Handle,
    label: String,
    /// Part of a multiple choice already, so that a click would take it out.
    kept: bool,
}

#[derive(Serialize, TS)]
struct RequireChecked<'a> {
    handle: &'a Handle,
    wanted: bool,
}
function!(RequireChecked<'_>, reads "requireChecked" => ());

#[derive(Serialize, TS)]
struct AimForSelect<'a> {
    handle: &'a Handle,
    values: &'a [String],
}
function!(AimForSelect<'_>, acts "aimForSelect" => Sighting<List>);

#[derive(Serialize, TS)]
struct GuardSelect<'a> {
    #[serde(flatten)]
    guarded: Guarded,
    values: &'a [String],
}
function!(GuardSelect<'_>, acts "guardSelect" => GuardId<Vec<String>>);

#[derive(Serialize, TS)]
struct AriaListState<'a> {
    handle: &'a Handle,
    value: &'a str,
}
function!(AriaListState<'_>, reads "ariaListState" => ListState);

#[derive(Serialize, TS)]
struct FindAriaOption<'a> {
    handle: &'a Handle,
    value: &'a str,
}
function!(FindAriaOption<'_>, reads "ariaOption" => AriaOption);

#[derive(Serialize, TS)]
struct RequireChosen<'a> {
    handle: &'a Handle,
    label: &'a str,
}
function!(RequireChosen<'_>, reads "requireChosen" => ());

/// Returns what to click to remove a choice that is not among the labels.
#[derive(Serialize, TS)]
struct SurplusChoice<'a> {
    handle: &'a Handle,
    labels: &'a [String],
}
function!(SurplusChoice<'_>, reads "surplusChoice" => Option<Handle>);

#[derive(Serialize, TS)]
struct RequireOnlyChosen<'a> {
    handle: &'a Handle,
    labels: &'a [String],
}
function!(RequireOnlyChosen<'_>, reads "requireOnlyChosen" => Vec<String>);

impl Actor {
    /// Returns what the box is, and whether it could be read back. One that is as wanted already is left alone.
    pub async fn set_checked(&self, subject: &Subject, wanted: bool) -> Result<(String, bool)> {
        let (node, before) = self.retry(subject, || self.toggle(subject, wanted)).await?;
        // A box that was mixed may need a second click.
        if before.checked == "mixed" && ElementStates::of(&self.tab, &node).await?.checked == !wanted {
            self.retry(subject, || self.toggle(subject, wanted)).await?;
        }
        let known = Subject::Known(node.clone());
        let require = RequireChecked { handle: &node.handle, wanted };
        let taken = self.retry(&known, || script::read(&self.tab, &node.frame, &require));
        Ok((before.target, was_read_back(taken.await)?))
    }

    async fn toggle(&self, subject: &Subject, wanted: bool) -> Result<(Node, ElementStates)> {
        let route = self.route_to(subject).await?;
        let states = ElementStates::of(&self.tab, &route.node).await?;
        let target = &states.target;
        if states.checked.is_null() {
            return Err(Code::WrongTarget.because(format!("{target} is not a checkbox, a radio button or a switch")));
        }
        if states.checked == wanted {
            self.expectations.check(&self.tab).await?;
        } else if states.radio && !wanted {
            return Err(
                Code::WrongTarget.because(format!("{target} is unchecked only by checking another in its group"))
            );
        } else {
            self.click_once(&route, &Click::PLAIN).await?;
        }
        Ok((route.node, states))
    }

    /// Makes these the chosen options. Returns what the list is, and their labels if they could be read back.
    pub async fn select(&self, subject: &Subject, values: &[String]) -> Result<(String, Option<Vec<String>>)> {
        self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            let sighting = self.sight(&route, &AimForSelect { handle: &route.node.handle, values }).await?;
            let (target, List { list, kind }) = (sighting.target, sighting.more);
            let route = Route { node: Node { handle: list, ..route.node }, ..route };
            let labels = match kind {
                Kind::Native => {
                    let options = GuardOptions::new(&target).starting_with(FirstEvent::KeyDown);
                    let guard = self.arm_guard(&route, options, |guarded| GuardSelect { guarded, values }).await?;
                    guard.stand_in().await.outcome()?
                }
                _ => self.select_by_hand(&route.node, kind, values).await?,
            };
            Ok((target, labels))
        })
        .await
    }

    async fn select_by_hand(&self, list: &Node, kind: Kind, values: &[String]) -> Result<Option<Vec<String>>> {
        let subject = &Subject::Known(list.clone());
        let part = |handle| Subject::Known(Node { handle, frame: list.frame.clone() });
        let (tab, frame, handle) = (&self.tab, &list.frame, &list.handle);
        let mut labels = Vec::new();
        for value in values {
            let state = script::read(tab, frame, &AriaListState { handle, value }).await?;
            if state.held {
                labels.push(state.label);
                continue;
            }
            match kind {
                Kind::Search => drop(self.fill(subject, value, false).await?),
                Kind::Popup if !state.open => drop(self.click(subject, &Click::PLAIN).await?),
                _ => {}
            }
            // Options come and go while a list loads, so each attempt looks for its option anew.
            let picked = self.retry(&Subject::Middle, || async {
                let option = script::read(tab, frame, &FindAriaOption { handle, value }).await?;
                if !option.kept {
                    self.click_once(&self.route_to(&part(option.option)).await?, &Click::PLAIN).await?;
                }
                Ok(option.label)
            });
            let label = picked.await?;
            let require = RequireChosen { handle, label: &label };
            let shown = self.retry(subject, || script::read(tab, frame, &require));
            if !was_read_back(shown.await)? && labels.len() + 1 == values.len() {
                return Ok(None);
            }
            labels.push(label);
        }
        let mut last_removed = None;
        for _ in 0..MOST_CHOICES_REMOVED {
            let surplus =
                script::read(tab, frame, &SurplusChoice { handle, labels: &labels }).await.unwrap_or_default();
            let Some(remover) = surplus.filter(|remover| last_removed.as_ref() != Some(remover)) else { break };
            self.click(&part(last_removed.insert(remover).clone()), &Click::PLAIN).await?;
        }
        let require = RequireOnlyChosen { handle, labels: &labels };
        match self.retry(subject, || script::read(tab, frame, &require)).await {
            Ok(chosen) => Ok(Some(chosen)),
            Err(error) => was_read_back(Err(error)).map(|_| None),
        }
    }
}

/// A click that arrived stands, though a dialog, a new page or a redrawing keeps its result from being read.
fn was_read_back(reading: Result<()>) -> Result<bool> {
    let page_went_on = |code| matches!(code, Code::DialogOpen | Code::StaleRef | Code::FrameGone | Code::TabClosed);
    match reading {
        Err(error) if page_went_on(error.code) => Ok(false),
        reading => reading.map(|()| true),
    }
}
