//! `daemon start`.

use std::fmt;
use std::process::ExitCode;

use clap::{Args, Command};
use serde::Serialize;

use super::Terminal;
use crate::daemon;
use crate::error::{Code, Context, Result};
use crate::home::Home;
use crate::verbs::Output;

/// Start the daemon; any other command does so by itself, unless TABVALET_AUTO_START=0
#[derive(Args)]
pub struct StartDaemon {
    /// Stay attached, and serve until stopped: for agents in a sandbox, or a service manager
    #[arg(long)]
    foreground: bool,
    /// This process is the daemon that another command started
    #[arg(long, hide = true, conflicts_with = "foreground")]
    detached: bool,
}

#[derive(Serialize)]
struct Serving {
    pid: u32,
}

impl StartDaemon {
    pub fn command() -> Command {
        StartDaemon::augment_args(Command::new("start")).after_help("Example:\n  tabvalet daemon start --foreground")
    }

    pub fn run(self, terminal: &mut Terminal) -> Result<ExitCode> {
        if self.detached {
            daemon::detach();
        }
        let home = Home::from_env()?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        runtime.or_code(Code::Internal, "cannot start")?.block_on(async {
            if !self.foreground && !self.detached {
                return Ok(
                    terminal.finish(&Serving { pid: daemon::reach(&home, true).await?.daemon.pid }.into_outcome()?)
                );
            }
            let serving = Serving { pid: std::process::id() }.into_outcome()?;
            daemon::serve(home, self.detached, || _ = terminal.finish(&serving)).await?;
            Ok(ExitCode::SUCCESS)
        })
    }
}

impl fmt::Display for Serving {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "daemon running, pid {}", self.pid)
    }
}
