//! Checking boxes and choosing options.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::delivery::{FirstEvent, GuardOptions};
use super::route::Route;
use super::wait::ElementStates;
use super::{Actor, Click, Subject};
use crate::error::{Code, Result};
use crate::page::{Handle, Node, script};
use crate::session::{Act, Read};

/// Bounds the work on a list whose choices cannot be taken out.
const MOST_CHOICES_REMOVED: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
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

#[derive(Deserialize)]
struct List {
    list: Handle,
    kind: Kind,
}

#[derive(Deserialize)]
struct ListState {
    open: bool,
    /// Of the option that the value names, as far as that is known before the list is open.
    label: String,
    /// Whether that option is chosen already.
    held: bool,
}

#[derive(Deserialize)]
struct AriaOption {
    option: Handle,
    label: String,
    /// Part of a multiple choice already, so that a click would take it out.
    kept: bool,
}

impl Actor {
    /// Returns what the box is, and whether it could be read back. One that is as wanted already is left alone.
    pub async fn set_checked(&self, subject: &Subject, wanted: bool) -> Result<(String, bool)> {
        let (node, before) = self.retry(subject, || self.toggle(subject, wanted)).await?;
        // A box that was mixed may need a second click.
        if before.checked == "mixed" && ElementStates::of(&self.tab, &node).await?.checked == !wanted {
            self.retry(subject, || self.toggle(subject, wanted)).await?;
        }
        let known = Subject::Known(node.clone());
        let taken = self.retry(&known, || self.ask_about(&node, Read::RequireChecked, json!({"wanted": wanted})));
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
            let args = json!({"handle": route.node.handle, "values": values});
            let sighting = self.sight::<List>(&route, Act::AimForSelect, &args).await?;
            let (target, List { list, kind }) = (sighting.target, sighting.more);
            let route = Route { node: Node { handle: list, ..route.node }, ..route };
            let labels = match kind {
                Kind::Native => {
                    let options = GuardOptions::new(Act::GuardSelect, &target, json!({"values": values}))
                        .starting_with(FirstEvent::KeyDown);
                    self.arm_guard(&route, options).await?.stand_in().await.outcome()?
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
        let mut labels = Vec::new();
        for value in values {
            let state: ListState = self.ask_about(list, Read::AriaListState, json!({"value": value})).await?;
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
                let option: AriaOption = self.ask_about(list, Read::AriaOption, json!({"value": value})).await?;
                if !option.kept {
                    self.click_once(&self.route_to(&part(option.option)).await?, &Click::PLAIN).await?;
                }
                Ok(option.label)
            });
            let label = picked.await?;
            let shown = self.retry(subject, || self.ask_about(list, Read::RequireChosen, json!({"label": label})));
            if !was_read_back(shown.await)? && labels.len() + 1 == values.len() {
                return Ok(None);
            }
            labels.push(label);
        }
        let wanted = || json!({"labels": labels});
        let mut last_removed = None;
        for _ in 0..MOST_CHOICES_REMOVED {
            let surplus =
                self.ask_about::<Option<Handle>>(list, Read::SurplusChoice, wanted()).await.unwrap_or_default();
            let Some(remover) = surplus.filter(|remover| last_removed.as_ref() != Some(remover)) else { break };
            self.click(&part(last_removed.insert(remover).clone()), &Click::PLAIN).await?;
        }
        match self.retry(subject, || self.ask_about(list, Read::RequireOnlyChosen, wanted())).await {
            Ok(chosen) => Ok(Some(chosen)),
            Err(error) => was_read_back(Err(error)).map(|_| None),
        }
    }

    async fn ask_about<T: DeserializeOwned>(&self, node: &Node, function: Read, mut args: Value) -> Result<T> {
        args["handle"] = json!(node.handle);
        script::read(&self.tab, &node.frame, function, &args).await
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
