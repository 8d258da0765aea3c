//! Lets a solver loose on one case, and gathers what there is to be known afterwards.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::case::{CORPUS, Case, read};
use super::coverage::verb_of;
use super::person;
use crate::support::{Desk, Page};

pub struct Solver {
    /// A shell command. Without one, each case's scripted solution is run.
    pub agent: Option<String>,
    /// For each case.
    pub limit: Duration,
}

pub struct Attempt {
    pub folder: PathBuf,
    pub stdout: String,
    pub stderr: String,
    /// Absent if it was stopped at the limit.
    pub status: Option<i32>,
    pub took: Duration,
    pub opened_page: bool,
    pub reports: Vec<String>,
    /// The verbs that were run through the adapter.
    pub verbs: Vec<String>,
    pub sessions_left: usize,
}

pub fn make(desk: &Desk, case: &Case, solver: &Solver) -> Attempt {
    let (folder, records) = (desk.path("work").join(&case.name), desk.path("attempts").join(&case.name));
    prepare(desk, case, &folder, &records);
    let (mut command, began) = (command(desk, case, solver, &records), Instant::now());
    let is_over = AtomicBool::new(false);
    let status = std::thread::scope(|scope| {
        scope.spawn(|| person::play(&desk.screen, &case.person, &is_over));
        let status = run_for(solver.limit, command.current_dir(&folder));
        is_over.store(true, Ordering::Relaxed);
        status
    });
    let took = began.elapsed();
    let sessions_left = desk.run(&["session", "stop", "--all"]).json["stopped"].as_array().map_or(0, Vec::len);
    let calls = fs::read_to_string(records.join("calls")).unwrap_or_default();
    let output = |name| String::from_utf8_lossy(&fs::read(records.join(name)).unwrap()).into_owned();
    Attempt {
        folder,
        stdout: output("stdout"),
        stderr: output("stderr"),
        status,
        took,
        opened_page: desk.server.take_requests().iter().any(|request| request.contains(&case.path_of("page.html"))),
        reports: desk.server.take_reports(),
        verbs: calls.split('\u{1e}').filter_map(|call| verb_of(call.split_terminator('\0'))).collect(),
        sessions_left,
    }
}

fn prepare(desk: &Desk, case: &Case, folder: &Path, records: &Path) {
    fs::create_dir_all(folder).unwrap();
    for file in case.given_files() {
        fs::copy(&file, folder.join(file.file_name().unwrap())).unwrap();
    }
    for (file, body) in &case.generated_pages {
        desk.server.page(&case.path_of(file), Page::html(body));
    }
    // An agent with a browser can read all that the server has.
    for file in ["case.json", "solution.sh"] {
        desk.server.page(&case.path_of(file), Page { status: 404, ..Page::html("Not found") });
    }
    let adapter = desk.write(records.join("bin/tabvalet"), adapter(desk, &records.join("calls")));
    fs::set_permissions(adapter, fs::Permissions::from_mode(0o755)).unwrap();
    desk.server.take_requests();
    desk.server.take_reports();
}

/// Stands first on the agent's PATH: it notes each call, and makes it in the scratch home.
fn adapter(desk: &Desk, calls: &Path) -> String {
    let real = desk.tabvalet(&[]);
    let quoted = |text: &std::ffi::OsStr| shlex::try_quote(text.to_str().unwrap()).unwrap().into_owned();
    let variables = real.get_envs().filter_map(|(name, value)| Some(format!("{}={}", name.to_str()?, quoted(value?))));
    format!(
        "#!/bin/sh\n{{ printf '%s\\0' \"$@\"; printf '\\036'; }} >> {}\nunset TABVALET_HOME XDG_CONFIG_HOME XDG_CACHE_HOME WAYLAND_DISPLAY\nexec env {} {} \"$@\"\n",
        quoted(calls.as_os_str()),
        Vec::from_iter(variables).join(" "),
        quoted(real.get_program()),
    )
}

/// An agent keeps the runner's environment, where its own settings and keys are.
fn command(desk: &Desk, case: &Case, solver: &Solver, records: &Path) -> Command {
    let scripted = || read(&Path::new(CORPUS).join("prelude.sh")) + &case.solution;
    let url = desk.server.url(&case.path_of("page.html"));
    let mut goal = format!("{}\nStart at {url}\n", case.goal);
    if case.oracle.answer.is_some() {
        goal.push_str("End your reply with a line `ANSWER: ` and the answer alone, without a unit.\n");
    }
    let mut command = Command::new("sh");
    command.arg("-c").arg(solver.agent.clone().unwrap_or_else(scripted));
    command.env("PATH", format!("{}:{}", records.join("bin").display(), std::env::var("PATH").unwrap()));
    command.env("GOAL", &goal).env("START_URL", url).env_remove("TABVALET_SESSION").env_remove("TABVALET_AUTO_START");
    command.stdin(File::open(desk.write(records.join("goal"), goal)).unwrap());
    command.stdout(File::create(records.join("stdout")).unwrap());
    command.stderr(File::create(records.join("stderr")).unwrap());
    command
}

fn run_for(limit: Duration, command: &mut Command) -> Option<i32> {
    let (mut child, began) = (command.process_group(0).spawn().unwrap(), Instant::now());
    while began.elapsed() < limit {
        if let Some(status) = child.try_wait().unwrap() {
            return Some(status.code().unwrap_or(-1));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    crate::support::signal("KILL", format!("-{}", child.id()));
    child.wait().unwrap();
    None
}
