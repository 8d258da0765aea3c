//! Who controls a tab that the person and the agent both use, and whether the agent has seen its current page.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;
use url::Url;

use crate::bidi::ContextId;
use crate::error::{Code, Error, Result};

/// How long the person must have left the page alone before the agent may have it back.
const QUIET: Duration = Duration::from_secs(2);

/// How often the agent must look at a page that it acts on.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    clap::ValueEnum,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Sharing {
    /// After the person or a new page has changed it
    #[default]
    Target,
    /// Before every action
    Strict,
}

/// The moment at which the agent began to look or act. What happens after it, the agent may have missed.
#[derive(Debug, Clone, Copy)]
pub struct Moment(Instant);

impl Moment {
    pub fn now() -> Moment {
        Moment(Instant::now())
    }
}

#[derive(Default)]
pub struct Control(watch::Sender<State>);

#[derive(Default)]
struct State {
    /// The person's last input, from then until the agent has control again.
    revoked_at: Option<Instant>,
    /// The person said that they are done, so there is no need to wait for quiet.
    handed_back: bool,
    helping: bool,
    /// What the person does here is being recorded, under a sign that says so.
    recorded: bool,
    worked_in: bool,
    /// New documents that no reply has told of, by frame.
    untold: HashMap<ContextId, Instant>,
    /// The latest observation, unless the agent has acted since.
    observation: Option<String>,
    last_action: Option<String>,
    /// The origins at which the agent has run a script. One can outlive its page, in the back-forward cache or a worker.
    scripted: HashSet<String>,
}

impl State {
    fn quiet_at(&self) -> Option<Instant> {
        self.revoked_at.map(|input| if self.handed_back { input } else { input + QUIET })
    }
}

/// While it lives, the tab is the person's alone.
pub(super) struct HandOver<'a>(&'a Control);

impl Drop for HandOver<'_> {
    fn drop(&mut self) {
        self.0.change(|state| state.helping = false);
    }
}

impl Control {
    fn change(&self, change: impl FnOnce(&mut State)) {
        self.0.send_modify(change);
    }

    pub(in crate::session) fn person_acted(&self) {
        self.change(|state| {
            (state.revoked_at, state.handed_back, state.worked_in) = (Some(Instant::now()), false, true)
        });
    }

    pub(in crate::session) fn frame_replaced(&self, frame: &ContextId) {
        self.change(|state| _ = state.untold.insert(frame.clone(), Instant::now()));
    }

    pub(in crate::session) fn frame_closed(&self, frame: &ContextId) {
        self.change(|state| _ = state.untold.remove(frame));
    }

    /// A new page holds none of the person's work, unless they have control and so loaded it themselves.
    pub(in crate::session) fn page_replaced(&self, tab: &ContextId) {
        let persons = self.is_persons();
        self.frame_replaced(tab);
        self.change(|state| state.worked_in &= persons);
    }

    pub(super) fn hand_over(&self) -> HandOver<'_> {
        self.change(|state| state.helping = true);
        HandOver(self)
    }

    pub(super) fn handed_back(&self) {
        self.change(|state| state.handed_back = true);
    }

    pub fn is_handed_over(&self) -> bool {
        self.0.borrow().helping
    }

    /// Whether the person has control.
    pub fn is_persons(&self) -> bool {
        let state = self.0.borrow();
        state.helping || state.revoked_at.is_some()
    }

    pub fn set_recorded(&self, recorded: bool) {
        self.change(|state| state.recorded = recorded);
    }

    /// Whether a popup that opens now is the person's. One that opens in a recording is part of it.
    pub(in crate::session) fn gives_popups_to_person(&self) -> bool {
        self.is_handed_over() || (self.is_persons() && !self.0.borrow().recorded)
    }

    pub(in crate::session) fn was_worked_in(&self) -> bool {
        self.0.borrow().worked_in
    }

    pub fn script_ran_at(&self, url: &str) {
        self.change(|state| _ = state.scripted.insert(origin_of(url)));
    }

    pub(super) fn was_scripted_at(&self, url: &str) -> bool {
        self.0.borrow().scripted.contains(&origin_of(url))
    }

    pub fn is_quiet(&self) -> bool {
        self.0.borrow().quiet_at().is_none_or(|at| at <= Instant::now())
    }

    /// Returns once the person has left the page alone for long enough.
    pub(super) async fn quiet(&self) {
        let mut changes = self.0.subscribe();
        while let Ok(quiet_at) = changes.wait_for(|state| !state.helping).await.map(|state| state.quiet_at()) {
            match quiet_at.filter(|&at| at > Instant::now()) {
                Some(at) => tokio::time::sleep_until(at).await,
                None => return,
            }
        }
    }

    /// The agent has been shown the page. That gives it control again, if the person had been quiet by then.
    pub fn observed(&self, Moment(began): Moment, id: &str) {
        self.change(|state| {
            if state.quiet_at().is_some_and(|quiet| quiet <= began) {
                state.revoked_at = None;
            }
            state.untold.retain(|_, came| *came > began);
            state.observation = Some(id.to_owned());
        });
    }

    /// The reply is about to say which page the tab is on. Returns whether that is news.
    pub fn tell_of_page(&self, tab: &ContextId) -> bool {
        self.0.send_if_modified(|state| {
            let is_news = state.untold.remove(tab).is_some();
            state.observation.take_if(|_| is_news);
            is_news
        })
    }

    /// After an action no earlier observation is fresh. Pages that it loaded in frames count as known to the agent.
    pub fn acted(&self, Moment(began): Moment, op_id: &str) {
        self.change(|state| {
            state.untold.retain(|_, came| *came < began);
            (state.observation, state.last_action) = (None, Some(op_id.to_owned()));
        });
    }

    pub fn permit_reading(&self) -> Result<()> {
        match self.is_handed_over() {
            true => Err(Code::PersonHasControl
                .because("the person has the tab until they answer the request for help")
                .with_hint("Wait for their answer with `tabvalet receipt OP --wait`.")),
            false => Ok(()),
        }
    }

    pub fn permit_acting(&self) -> Result<()> {
        self.permit_reading()?;
        match self.0.borrow().revoked_at {
            Some(_) => Err(Code::PersonHasControl.because("the person has clicked or typed in this tab")),
            None => Ok(()),
        }
    }

    /// Checks `--observation`, which may also name the agent's last action.
    pub fn permit_relying_on(&self, id: &str) -> Result<()> {
        let state = self.0.borrow();
        match state.observation.as_deref().or(state.last_action.as_deref()) == Some(id) {
            true => Ok(()),
            false => Err(stale(format!("{id:?} is not the latest observation of this tab"))),
        }
    }

    /// `frames` are the tab and the frame that the action is for.
    pub fn permit_in(&self, frames: [&ContextId; 2], needs_observation: bool) -> Result<()> {
        let state = self.0.borrow();
        if frames.iter().any(|frame| state.untold.contains_key(frame)) {
            return Err(stale("a new page has loaded since the last reply"));
        }
        match needs_observation && state.observation.is_none() {
            true => Err(stale("this action needs an observation that is newer than the last action")),
            false => Ok(()),
        }
    }
}

fn stale(why: impl Into<String>) -> Error {
    Code::StaleObservation.because(why)
}

fn origin_of(url: &str) -> String {
    Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(result: Result<()>) -> Option<Code> {
        result.err().map(|error| error.code)
    }

    #[test]
    fn a_look_gives_control_back_only_after_the_quiet() {
        let control = Control::default();
        control.person_acted();
        control.observed(Moment::now(), "early");
        assert_eq!(refusal(control.permit_acting()), Some(Code::PersonHasControl));
        control.observed(Moment(Instant::now() + QUIET), "late");
        assert_eq!(refusal(control.permit_acting()), None);
    }

    #[test]
    fn a_page_that_came_during_a_look_was_not_seen() {
        let (control, tab) = (Control::default(), ContextId("tab".into()));
        let began = Moment(Instant::now() - QUIET);
        control.page_replaced(&tab);
        control.observed(began, "look");
        assert_eq!(refusal(control.permit_in([&tab, &tab], false)), Some(Code::StaleObservation));
    }

    #[test]
    fn the_persons_work_goes_with_a_page_that_the_agent_leaves() {
        let (control, tab) = (Control::default(), ContextId("tab".into()));
        control.person_acted();
        control.page_replaced(&tab);
        assert!(control.was_worked_in());
        control.observed(Moment(Instant::now() + QUIET), "look");
        control.page_replaced(&tab);
        assert!(!control.was_worked_in());
    }
}
