//! The command line: the verb table's commands, and the few that run without a daemon.

mod completions;
mod daemon_start;
mod demo;
mod doctor;
mod install_skill;
mod logs;
mod run;
mod serve_mcp;
mod setup;
mod start_firefox;
mod terminal;

use std::process::ExitCode;

use clap::{ArgMatches, Command, FromArgMatches, Subcommand};
use tokio_util::sync::CancellationToken;

use crate::caller::{Caller, Environment, LocalFiles, ToCaller};
use crate::daemon::Dialer;
use crate::error::{Code, Context, Result};
use crate::home::Home;
use crate::ipc::Client;
use crate::skill::Skill;
use crate::verbs::{self, Exited, Options, Output, Request, StopDaemon};
use daemon_start::StartDaemon;
use terminal::Terminal;

/// The commands that this process carries out itself.
#[derive(Subcommand)]
enum Local {
    Setup(setup::Setup),
    Doctor(doctor::Doctor),
    StartFirefox(start_firefox::StartFirefox),
    Run(Box<run::RunFlow>),
    Logs(logs::Logs),
    Demo(demo::Demo),
    InstallSkill(install_skill::InstallSkill),
    Mcp(serve_mcp::ServeMcp),
    Completions(completions::Completions),
}

pub fn main() -> ExitCode {
    crate::daemon::keep_standard_handles();
    let words: Result<Vec<_>, _> = std::env::args_os().skip(1).map(std::ffi::OsString::into_string).collect();
    let wants_json = std::env::args_os().any(|word| word == "--json");
    let refuse = |error: crate::error::Error| Terminal::new(wants_json, false).finish(&error.into());
    let Ok(mut words) = words else { return refuse(Code::InvalidArgument.because("an argument is not valid Unicode")) };
    if words == [crate::pdf::READER_FLAG] {
        return crate::pdf::serve_as_reader().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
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
    dispatch(&matches, &options, &mut terminal).unwrap_or_else(|error| terminal.finish(&error.into()))
}

/// The whole grammar, or as much of it as `words` need.
pub fn command(words: Option<&[String]>) -> Command {
    Local::augment_subcommands(verbs::command(words))
        .mut_subcommand("daemon", |daemon| daemon.subcommand(StartDaemon::command()))
        .version(env!("CARGO_PKG_VERSION"))
        .about("Work in the Chrome or Firefox that a person already has open, in a window of your own")
        .long_about(None)
        .after_help("Start with `tabvalet setup`, or `tabvalet demo`. Each command's --help has an example.")
}

fn dispatch(matches: &ArgMatches, options: &Options, terminal: &mut Terminal) -> Result<ExitCode> {
    if let Some(start) = matches.subcommand_matches("daemon").and_then(|daemon| daemon.subcommand_matches("start")) {
        return StartDaemon::from_arg_matches(start).or_code(Code::InvalidArgument, "daemon start")?.run(terminal);
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.or_code(Code::Internal, "cannot start")?;
    let status = runtime.block_on(async {
        let outcome = match Local::from_arg_matches(matches) {
            Ok(Local::Setup(setup)) => setup.run(&Skill::new(&command(None)), options).await?.into_outcome()?,
            Ok(Local::Doctor(doctor)) => doctor.run().await?,
            Ok(Local::StartFirefox(start)) => start.run().await?.into_outcome()?,
            Ok(Local::Run(run)) => run.run(options).await?,
            Ok(Local::Logs(logs)) => logs.run(&Home::from_env()?).into_outcome()?,
            Ok(Local::Demo(demo)) => demo.run(options).await?,
            Ok(Local::InstallSkill(install)) => install.run(&Skill::new(&command(None)))?.into_outcome()?,
            Ok(Local::Mcp(server)) => return Ok(server.run(options.json).await),
            Ok(Local::Completions(completions)) => completions.run(command(None)).into_outcome()?,
            Err(_) => return send(&Request::from_matches(matches)?, terminal).await,
        };
        Ok(terminal.finish(&outcome))
    });
    // A read of standard input cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    status
}

async fn send(request: &Request, terminal: &mut Terminal) -> Result<ExitCode> {
    let mut dialer = Dialer::from_env()?;
    let stops_daemon = request.row.is::<StopDaemon>();
    if stops_daemon && Client::connect(&dialer.home).await?.is_none() {
        return Ok(terminal.finish(&Exited::NEVER_RAN.into_outcome()?));
    }
    dialer.may_start &= !stops_daemon;
    let mut client = match dialer.connect(request).await {
        Ok(client) => client,
        Err(unsent) => return Ok(terminal.finish(&unsent)),
    };
    let interrupted = interruption();
    let environment = Environment::of_this_process();
    let outcome = client.run(request, environment, &mut |progress| terminal.show(progress), &interrupted).await;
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

/// This process as its own caller, so that files are read and written as for any other command.
fn own_files(options: &Options) -> Caller {
    let (caller, mut requests) = Caller::new(Environment::of_this_process());
    tokio::spawn(async move {
        let mut files = LocalFiles::of_this_process();
        while let Some(ToCaller::File(request, reply)) = requests.recv().await {
            let _ = reply.send(files.serve(request));
        }
    });
    caller.overwriting_if(options.overwrite)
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
