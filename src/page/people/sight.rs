//! What the agent last knew of a page, so that an action which relies on it can be refused once it no longer holds.

use std::sync::Mutex;

use crate::session::{EffectState, Moment, Tab};
use crate::util::Locked;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    Outline,
    Picture,
}

#[derive(Default)]
struct Sight(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// The command that is showing the agent the page.
    showing: Option<(String, View, Moment)>,
}

/// Call just before reading a page for the agent: the command's reply then counts as an observation.
pub fn observing(tab: &Tab, view: View) {
    tab.memory::<Sight>().0.locked().showing = Some((tab.call().op_id.clone(), view, Moment::now()));
}

/// What a reply adds to the agent's picture of the page.
#[derive(Default)]
pub struct News {
    pub observation_id: Option<String>,
    /// The address of a page that no reply has told of yet.
    pub new_page: Option<String>,
}

/// Call when a command that began at `began` has ended.
pub fn conclude(tab: &Tab, began: Moment, succeeded: bool) -> News {
    let (control, op_id) = (tab.control(), &tab.call().op_id);
    let acted = tab.call().effect.state() != EffectState::None;
    let shown =
        tab.memory::<Sight>().0.locked().showing.take_if(|(command, ..)| command == op_id).filter(|_| succeeded);
    let new_page = succeeded && control.tell_of_page(tab.context());
    if acted {
        control.acted(began, op_id);
    }
    if let Some((_, _, began_to_look)) = shown {
        control.observed(began_to_look, op_id);
    }
    News { observation_id: shown.map(|(id, ..)| id), new_page: new_page.then(|| tab.url()) }
}
