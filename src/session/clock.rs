//! A command's clock, which stands still while the command waits for the person.

use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

#[derive(Default)]
pub struct Clock(watch::Sender<State>);

#[derive(Default)]
struct State {
    stops: usize,
    stopped_at: Option<Instant>,
    /// The time for which the clock stood still, not counting a stop that is still running.
    lost: Duration,
}

/// The clock goes on once the last of these is dropped.
pub struct Stop<'a>(&'a Clock);

impl Clock {
    /// How long it has stood still so far.
    pub fn lost(&self) -> Duration {
        let state = self.0.borrow();
        state.lost + state.stopped_at.map_or(Duration::ZERO, |since| since.elapsed())
    }

    pub fn now(&self) -> Instant {
        Instant::now() - self.lost()
    }

    pub fn stop(&self) -> Stop<'_> {
        self.0.send_modify(|state| {
            state.stops += 1;
            state.stopped_at.get_or_insert_with(Instant::now);
        });
        Stop(self)
    }

    pub async fn stopped(&self) {
        let _ = self.0.subscribe().wait_for(|state| state.stops > 0).await;
    }

    pub async fn sleep(&self, length: Duration) {
        let end = self.now() + length;
        while self.now() < end {
            tokio::time::sleep_until(end + self.lost()).await;
            let _ = self.0.subscribe().wait_for(|state| state.stops == 0).await;
        }
    }
}

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|state| {
            state.stops -= 1;
            if let Some(since) = state.stopped_at.take_if(|_| state.stops == 0) {
                state.lost += since.elapsed();
            }
        });
    }
}
