//! The background process that holds the browsers' connections. It carries requests to the runner and no further.

mod connection;
mod dialer;
pub mod log;
mod popup;
mod spawn;

use std::fs::{File, TryLockError};
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::Instant;

pub use dialer::Dialer;
pub use spawn::{detach, keep_standard_handles, reach};

use crate::error::{Code, Context, Result};
use crate::home::{Home, private_file};
use crate::ipc::{Client, Lines, Listener};
use crate::remote::Remote;
use crate::util::shortened_by_env;
use crate::verbs::Runner;

const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
const IDLE_CHECKS: u32 = 60;
/// How long a daemon that is on its way out may keep the lock.
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(50);
const MAX_CONNECTIONS: usize = 512;

/// Serves until it is stopped or signalled or, if `exits_when_idle`, has had nothing to do for half an hour.
pub async fn serve(home: Home, exits_when_idle: bool, ready: impl FnOnce()) -> Result<()> {
    home.prepare()?;
    let lock = take_lock(&home).await?;
    log::start(&home);
    let runner = Runner::new(home.clone());
    exit_on_signals(&runner)?;
    let listener = Listener::bind(&home).or_code(Code::StorageFailed, "cannot open the daemon's socket")?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), pid = std::process::id(), "daemon started");
    let new_hosts = runner.sessions.new_hosts();
    runner.sessions.recover();
    crate::page::video::prune(&home);
    let remote = Remote::resume(runner.clone()).await;
    tokio::spawn(popup::serve(new_hosts, runner.sessions.clone(), remote.clone()));
    ready();

    let mut connections = JoinSet::new();
    accept_until_exit(listener, &runner, &remote, &mut connections, exits_when_idle).await;
    if tokio::time::timeout(SHUTDOWN_TIMEOUT, runner.sessions.shut_down()).await.is_err() {
        tracing::warn!("some sessions could not be cleaned up in time");
    }
    // Whoever asked for the stop is hung up on last, and may then start another daemon at once.
    let mut callers = Vec::new();
    let replies = async {
        while let Some(caller) = connections.join_next().await {
            callers.push(caller);
        }
    };
    let _ = tokio::time::timeout(Duration::from_secs(1), replies).await;
    tracing::info!("daemon stopped");
    drop(lock);
    Ok(())
}

async fn accept_until_exit(
    mut listener: Listener,
    runner: &Arc<Runner>,
    remote: &Arc<Remote>,
    connections: &mut JoinSet<Lines>,
    exits_when_idle: bool,
) {
    let idle_limit = shortened_by_env(IDLE_LIMIT, "TABVALET_DAEMON_IDLE");
    let mut last_busy = Instant::now();
    loop {
        tokio::select! {
            biased;
            () = runner.exit.cancelled() => return,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < MAX_CONNECTIONS => match accepted {
                Ok(stream) => {
                    last_busy = Instant::now();
                    connections.spawn(connection::serve(stream, remote.clone()));
                }
                Err(error) => {
                    tracing::warn!(%error, "a connection was turned away");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            },
            () = tokio::time::sleep(idle_limit / IDLE_CHECKS) => {
                if !connections.is_empty() || !runner.sessions.list().is_empty() || remote.is_needed() {
                    last_busy = Instant::now();
                } else if exits_when_idle && last_busy.elapsed() >= idle_limit {
                    return;
                }
            }
        }
    }
}

/// The system releases it however the daemon ends.
async fn take_lock(home: &Home) -> Result<File> {
    let path = home.join("daemon.lock");
    let lock = private_file().write(true).open(&path).or_code(Code::StorageFailed, path.display())?;
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::Error(error)) => return Err(error).or_code(Code::StorageFailed, path.display()),
            Err(TryLockError::WouldBlock) if Instant::now() > deadline || Client::connect(home).await?.is_some() => {
                return Err(Code::DaemonRunning.because(format!("a daemon already serves {}", home.path().display())));
            }
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(20)).await,
        }
    }
}

#[cfg(unix)]
fn exit_on_signals(runner: &Runner) -> Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    for kind in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup(), SignalKind::quit()] {
        let (mut signal, exit) = (signal(kind).or_code(Code::Internal, "cannot watch signals")?, runner.exit.clone());
        tokio::spawn(async move { signal.recv().await.inspect(|()| exit.cancel()) });
    }
    Ok(())
}

#[cfg(windows)]
fn exit_on_signals(runner: &Runner) -> Result<()> {
    use tokio::signal::windows::{ctrl_c, ctrl_close, ctrl_shutdown};
    let watch = || Ok::<_, std::io::Error>((ctrl_c()?, ctrl_close()?, ctrl_shutdown()?));
    let (mut interrupt, mut close, mut shutdown) = watch().or_code(Code::Internal, "cannot watch signals")?;
    let exit = runner.exit.clone();
    tokio::spawn(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = close.recv() => {}, _ = shutdown.recv() => {} }
        exit.cancel();
    });
    Ok(())
}
