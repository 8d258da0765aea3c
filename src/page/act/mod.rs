//! Acting on a page. All input takes one path: resolve the target, aim, arm a guard, send, and ask the guard what it saw.

mod aftermath;
pub mod checkpoint;
mod choose;
mod clipboard;
pub mod confirmation;
mod delivery;
mod devices;
pub mod dialog;
mod download;
mod drag;
mod evaluate;
mod expect;
mod fill;
mod first_paint;
mod followed;
mod frames;
mod keyboard;
mod keys;
mod manual;
mod pointer;
mod preconditions;
mod reveal;
mod route;
mod routine;
mod selection;
mod settling;
pub mod site_tools;
mod stillness;
mod upload;
pub mod wait;

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::timeout;

pub use aftermath::Aftermath;
pub use choose::Selected;
pub use download::Downloaded;
pub use drag::{DEFAULT_HOLD, DEFAULT_SPEED, Dragged, Gesture};
pub use evaluate::evaluate;
pub use expect::Expectations;
pub use fill::{Filled, Place};
pub use followed::Followed;
pub use frames::focused;
pub use keys::{Chord, Modifier};
pub use manual::MayHold;
pub use pointer::{Button, Click};
pub use route::{Point, Subject};
pub use settling::{LONGEST_SETTLING, Settled, Settling};
pub use upload::UploadMode;

use self::devices::Devices;
use crate::error::{Code, Error, Result};
use crate::page::meaning::Shown;
use crate::session::InputTab;
use crate::util::Locked;

/// How long an action waits for its target, unless the caller says otherwise.
pub const TARGET_TIMEOUT: Duration = Duration::from_secs(5);
/// The pauses between attempts; the last is repeated.
const PAUSES_MS: [u64; 5] = [0, 20, 50, 50, 100];

/// A page that is too busy to say what its target is called now does not hold up the reply.
const RENAMING_TIMEOUT: Duration = Duration::from_secs(1);

/// One command's hands on a tab.
pub struct Actor {
    tab: InputTab,
    devices: Devices,
    expectations: Expectations,
    trail: Mutex<Trail>,
    /// The ref that was last acted on.
    shown: Mutex<Option<Shown>>,
    aftermath: Aftermath,
    /// How much of the command's time is kept for what follows the input.
    reserve: Duration,
}

/// What the guards have seen of the command so far.
#[derive(Debug, Clone, Copy, Default)]
struct Trail {
    /// How many pieces of input reached the page, or may have.
    deliveries: u32,
    /// The page set out for another page, tab or download.
    leaving: bool,
    /// A file picker was kept from opening.
    file_picker: bool,
    /// The page acted on a press, and no click followed.
    pressed_only: bool,
}

impl Actor {
    pub async fn new(tab: InputTab, expectations: Expectations) -> Result<Actor> {
        let devices = Devices::of(&tab).await?;
        let (aftermath, reserve) = (Aftermath::begin(&tab), Duration::ZERO);
        Ok(Actor { tab, devices, expectations, trail: Mutex::default(), shown: Mutex::default(), aftermath, reserve })
    }

    pub fn tab(&self) -> &InputTab {
        &self.tab
    }

    /// Waits for what the input has started, and says what that was.
    pub async fn finish(self) -> Followed {
        let Trail { leaving, file_picker, .. } = self.trail();
        let mut followed = self.aftermath.after_input(leaving).await;
        let shown = self.shown.locked().take().filter(|_| !followed.loading);
        if let Some(shown) = shown {
            followed.target_now = timeout(RENAMING_TIMEOUT, shown.renamed(&self.tab)).await.ok().flatten();
        }
        Followed { file_picker: followed.file_picker || file_picker, ..followed }
    }

    fn trail(&self) -> Trail {
        *self.trail.locked()
    }

    /// Repeats an attempt until the deadline while it is refused for a reason that may pass, but never once its
    /// input has reached the page.
    async fn retry<T, F>(&self, subject: &Subject, mut attempt: impl FnMut() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let call = self.tab.call();
        let deliveries = self.trail().deliveries;
        let mut pauses = PAUSES_MS.into_iter();
        loop {
            let refusal = match attempt().await {
                Err(refusal) if may_pass(&refusal, subject) && self.trail().deliveries == deliveries => refusal,
                result => return result,
            };
            let pause = Duration::from_millis(pauses.next().unwrap_or(PAUSES_MS[PAUSES_MS.len() - 1]));
            if pause + self.reserve >= call.remaining() || stillness::has_outlasted_wait(&self.tab).await {
                return Err(refusal);
            }
            if matches!(refusal.code, Code::TargetHidden | Code::TargetNotFound) {
                self.devices.hover_again().await;
            }
            call.waiting_for(format!("the target ({})", refusal.message));
            tokio::time::sleep(pause).await;
        }
    }
}

fn may_pass(refusal: &Error, subject: &Subject) -> bool {
    match refusal.code {
        // It is meant to be worked by another verb.
        Code::TargetReadonly => !refusal.details.contains_key("verb"),
        Code::TargetNotFound
        | Code::TargetHidden
        | Code::TargetDisabled
        | Code::TargetCovered
        | Code::TargetMoving
        | Code::NoSuchOption
        | Code::StateMismatch
        | Code::FrameGone => true,
        Code::StaleRef => subject.can_be_found_anew(),
        _ => false,
    }
}
