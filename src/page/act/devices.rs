//! The tab's pointer, wheel and keyboard, as BiDi knows them. Nothing here checks where input goes.

use super::keys::{Chord, Modifier};
use super::route::{Entry, Point};
use crate::bidi::ContextId;
use crate::bidi::input::{Action, PerformActions, ReleaseActions, Source};
use crate::browser::workarounds::input::{Abilities, InsertText};
use crate::error::{Code, Result};
use crate::page::wakefulness;
use crate::session::InputTab;
use crate::session::state::Input;
use crate::util::Locked;

/// Browsers drop a move to where the pointer is already, and a move is how a point is tried. This much counts as one.
const NUDGE: f64 = 0.01;
/// As deep as menus go.
const MOST_HOVERS_KEPT: usize = 4;
/// In pixels.
const LONGEST_TURN: u32 = 400;
const MOST_TURNS: u32 = 200;

pub(super) struct Devices {
    tab: InputTab,
    pub abilities: Abilities,
}

impl Devices {
    pub async fn of(tab: &InputTab) -> Result<Devices> {
        let abilities = tab.abilities();
        wakefulness::wake_for_action(tab).await?;
        let answered = tab.state().input.dialog_answered_at.locked().take();
        if let Some(answered) = answered {
            tokio::time::sleep_until(answered + abilities.blind_after_dialog).await;
            tab.call().start_clock();
        }
        let devices = Devices { tab: tab.clone(), abilities };
        devices.let_go().await?;
        Ok(devices)
    }

    fn state(&self) -> &Input {
        &self.tab.state().input
    }

    /// Releases whatever is still down.
    async fn let_go(&self) -> Result<()> {
        let Some(context) = self.state().held_in.locked().clone() else { return Ok(()) };
        match self.tab.act(&ReleaseActions { context }).await {
            Err(error) if error.code != Code::FrameGone => return Err(error),
            _ => *self.state().held_in.locked() = None,
        }
        Ok(())
    }

    /// Releases the left button there, whether or not it has been released in another context since.
    pub async fn abandon_drag(&self, context: &ContextId) -> Result<()> {
        *self.state().held_in.locked() = Some(context.clone());
        self.let_go().await
    }

    pub async fn move_through(&self, context: &ContextId, points: &[Point]) -> Result<()> {
        let actions = points.iter().map(|&point| self.move_to(point)).collect();
        self.perform(context, vec![mouse(actions)], false).await
    }

    /// Moves the pointer, and remembers that for `hover_again`.
    pub async fn hover(&self, entry: &Entry) -> Result<()> {
        self.move_through(&entry.context, &[entry.point]).await?;
        let mut hovered = self.state().hovered.locked();
        hovered.push(entry.clone());
        if hovered.len() > MOST_HOVERS_KEPT {
            hovered.remove(0);
        }
        Ok(())
    }

    /// Goes over what was hovered since the last press. The person's own mouse, or a change of tab, closes menus.
    pub async fn hover_again(&self) {
        let hovered = self.state().hovered.locked().clone();
        for Entry { context, point } in hovered {
            let _ = self.move_through(&context, &[point]).await;
        }
    }

    pub fn move_to(&self, mut point: Point) -> Action {
        let mut pointer = self.state().pointer.locked();
        if *pointer == point {
            point.x += NUDGE;
        }
        *pointer = point;
        Action::PointerMove { x: point.x, y: point.y }
    }

    /// Works the buttons where the pointer is, with the modifiers held meanwhile.
    pub async fn work_buttons(&self, context: &ContextId, actions: Vec<Action>, modifiers: &[Modifier]) -> Result<()> {
        self.state().hovered.locked().clear();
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
        self.perform(context, sources, stays_down).await
    }

    pub async fn turn_wheel(&self, entry: &Entry, (delta_x, delta_y): (i32, i32), scroller_size: u32) -> Result<()> {
        // Firefox scrolls a box by less than its own size for one turn, however long the turn is.
        let longest = (scroller_size * 3 / 4).clamp(40, LONGEST_TURN);
        let turns = delta_x.unsigned_abs().max(delta_y.unsigned_abs()).div_ceil(longest).clamp(1, MOST_TURNS);
        let so_far = |delta: i32, turn: u32| (i64::from(delta) * i64::from(turn) / i64::from(turns)) as i32;
        let part = |delta, turn| so_far(delta, turn + 1) - so_far(delta, turn);
        let (x, y) = (entry.point.x as i32, entry.point.y as i32);
        let scroll = |turn| Action::Scroll { x, y, delta_x: part(delta_x, turn), delta_y: part(delta_y, turn) };
        self.perform(
            &entry.context,
            vec![Source::Wheel { id: "wheel", actions: (0..turns).map(scroll).collect() }],
            false,
        )
        .await
    }

    pub async fn strike(&self, frame: &ContextId, chords: &[Chord]) -> Result<()> {
        self.perform(frame, vec![keyboard(chords.iter().flat_map(Chord::actions).collect())], false).await
    }

    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.tab.act_by_workaround(self.tab.context(), InsertText(text)).await
    }

    async fn perform(&self, context: &ContextId, actions: Vec<Source>, stays_down: bool) -> Result<()> {
        let moves_only = |source: &Source| matches!(source, Source::Pointer { actions, .. } if actions.iter().all(|action| matches!(action, Action::PointerMove { .. })));
        let presses = !actions.iter().all(moves_only);
        if presses {
            *self.state().held_in.locked() = Some(context.clone());
        }
        self.tab.act(&PerformActions { context: context.clone(), actions }).await?;
        if presses && !stays_down {
            *self.state().held_in.locked() = None;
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
