//! The command line: the verb table's commands, and the few that run without a daemon.

mod daemon_start;
mod doctor;
mod logs;
mod terminal;

use std::process::ExitCode;

use clap::{ArgMatches, Command, FromArgMatches, Subcommand};
use tokio_util::sync::CancellationToken;

use crate::caller::Environment;
use crate::daemon;
use crate::error::{Code, Context, Result};
use crate::home::Home;
use crate::ipc::Client;
use crate::session::EffectState;
use crate::util::random_id;
use crate::verbs::{self, Exited, Invocation, Options, Outcome, Output, StopDaemon, Verb};
use daemon_start::StartDaemon;
use terminal::Terminal;

/// The commands that this process carries out itself.
#[derive(Subcommand)]
enum Local {
    Doctor(doctor::Doctor),
    Logs(logs::Logs),
}

pub fn main() -> ExitCode {
    let words: Result<Vec<_>, _> = std::env::args_os().skip(1).map(std::ffi::OsString::into_string).collect();
    let wants_json = std::env::args_os().any(|word| word == "--json");
    let refuse = |error: crate::error::Error| Terminal::new(wants_json, false).finish(&error.into());
    let Ok(mut words) = words else { return refuse(Code::InvalidArgument.because("an argument is not valid Unicode")) };
    if words.is_empty() {
        words.push("--help".to_owned());
    }
    let matches = match command(Some(&words)).try_get_matches_from(&words) {
        Ok(matches) => matches,
        Err(help) if !help.use_stderr() => return help.print().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
        Err(error) => return refuse(verbs::refusal(&error)),
    };
    let options = Options::from_arg_matches(&matches).unwrap_or_default();
    let mut terminal = Terminal::new(options.json, options.quiet);
    dispatch(&words, matches, &mut terminal).unwrap_or_else(|error| terminal.finish(&error.into()))
}

/// The whole grammar, or as much of it as `words` need.
pub fn command(words: Option<&[String]>) -> Command {
    Local::augment_subcommands(verbs::command(words))
        .mut_subcommand("daemon", |daemon| daemon.subcommand(StartDaemon::command()))
        .version(env!("CARGO_PKG_VERSION"))
        .about("Work in the Chrome or Firefox that a person already has open, in a window of your own")
        .long_about(None)
        .after_help("Start with `tabvalet demo`, or `tabvalet session start`. Each command's --help has an example.")
}

fn dispatch(words: &[String], matches: ArgMatches, terminal: &mut Terminal) -> Result<ExitCode> {
    if let Some(start) = matches.subcommand_matches("daemon").and_then(|daemon| daemon.subcommand_matches("start")) {
        return StartDaemon::from_arg_matches(start).or_code(Code::InvalidArgument, "daemon start")?.run(terminal);
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.or_code(Code::Internal, "cannot start")?.block_on(async {
        let outcome = match Local::from_arg_matches(&matches) {
            Ok(Local::Doctor(doctor)) => doctor.run().await?,
            Ok(Local::Logs(logs)) => logs.run(&Home::from_env()?).render()?,
            Err(_) => return send(words, &Invocation::from_matches(matches)?, terminal).await,
        };
        Ok(terminal.finish(&outcome))
    })
}

async fn send(words: &[String], invocation: &Invocation, terminal: &mut Terminal) -> Result<ExitCode> {
    let home = Home::from_env()?;
    let stops_daemon = invocation.row.name == StopDaemon::NAME;
    if stops_daemon && Client::connect(&home).await?.is_none() {
        return Ok(terminal.finish(&Exited::NEVER_RAN.render()?));
    }
    let mut client = match daemon::reach(&home, may_start_daemon() && !stops_daemon).await {
        Ok(client) => client,
        Err(error) => {
            let op_id = invocation.options.op_id.clone().unwrap_or_else(|| random_id(10));
            let action = invocation.row.class.is_action().then_some((op_id.as_str(), EffectState::None));
            return Ok(terminal.finish(&Outcome::new(Err(error), action)));
        }
    };
    let interrupted = interruption();
    let environment = Environment::of_this_process();
    let outcome =
        client.run(words, invocation, environment, &mut |progress| terminal.show(progress), &interrupted).await;
    if stops_daemon {
        client.heard().await;
        client.hung_up().await;
    }
    let status = terminal.finish(&outcome);
    if terminal.is_being_read() {
        client.heard().await;
    }
    Ok(status)
}

fn may_start_daemon() -> bool {
    !matches!(std::env::var("TABVALET_AUTO_START").as_deref(), Ok("0" | "false" | "no" | "off"))
}

/// Cancelled by Ctrl-C or a polite kill, so that the command can still say what it had done.
fn interruption() -> CancellationToken {
    let token = CancellationToken::new();
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        for mut signal in [SignalKind::interrupt(), SignalKind::terminate()].into_iter().flat_map(signal) {
            let token = token.clone();
            tokio::spawn(async move { signal.recv().await.inspect(|()| token.cancel()) });
        }
    }
    #[cfg(not(unix))]
    {
        let token = token.clone();
        tokio::spawn(async move { tokio::signal::ctrl_c().await.inspect(|()| token.cancel()) });
    }
    token
}
