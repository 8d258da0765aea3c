//! The runner's part in every command: receipts, the queue, the clock and cancellation.

use super::*;
use crate::browser::stand_in;
use crate::caller::Environment;
use crate::verbs::sessions::NewSession;

struct Fixture {
    runner: Arc<Runner>,
    _home: tempfile::TempDir,
}

impl Fixture {
    fn new() -> Fixture {
        let home = tempfile::tempdir().unwrap();
        Fixture { runner: Runner::new(Home::at(home.path())), _home: home }
    }

    async fn run_until(&self, line: &str, cancel: CancellationToken) -> Outcome {
        self.runner.run(Request::of_line(line), Caller::new(Environment::default()).0, cancel).await.outcome
    }

    async fn run(&self, line: &str) -> Outcome {
        self.run_until(line, CancellationToken::new()).await
    }

    async fn session(&self) -> String {
        let started = self.run(&format!("session start --endpoint {}", stand_in::listen().await)).await;
        started.output::<NewSession>().unwrap().session_id
    }

    async fn count_tabs(&self, session: &str) -> usize {
        self.run(&format!("tab list -s {session}")).await.fields["tabs"].as_array().unwrap().len()
    }
}

#[tokio::test]
async fn a_refused_action_says_that_it_did_nothing_and_a_read_has_no_receipt() {
    let fixture = Fixture::new();
    for (line, code, effect) in [
        ("click a", Code::SessionRequired, Some(EffectState::None)),
        ("click a -s nobody", Code::UnknownSession, Some(EffectState::None)),
        ("fill a -s nobody", Code::InvalidArgument, Some(EffectState::None)),
        ("snapshot -s nobody", Code::UnknownSession, None),
    ] {
        let outcome = fixture.run(line).await;
        assert_eq!(
            (outcome.code(), outcome.effect, outcome.op_id.is_some()),
            (Some(code), effect, effect.is_some()),
            "{line}"
        );
    }
}

#[tokio::test]
async fn an_op_id_acts_once_and_only_for_the_command_and_session_that_it_named() {
    let fixture = Fixture::new();
    let (session, other) = (fixture.session().await, fixture.session().await);
    let create = format!("tab create --op-id a -s {session}");
    let first = fixture.run(&create).await;
    assert_eq!(first.effect, Some(EffectState::Committed));
    for again in [create.clone(), format!("{create} --timeout 9s"), format!("receipt a -s {session}")] {
        assert_eq!(fixture.run(&again).await.to_json(), first.to_json(), "{again}");
    }
    assert_eq!(fixture.count_tabs(&session).await, 2);
    assert_eq!(fixture.run(&format!("{create} --no-active")).await.code(), Some(Code::OpIdReused));
    assert_eq!(fixture.run(&format!("receipt a -s {other}")).await.code(), Some(Code::UnknownOperation));
}

#[tokio::test]
async fn a_repeat_does_not_deny_the_first_once_its_session_or_daemon_is_gone() {
    let fixture = Fixture::new();
    let session = fixture.session().await;
    let create = format!("tab create --op-id a -s {session}");
    let first = fixture.run(&create).await;
    assert!(fixture.run(&format!("session stop {session}")).await.is_ok());
    assert_eq!(fixture.run(&create).await.to_json(), first.to_json());
    for new in [format!("{create} --no-active"), format!("tab create --op-id b -s {session}")] {
        let outcome = fixture.run(&new).await;
        assert_eq!((outcome.code(), outcome.effect), (Some(Code::SessionEnded), Some(EffectState::None)), "{new}");
    }
    let restarted = Fixture::new().run(&create).await;
    assert_eq!((restarted.code(), restarted.effect), (Some(Code::UnknownSession), Some(EffectState::Unknown)));
    let unsent = |line: &str| Request::of_line(line).failed(Code::DaemonUnreachable.because(""), EffectState::None);
    assert_eq!([&create, "tab create"].map(|line| unsent(line).effect.unwrap().to_string()), ["unknown", "none"]);
}

#[tokio::test]
async fn a_repeat_does_not_deny_the_first_once_its_receipt_is_dropped() {
    let fixture = Fixture::new();
    let session = fixture.session().await;
    let create = format!("tab create --op-id a -s {session}");
    assert!(fixture.run(&create).await.is_ok());
    for _ in 0..crate::verbs::operations::MAX_RECEIPTS {
        fixture.run(&format!("tab close 999 -s {session}")).await;
    }
    let again = fixture.run(&create).await;
    assert_eq!((again.code(), again.effect), (Some(Code::OpIdReused), Some(EffectState::Unknown)));
    assert_eq!(fixture.count_tabs(&session).await, 2);
}

#[tokio::test]
async fn a_command_waits_for_its_sessions_earlier_ones_and_for_no_others() {
    let fixture = Fixture::new();
    let (session, other) = (fixture.session().await, fixture.session().await);
    let held = fixture.runner.sessions.get(&session, &Default::default()).unwrap();
    let front = held.queue.reach_front().await;
    let queued = fixture.run(&format!("tab create --timeout 20ms -s {session}")).await;
    assert_eq!((queued.code(), queued.effect), (Some(Code::Timeout), Some(EffectState::None)));
    assert_eq!(fixture.count_tabs(&other).await, 1);
    drop(front);
    assert_eq!(fixture.count_tabs(&session).await, 1, "a command that gave up must not run later");
}

#[tokio::test]
async fn a_command_that_is_cancelled_or_overruns_ends_and_says_why() {
    let (fixture, cancel) = (Fixture::new(), CancellationToken::new());
    let (cancelled, ()) = tokio::join!(fixture.run_until("wait-ms 1h", cancel.clone()), async { cancel.cancel() });
    assert_eq!(cancelled.code(), Some(Code::Cancelled));
    let overrun = fixture.run("wait-ms 1h --timeout 1ms").await.failure.unwrap();
    assert!(overrun.code == Code::Timeout && overrun.message.contains("the time to pass"), "{overrun}");
}
