//! One command of a session at a time, in the order of their arrival.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::error::{Code, Result};
use crate::util::Locked;

const MAX_DEPTH: usize = 256;

#[derive(Default)]
pub struct Queue {
    front: Arc<tokio::sync::Mutex<()>>,
    activity: Arc<Mutex<Activity>>,
}

struct Activity {
    commands: usize,
    last_used: Instant,
}

impl Default for Activity {
    fn default() -> Self {
        Activity { commands: 0, last_used: Instant::now() }
    }
}

/// A command that is running or waiting. While there is one, the session is not idle.
pub struct Ticket(Arc<Mutex<Activity>>);

impl Queue {
    pub fn ticket(&self) -> Result<Ticket> {
        let mut activity = self.activity.locked();
        if activity.commands >= MAX_DEPTH {
            return Err(
                Code::LimitExceeded.because(format!("{MAX_DEPTH} commands of this session are waiting already"))
            );
        }
        activity.commands += 1;
        Ok(Ticket(self.activity.clone()))
    }

    /// Waits for the commands ahead, and holds back those behind for as long as the guard lives.
    pub async fn reach_front(&self) -> OwnedMutexGuard<()> {
        self.front.clone().lock_owned().await
    }

    pub fn idle_for(&self) -> Duration {
        let activity = self.activity.locked();
        if activity.commands == 0 { activity.last_used.elapsed() } else { Duration::ZERO }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut activity = self.0.locked();
        *activity = Activity { commands: activity.commands - 1, last_used: Instant::now() };
    }
}
