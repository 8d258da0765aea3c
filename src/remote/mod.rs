//! Carries commands between an agent's machine and the person's. It knows nothing of what a verb does.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::caller::Caller;
use crate::ipc::Served;
use crate::verbs::{Invocation, Runner};

pub struct Remote {
    runner: Arc<Runner>,
}

impl Remote {
    /// Takes up what the last daemon of this home was doing.
    pub async fn resume(runner: Arc<Runner>) -> Arc<Remote> {
        Arc::new(Remote { runner })
    }

    /// Whether another machine counts on this daemon, which then must not exit for being idle.
    pub fn is_needed(&self) -> bool {
        false
    }

    /// Runs a local caller's command on the machine that it is meant for.
    pub async fn run(&self, invocation: Invocation, caller: Caller, cancel: CancellationToken) -> Served {
        self.runner.run(invocation, caller, cancel).await.into()
    }
}
