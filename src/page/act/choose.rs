//! Checking boxes and choosing options.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::delivery::{FirstEvent, GuardId, GuardOptions, Guarded};
use super::route::{Route, Sighting};
use super::routine::page_went_on;
use super::wait::ElementStates;
use super::{Actor, Click, Subject};
use crate::error::{Code, Result};
use crate::page::script::{self, function};
use crate::page::{Handle, Node};

/// What a list holds after a choice.
#[derive(Debug, Deserialize, TS)]
pub struct Selected {
    pub labels: Vec<String>,
    /// Why they could not be read back, and are only those that were clicked.
    pub unconfirmed: Option<String>,
}

#[derive(Deserialize, TS)]
struct List {
    list: Handle,
    /// Whether it is a `<select>`. For any other list, a routine has been prepared.
    native: bool,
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
        match taken.await {
            Err(error) if page_went_on(error.code) => Ok((before.target, false)),
            taken => taken.map(|()| (before.target, true)),
        }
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

    /// Makes these the chosen options. Returns what the list is, and what it holds unless the page went on first.
    pub async fn select(&self, subject: &Subject, values: &[String]) -> Result<(String, Option<Selected>)> {
        self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            let sighting = self.sight(&route, &AimForSelect { handle: &route.node.handle, values }).await?;
            let (target, List { list, native }) = (sighting.target, sighting.more);
            let route = Route { node: Node { handle: list, ..route.node }, ..route };
            let selected = if native {
                let options = GuardOptions::new(&target).starting_with(FirstEvent::KeyDown);
                let guard = self.arm_guard(&route, options, |guarded| GuardSelect { guarded, values }).await?;
                guard.stand_in().await.outcome()?.map(|labels| Selected { labels, unconfirmed: None })
            } else {
                self.run_routine(&route, &target).await?.selected
            };
            Ok((target, selected))
        })
        .await
    }
}
