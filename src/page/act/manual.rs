//! Input in single steps: moving the mouse, and buttons and keys that stay down between commands.

use serde::Serialize;
use ts_rs::TS;

use super::delivery::{FirstEvent, GuardId, GuardOptions, Guarded};
use super::drag::DEFAULT_SPEED;
use super::frames::at_point;
use super::route::{Aim, Sighting, Use};
use super::{Actor, Button, Chord, Point, Subject};
use crate::bidi::input::Action;
use crate::error::{Code, Result};
use crate::page::script::function;
use crate::session::state::{Held, HeldButton};
use crate::util::Locked;

/// What may be down while an action runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MayHold {
    /// A held key would change the text that the action enters.
    Nothing,
    /// The action presses the button itself.
    Keys,
    Anything,
}

#[derive(Serialize, TS)]
struct GuardButtonDown {
    #[serde(flatten)]
    guarded: Guarded,
    point: Point,
}
function!(GuardButtonDown, acts "guardButtonDown" => GuardId<()>);

#[derive(Serialize, TS)]
struct GuardHeldMove {
    #[serde(flatten)]
    guarded: Guarded,
    point: Point,
    /// Whether the browser can finish an HTML drag that the move starts.
    drops: bool,
}
function!(GuardHeldMove, acts "guardHeldMove" => GuardId<()>);

#[derive(Serialize, TS)]
struct GuardButtonUp(Guarded);
function!(GuardButtonUp, acts "guardButtonUp" => GuardId<()>);

#[derive(Serialize, TS)]
struct GuardKeysUp {
    #[serde(flatten)]
    guarded: Guarded,
    count: usize,
}
function!(GuardKeysUp, acts "guardKeysUp" => GuardId<()>);

impl Actor {
    fn held(&self) -> Held {
        self.tab.state().input.held.locked().clone()
    }

    /// Refuses an action that what is down would turn into another.
    pub fn require_held_at_most(&self, allowed: MayHold) -> Result<()> {
        let refuse = |what: &str| Err(Code::InputHeld.because(format!("{what} is still down")));
        match self.held() {
            Held { button: Some(_), .. } if allowed != MayHold::Anything => refuse("the mouse button"),
            Held { keys, .. } if allowed == MayHold::Nothing && !keys.is_empty() => refuse(&keys[0].to_string()),
            _ => Ok(()),
        }
    }

    /// The names of what is down, for a reply.
    pub fn held_names(&self) -> Vec<String> {
        let Held { button, keys } = self.held();
        keys.iter().map(ToString::to_string).chain(button.map(|_| "the mouse button".to_owned())).collect()
    }

    /// Returns what the pointer is on.
    pub async fn mouse_move(&self, subject: &Subject) -> Result<String> {
        let Some(held) = self.held().button else { return self.hover(subject).await };
        self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            let (target, aim) = self.aim(&route, Use::Release).await?;
            if route.node.frame != held.frame {
                return Err(Code::Unsupported
                    .because(format!("{target} is in another frame than the one in which the button went down"))
                    .with_hint("Release it with `tabvalet mouse up`, and use `tabvalet drag`."));
            }
            let (point, drops) = (aim.in_frame, self.devices.abilities.drops);
            let options = GuardOptions::new(&target).only_looking();
            let guard = self.arm_guard(&route, options, |guarded| GuardHeldMove { guarded, point, drops }).await?;
            let path = [aim.entry.point];
            guard.deliver(self.devices.glide(&aim.entry.context, &path, DEFAULT_SPEED)).await.outcome()?;
            self.note_pointer_at(&aim).await;
            Ok(target)
        })
        .await
    }

    /// Returns what the button went down on.
    pub async fn mouse_down(&self, subject: &Subject, button: Button) -> Result<String> {
        self.retry(subject, || async {
            let route = self.route_to(subject).await?;
            let (target, aim) = self.approach(&route).await?;
            let options = GuardOptions::new(&target).starting_with(FirstEvent::PointerDown);
            let guard = self.arm_guard(&route, options, |guarded| GuardButtonDown { guarded, point: aim.in_frame });
            let (context, button) = (&aim.entry.context, button as u8);
            let press = self.devices.work_buttons(context, vec![Action::PointerDown { button }], &[]);
            if let Err(refusal) = guard.await?.deliver(press).await.outcome() {
                self.let_go_unseen(&route.node.frame, context, &target, button).await;
                return Err(refusal);
            }
            self.devices.keep_button(HeldButton { button, context: context.clone(), frame: route.node.frame.clone() });
            *self.tab.state().input.pointer_in_tab.locked() = Some(aim.in_tab);
            Ok(target)
        })
        .await
    }

    /// Releases the button where the pointer is. Returns what lies there.
    pub async fn mouse_up(&self) -> Result<String> {
        let Some(HeldButton { button, context, frame }) = self.held().button else {
            return Err(Code::InvalidArgument.because("no mouse button is down").with_hint("`tabvalet click` clicks."));
        };
        let route = self.route_to(&Subject::UnderPointer).await?;
        let target = self.describe(&route).await?.target;
        // The frame of the press may have gone with its page.
        let context = if route.node.frame == frame { &context } else { self.tab.context() };
        let guard = self.arm_guard(&route, GuardOptions::new(&target), GuardButtonUp).await?;
        let release = self.devices.work_buttons(context, vec![Action::PointerUp { button }], &[]);
        guard.deliver(release).await.outcome().map(|_| target)
    }

    /// Remembers where the pointer is and what lies there, for a `mouse down` without a target.
    pub(super) async fn note_pointer_at(&self, aim: &Aim) {
        let found = tokio::time::timeout(super::RENAMING_TIMEOUT, at_point(&self.tab, Some(aim.in_tab), false)).await;
        let input = &self.tab.state().input;
        *input.pointer_in_tab.locked() = Some(aim.in_tab);
        *input.under_pointer.locked() = found.ok().and_then(Result::ok).map(|found| found.node);
    }

    /// Returns what got the keys.
    pub async fn key_down(&self, subject: &Subject, chord: &Chord) -> Result<String> {
        let chord = &self.with_held_shift(chord);
        self.retry(subject, || async {
            let (route, Sighting { target, .. }, focus) = self.aim_keys(subject).await?;
            let guard = self.guard_keys(&route, &target, focus, std::slice::from_ref(chord), false).await?;
            let (frame, keys) = (&route.node.frame, chord.keys());
            if let Err(refusal) = guard.deliver(self.devices.keys_down(frame, &keys)).await.outcome() {
                // If this fails too, the tab's next action lets go.
                let _ = self.devices.keys_up(frame, &keys).await;
                return Err(refusal);
            }
            self.devices.keep_keys(keys);
            Ok(target)
        })
        .await
    }

    /// Releases the chord's keys, or else all that are down. Returns what has the focus.
    pub async fn key_up(&self, chord: Option<&Chord>) -> Result<String> {
        let mut keys = self.held().keys;
        let wanted = chord.map(Chord::keys);
        keys.retain(|held| wanted.as_ref().is_none_or(|wanted| wanted.iter().any(|key| key.is_same_key(held))));
        if keys.len() < wanted.map_or(1, |wanted| wanted.len()) {
            let what = chord.map_or("no key is down".to_owned(), |chord| format!("{chord} is not down"));
            return Err(Code::InvalidArgument
                .because(what)
                .with_hint("`tabvalet press KEY` presses and releases one."));
        }
        let route = self.route_to(&Subject::Focused).await?;
        let target = self.describe(&route).await?.target;
        let guard = |guarded| GuardKeysUp { guarded, count: keys.len() };
        let guard = self.arm_guard(&route, GuardOptions::new(&target).only_looking(), guard).await?;
        guard.deliver(self.devices.keys_up(&route.node.frame, &keys)).await.outcome().map(|_| target)
    }

    /// The chord as the page will see it.
    pub(super) fn with_held_shift(&self, chord: &Chord) -> Chord {
        if self.held().keys.iter().any(|key| key.name == "Shift") { chord.shifted() } else { chord.clone() }
    }

    /// Finds the place that the last `mouse` command or `hover` left the pointer at.
    pub(super) async fn locate_pointer(&self) -> Result<super::frames::Found> {
        let input = &self.tab.state().input;
        let point = input.pointer_in_tab.locked().ok_or_else(|| {
            Code::InvalidArgument.because("give a target, or first put the pointer there with `tabvalet mouse move`")
        })?;
        let found = at_point(&self.tab, Some(point), false).await?;
        // While a button is down, the page is expected to move things under the pointer.
        if self.held().button.is_none() && input.under_pointer.locked().as_ref() != Some(&found.node) {
            return Err(Code::StaleObservation
                .because("what lies under the pointer has changed since it was moved there")
                .with_hint("Look at the page again, and name the target."));
        }
        Ok(found)
    }
}
