//! Waiting for the requests, scripts, short timers and transitions that an action started, before its result is read.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;
use serde_json::Value;
use tokio::time::{Instant, timeout, timeout_at};
use ts_rs::TS;

use super::wait::{ReportNextChange, ask_frames};
use crate::bidi::Event;
use crate::bidi::script::{CallFunction, LocalValue, Target};
use crate::page::script::function;
use crate::session::{InputTab, TabEvent, TabEvents};

pub const LONGEST_SETTLING: Duration = Duration::from_secs(3);
/// A longer timer takes something away again, as a toast's does.
const LONGEST_TIMER: Duration = Duration::from_millis(1500);
const QUIET: Duration = Duration::from_millis(100);
/// A page that never stops changing is looked at after this long.
const LONGEST_CHANGING: Duration = Duration::from_secs(1);
/// A busy frame may hold the action up no longer than this.
const FRAME_PATIENCE: Duration = Duration::from_millis(500);

/// Returns whether there were any to wait for.
#[derive(Serialize, TS)]
struct AwaitTransitions;
function!(AwaitTransitions, reads "awaitTransitions" => bool);

#[derive(Serialize, TS)]
struct HasScriptToRun;
function!(HasScriptToRun, reads "hasScriptToRun" => bool);

pub struct Settling {
    tab: InputTab,
    events: TabEvents,
    in_flight: HashSet<String>,
    requests: usize,
}

pub struct Settled {
    /// How many requests the page has sent since the action began.
    pub requests: usize,
    /// Whether something that the action started was still under way at the bound.
    pub is_busy: bool,
}

impl Settling {
    /// Call just before the action.
    pub async fn begin(tab: &InputTab) -> Settling {
        let settling = Settling { tab: tab.clone(), events: tab.events(), in_flight: HashSet::new(), requests: 0 };
        timers(tab, "begin", FRAME_PATIENCE).await;
        settling
    }

    pub async fn finish(mut self) -> Settled {
        let is_busy = timeout(LONGEST_SETTLING, self.come_to_rest()).await.is_err();
        // The page's next script must find its own `setTimeout`.
        timers(&self.tab, "end", FRAME_PATIENCE).await;
        Settled { requests: self.requests, is_busy }
    }

    /// Each of these may start another: a timer sends a request, whose answer opens a menu, which slides in.
    async fn come_to_rest(&mut self) {
        loop {
            self.await_quiet().await;
            // An answer that comes during the questions below has yet to be drawn.
            let mut waited = !self.in_flight.is_empty();
            waited |= ask_frames(&self.tab, &HasScriptToRun).await.unwrap_or_default().contains(&Some(true));
            waited |= timers(&self.tab, "wait", LONGEST_SETTLING).await;
            let moved = ask_frames(&self.tab, &AwaitTransitions).await.unwrap_or_default();
            waited |= moved.contains(&Some(true));
            self.catch_up();
            waited |= !self.in_flight.is_empty();
            while !self.in_flight.is_empty() {
                let Some(event) = self.events.recv().await else { return };
                self.note(&event);
            }
            if !waited {
                return;
            }
        }
    }

    async fn await_quiet(&mut self) {
        let deadline = Instant::now() + LONGEST_CHANGING;
        loop {
            let _ = ask_frames(&self.tab, &ReportNextChange).await;
            self.catch_up();
            match timeout_at(deadline.min(Instant::now() + QUIET), self.events.recv()).await {
                Ok(Some(event)) if Instant::now() < deadline => self.note(&event),
                Ok(Some(event)) => return self.note(&event),
                _ => return,
            }
        }
    }

    fn catch_up(&mut self) {
        while let Ok(event) = self.events.try_recv() {
            self.note(&event);
        }
    }

    fn note(&mut self, event: &TabEvent) {
        let TabEvent::Bidi(event) = event else { return };
        match &**event {
            Event::BeforeRequestSent(step)
                if !matches!(step.request.destination.as_str(), "audio" | "image" | "video") =>
            {
                self.requests += usize::from(self.in_flight.insert(step.request.request.clone()));
            }
            // A script is of use only when it is whole. Another body may be a stream, or never be read.
            Event::ResponseStarted(step) if step.request.destination == "script" => {}
            Event::ResponseStarted(step) | Event::ResponseCompleted(step) | Event::FetchError(step) => {
                self.in_flight.remove(&step.request.request);
            }
            // The requests of a page that was left are never heard of again.
            Event::NavigationCommitted(info) if info.context == *self.tab.context() => self.in_flight.clear(),
            _ => {}
        }
    }
}

/// For an action that has failed or was interrupted.
impl Drop for Settling {
    fn drop(&mut self) {
        let tab = self.tab.clone();
        tokio::spawn(async move { timers(&tab, "end", FRAME_PATIENCE).await });
    }
}

/// Runs one step of `watch-timers.js` in every frame. Returns whether any had to wait.
async fn timers(tab: &InputTab, step: &str, patience: Duration) -> bool {
    let arguments = &[step.to_owned(), LONGEST_TIMER.as_millis().to_string()].map(LocalValue::String);
    let calls = tab.frames().into_iter().map(async |(context, _)| {
        let target = Target { context, sandbox: None };
        let call = CallFunction {
            function_declaration: include_str!("watch-timers.js"),
            target,
            arguments,
            await_promise: true,
        };
        Some(timeout(patience, tab.act(&call)).await.ok()?.ok()?.result?.value)
    });
    join_all(calls).await.contains(&Some(Value::Bool(true)))
}
