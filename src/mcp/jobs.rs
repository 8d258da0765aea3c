//! Commands that outlast their call. Hosts give up on a tool after a minute, so it answers `pending` before that.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::reply::ToolResult;
use crate::caller::Progress;
use crate::error::Code;
use crate::util::{Locked, random_id};
use crate::verbs::Outcome;

const PATIENCE: Duration = Duration::from_secs(50);
const MAX_KEPT: usize = 100;

/// A running command's line to the call that started it.
pub struct JobHandle {
    pub cancel: CancellationToken,
    pub progress: mpsc::UnboundedSender<Progress>,
}

#[derive(Clone)]
pub struct Job {
    id: String,
    is_action: bool,
    cancel: CancellationToken,
    reply: watch::Receiver<Option<ToolResult>>,
}

/// Those that have answered `pending`.
#[derive(Default)]
pub struct Jobs(Mutex<VecDeque<Job>>);

impl Jobs {
    pub fn start(
        cancel: CancellationToken,
        is_action: bool,
        command: impl Future<Output = ToolResult> + Send + 'static,
    ) -> Job {
        let (done, reply) = watch::channel(None);
        tokio::spawn(async move { done.send_replace(Some(command.await)) });
        Job { id: random_id(10), is_action, cancel, reply }
    }

    pub fn find(&self, id: &str) -> Option<Job> {
        self.0.locked().iter().find(|job| job.id == id).cloned()
    }

    /// The job's reply, or `pending`. A host that cancels the call cancels the job.
    pub async fn follow(&self, mut job: Job, wait: bool, call_cancelled: &CancellationToken) -> ToolResult {
        let patience = if wait { PATIENCE } else { Duration::ZERO };
        // The host's side may also drop this future, which is a cancellation too.
        let abandoned = job.cancel.clone().drop_guard();
        let reply = async { job.reply.wait_for(Option::is_some).await.ok()?.clone() };
        match call_cancelled.run_until_cancelled(tokio::time::timeout(patience, reply)).await {
            Some(Ok(Some(reply))) => reply,
            Some(Ok(None)) => Outcome::from(Code::Internal.because("the command failed inside the MCP server")).into(),
            None => Outcome::from(Code::Cancelled.because("the host cancelled the call")).into(),
            Some(Err(_)) => {
                abandoned.disarm();
                self.keep(job).into()
            }
        }
    }

    fn keep(&self, job: Job) -> Outcome {
        let hint = format!("Do not repeat it. Call receipt with op {:?} and wait true.", job.id);
        let message = "it is still running, or waiting for the person".to_owned();
        let pending = Outcome::pending(message, hint, &job.id, job.is_action);
        let mut kept = self.0.locked();
        kept.retain(|other| other.id != job.id);
        kept.push_front(job);
        kept.truncate(MAX_KEPT);
        pending
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::EffectState;

    #[tokio::test]
    async fn a_slow_job_answers_pending_goes_on_and_is_found_again() {
        let (jobs, cancel, call) = (Jobs::default(), CancellationToken::new(), CancellationToken::new());
        let (finish, finished) = tokio::sync::oneshot::channel::<Outcome>();
        let job = Jobs::start(cancel.clone(), true, async { finished.await.unwrap().into() });
        let pending = jobs.follow(job, false, &call).await.outcome;
        assert_eq!((pending.code(), pending.effect), (Some(Code::Pending), Some(EffectState::Unknown)));
        assert!(!cancel.is_cancelled());

        finish.send(Code::ConsentDenied.because("no").into()).unwrap();
        let job = jobs.find(&pending.op_id.unwrap()).unwrap();
        assert_eq!(jobs.follow(job, true, &call).await.outcome.code(), Some(Code::ConsentDenied));
    }
}
