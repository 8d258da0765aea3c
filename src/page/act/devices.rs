//! The tab's pointer, wheel and keyboard, as BiDi knows them. Nothing here checks where input goes.

use std::sync::{Arc, Mutex};

use tokio::sync::OnceCell;

use super::keys::{Chord, Modifier};
use super::route::{Aim, Point};
use crate::bidi::ContextId;
use crate::bidi::input::{Action, PerformActions, ReleaseActions, Source};
use crate::browser::gaps::input::{Abilities, InsertText, Wake};
use crate::error::{Code, Result};
use crate::session::InputTab;
use crate::util::Locked;

/// Browsers drop a move to where the pointer is already, and a move is how a point is tried. This much counts as one.
const NUDGE: f64 = 0.01;

pub(super) struct Devices {
    tab: InputTab,
    state: Arc<State>,
    pub abilities: Abilities,
}

#[derive(Default)]
struct State {
    abilities: OnceCell<Abilities>,
    pointer: Mutex<Point>,
    /// Where a key or a button may still be down, because a command was cut short.
    held_in: Mutex<Option<ContextId>>,
}

impl Devices {
    pub async fn of(tab: &InputTab) -> Result<Devices> {
        let state = tab.memory::<State>();
        let abilities = *state.abilities.get_or_try_init(|| tab.act_by_gap(tab.context(), Wake)).await?;
        let devices = Devices { tab: tab.clone(), state, abilities };
        devices.let_go().await?;
        Ok(devices)
    }

    /// Releases whatever is still down.
    async fn let_go(&self) -> Result<()> {
        let Some(context) = self.state.held_in.locked().clone() else { return Ok(()) };
        match self.tab.act(&ReleaseActions { context }).await {
            Err(error) if error.code != Code::FrameGone => return Err(error),
            _ => *self.state.held_in.locked() = None,
        }
        Ok(())
    }

    /// Releases the left button in the frame, whether or not it has been released in another since.
    pub async fn abandon_drag(&self, frame: &ContextId) -> Result<()> {
        *self.state.held_in.locked() = Some(self.pointer_context(frame).clone());
        self.let_go().await
    }

    /// The context to which the frame's pointer input is sent.
    pub fn pointer_context<'a>(&'a self, frame: &'a ContextId) -> &'a ContextId {
        if self.abilities.routes_pointer { self.tab.context() } else { frame }
    }

    /// The point in that context.
    pub fn position(&self, aim: Aim) -> Point {
        if self.abilities.routes_pointer { aim.in_tab } else { aim.in_frame }
    }

    pub async fn move_through(&self, frame: &ContextId, points: &[Point]) -> Result<()> {
        let actions = points.iter().map(|&point| self.move_to(point)).collect();
        self.perform(self.pointer_context(frame), vec![mouse(actions)], false).await
    }

    pub fn move_to(&self, mut point: Point) -> Action {
        let mut pointer = self.state.pointer.locked();
        if *pointer == point {
            point.x += NUDGE;
        }
        *pointer = point;
        Action::PointerMove { x: point.x, y: point.y }
    }

    /// Works the buttons where the pointer is, with the modifiers held meanwhile.
    pub async fn work_buttons(&self, frame: &ContextId, actions: Vec<Action>, modifiers: &[Modifier]) -> Result<()> {
        let stays_down = actions.iter().rev().find(|action| !matches!(action, Action::PointerMove { .. }));
        let stays_down = matches!(stays_down, Some(Action::PointerDown { .. }));
        let pauses = |count| std::iter::repeat_n(Action::Pause, count);
        let keys: Vec<_> = (modifiers.iter().map(|modifier| modifier.down()))
            .chain(pauses(actions.len()))
            .chain(modifiers.iter().rev().map(|modifier| modifier.up()))
            .collect();
        let mut sources = vec![mouse(pauses(modifiers.len()).chain(actions).collect())];
        if !modifiers.is_empty() {
            sources.push(keyboard(keys));
        }
        self.perform(self.pointer_context(frame), sources, stays_down).await
    }

    pub async fn turn_wheel(&self, frame: &ContextId, aim: Aim, (delta_x, delta_y): (i32, i32)) -> Result<()> {
        let Point { x, y } = self.position(aim);
        let actions = vec![Action::Scroll { x: x as i32, y: y as i32, delta_x, delta_y }];
        self.perform(self.pointer_context(frame), vec![Source::Wheel { id: "wheel", actions }], false).await
    }

    pub async fn strike(&self, frame: &ContextId, chords: &[Chord]) -> Result<()> {
        self.perform(frame, vec![keyboard(chords.iter().flat_map(Chord::actions).collect())], false).await
    }

    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.tab.act_by_gap(self.tab.context(), InsertText(text)).await
    }

    async fn perform(&self, context: &ContextId, actions: Vec<Source>, stays_down: bool) -> Result<()> {
        let moves_only = |source: &Source| matches!(source, Source::Pointer { actions, .. } if actions.iter().all(|action| matches!(action, Action::PointerMove { .. })));
        let presses = !actions.iter().all(moves_only);
        if presses {
            *self.state.held_in.locked() = Some(context.clone());
        }
        self.tab.act(&PerformActions { context: context.clone(), actions }).await?;
        if presses && !stays_down {
            *self.state.held_in.locked() = None;
        }
        Ok(())
    }
}

fn mouse(actions: Vec<Action>) -> Source {
    Source::Pointer { id: "mouse", actions }
}

fn keyboard(actions: Vec<Action>) -> Source {
    Source::Key { id: "keyboard", actions }
}
