//! The tab's pointer, wheel and keyboard, as BiDi knows them. Nothing here checks where input goes.

use std::time::Duration;

use super::keys::{Chord, Modifier};
use super::route::{Entry, Point};
use crate::bidi::ContextId;
use crate::bidi::input::{Action, PerformActions, ReleaseActions, Source};
use crate::browser::workarounds::input::{Abilities, InsertText};
use crate::error::{Code, Result};
use crate::page::wakefulness;
use crate::session::InputTab;
use crate::session::state::{Held, HeldButton, Input, Key};
use crate::util::Locked;

/// Browsers drop a move to where the pointer is already, and a move is how a point is tried. This much counts as one.
const NUDGE: f64 = 0.01;
/// As deep as menus go.
const MOST_HOVERS_KEPT: usize = 4;
/// In pixels.
const LONGEST_TURN: u32 = 400;
const MOST_TURNS: u32 = 200;
/// A pointer on its way moves once a frame.
const FRAME: Duration = Duration::from_millis(16);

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

    /// Releases everything, if a command was cut short while it had something down.
    async fn let_go(&self) -> Result<()> {
        let Some(context) = self.state().unfinished_in.locked().clone() else { return Ok(()) };
        match self.tab.act(&ReleaseActions { context }).await {
            Err(error) if error.code != Code::FrameGone => return Err(error),
            _ => *self.state().unfinished_in.locked() = None,
        }
        *self.state().held.locked() = Held::default();
        Ok(())
    }

    /// Releases the button there, whether or not it has been released in another context since.
    pub async fn abandon_press(&self, context: &ContextId, button: u8) -> Result<()> {
        if !self.state().held.locked().keys.is_empty() {
            return self.work_buttons(context, vec![Action::PointerUp { button }], &[]).await;
        }
        *self.state().unfinished_in.locked() = Some(context.clone());
        self.let_go().await
    }

    pub async fn move_through(&self, context: &ContextId, points: &[Point]) -> Result<()> {
        let actions = points.iter().map(|&point| self.move_to(point)).collect();
        self.perform(context, vec![mouse(actions)], false).await
    }

    /// Takes the pointer along the path at `speed` pixels a second, or slower. It stops if the person takes control.
    pub async fn glide(&self, context: &ContextId, path: &[Point], speed: u32) -> Result<()> {
        let mut frames = tokio::time::interval(FRAME);
        frames.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        for &end in path {
            let start = *self.state().pointer.locked();
            for point in steps_between(start, end, f64::from(speed) * FRAME.as_secs_f64()) {
                frames.tick().await;
                self.tab.control().permit_acting()?;
                self.move_through(context, &[point]).await?;
            }
        }
        Ok(())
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
        // `mouse up` needs the place even after a move that was cut short.
        let is_held = self.state().held.locked().button.is_some();
        let mut in_tab = self.state().pointer_in_tab.locked();
        *in_tab = in_tab.filter(|_| is_held).map(|before| before + (point - *pointer));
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

    pub async fn keys_down(&self, frame: &ContextId, keys: &[Key]) -> Result<()> {
        let actions = keys.iter().map(|key| Action::KeyDown { value: key.value.clone() });
        self.perform(frame, vec![keyboard(actions.collect())], true).await
    }

    pub async fn keys_up(&self, frame: &ContextId, keys: &[Key]) -> Result<()> {
        let actions = keys.iter().rev().map(|key| Action::KeyUp { value: key.value.clone() });
        self.perform(frame, vec![keyboard(actions.collect())], false).await
    }

    /// Leaves keys that have gone down as they are, where the next action would otherwise release them.
    pub fn keep_keys(&self, keys: Vec<Key>) {
        let mut held = self.state().held.locked();
        held.keys.retain(|key| !keys.contains(key));
        held.keys.extend(keys);
        *self.state().unfinished_in.locked() = None;
    }

    /// The same for the mouse button.
    pub fn keep_button(&self, button: HeldButton) {
        self.state().held.locked().button = Some(button);
        *self.state().unfinished_in.locked() = None;
    }

    pub async fn insert_text(&self, text: &str) -> Result<()> {
        self.tab.act_by_workaround(self.tab.context(), InsertText(text)).await
    }

    /// A click with modifiers, for one, also releases those that `key down` has left down.
    fn forget_released(&self, sources: &[Source]) {
        let mut held = self.state().held.locked();
        for Source::Key { actions, .. } | Source::Pointer { actions, .. } | Source::Wheel { actions, .. } in sources {
            held.keys.retain(|key| !actions.contains(&Action::KeyUp { value: key.value.clone() }));
            held.button.take_if(|held| actions.contains(&Action::PointerUp { button: held.button }));
        }
    }

    async fn perform(&self, context: &ContextId, actions: Vec<Source>, stays_down: bool) -> Result<()> {
        let moves_only = |source: &Source| matches!(source, Source::Pointer { actions, .. } if actions.iter().all(|action| matches!(action, Action::PointerMove { .. })));
        let presses = !actions.iter().all(moves_only);
        if presses {
            *self.state().unfinished_in.locked() = Some(context.clone());
        }
        self.forget_released(&actions);
        self.tab.act(&PerformActions { context: context.clone(), actions }).await?;
        if presses && !stays_down {
            *self.state().unfinished_in.locked() = None;
        }
        Ok(())
    }
}

/// The points at which the pointer is seen on its way: at most `step` apart, and the last one is `end`.
fn steps_between(start: Point, end: Point, step: f64) -> impl Iterator<Item = Point> {
    let length = start.distance_to(end);
    let count = (length / step).ceil().max(1.0);
    (1..count as u32).map(move |index| start.towards(end, length * f64::from(index) / count)).chain([end])
}

fn mouse(actions: Vec<Action>) -> Source {
    Source::Pointer { id: "mouse", actions }
}

fn keyboard(actions: Vec<Action>) -> Source {
    Source::Key { id: "keyboard", actions }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_way_is_cut_into_even_steps_that_end_at_its_end() {
        let at = |x| Point { x, y: 5.0 };
        let steps = |from, to| Vec::from_iter(steps_between(at(from), at(to), 25.0));
        assert_eq!(steps(100.0, 20.0), [80.0, 60.0, 40.0, 20.0].map(at));
        assert_eq!([steps(7.0, 9.0), steps(9.0, 9.0)], [[at(9.0)]; 2]);
    }
}
