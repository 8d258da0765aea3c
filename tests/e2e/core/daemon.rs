//! The daemon's own life, with no browser.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{BINARY, Running, ScratchHome, signal, until};
use tabvalet::ipc::PROTOCOL;

fn has_exited(pid: u64) -> bool {
    std::fs::read_link(format!("/proc/{pid}/exe")).is_err()
}

#[test]
fn commands_that_start_at_once_share_one_private_daemon() {
    let home = ScratchHome::default();
    let commands: Vec<_> = (0..6).map(|_| home.spawn(&["status"])).collect();
    let pids: Vec<_> = commands.into_iter().map(|command| command.finish().ok()["pid"].take()).collect();
    assert!(pids.iter().all(|pid| *pid == pids[0]), "{pids:?}");
    let is_daemon = |process: &std::fs::DirEntry| {
        std::fs::read_link(process.path().join("cwd")).is_ok_and(|folder| folder == home.path(".tabvalet"))
    };
    assert_eq!(std::fs::read_dir("/proc").unwrap().flatten().filter(is_daemon).count(), 1);
    home.run(&["daemon", "start", "--foreground"]).fails("daemon_running", 1);

    let mode = |path: std::path::PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(home.path(".tabvalet")), 0o700);
    for name in ["daemon.sock", "daemon.lock", "daemon.log"] {
        assert_eq!(mode(home.path(".tabvalet").join(name)), 0o600, "{name}");
    }
    assert_eq!(home.run(&["daemon", "stop"]).ok()["was_running"], true);
    assert_eq!(home.run(&["daemon", "stop"]).ok()["was_running"], false);
    assert!(home.run_plain(&["logs"]).stdout.trim_end().ends_with("daemon stopped"));
}

#[test]
fn it_holds_none_of_the_callers_pipes_and_is_replaced_when_killed() {
    let home = ScratchHome::default();
    // Finishing waits for the pipe to close.
    Running::start(home.program("sh").args(["-c", r#""$0" status 7>&1"#, BINARY])).finish().ok();
    let first = home.daemon_pid();
    let held = std::fs::read_dir(format!("/proc/{first}/fd")).unwrap().flat_map(|fd| std::fs::read_link(fd?.path()));
    assert!(!held.into_iter().any(|target| target.to_string_lossy().starts_with("pipe:")));
    home.kill_daemon();
    assert_ne!(home.daemon_pid(), first);
}

#[test]
fn it_exits_when_it_has_been_idle() {
    let home = ScratchHome::default();
    let status = Running::start(home.tabvalet(&["status", "--json"]).env("TABVALET_DAEMON_IDLE", "2s")).finish().ok();
    until("the daemon to exit", || has_exited(status["pid"].as_u64().unwrap()));
    assert!(!home.path(".tabvalet/daemon.sock").exists());
}

#[test]
fn a_sandboxed_agent_uses_the_hosts_daemon_whatever_its_home() {
    let home = ScratchHome::default();
    let long_home = home.path(["a-rather-long-folder-name"; 12].join("/"));
    let command = |words: &[&str]| {
        let mut command = home.tabvalet(&[&["--json"], words].concat());
        command.env_remove("HOME").env("TABVALET_HOME", &long_home).env("TABVALET_AUTO_START", "0");
        command
    };
    let run = |words: &[&str]| Running::start(&mut command(words)).finish();
    run(&["status"]).fails("daemon_unreachable", 2);
    assert_eq!(run(&["click", "@e1", "-s", "a"]).fails("daemon_unreachable", 2)["effect_state"], "none");

    let (pid, output) = home.keep_running(command(&["daemon", "start", "--foreground"]).stdout(Stdio::piped()));
    assert!(BufReader::new(output.unwrap()).lines().next().unwrap().unwrap().contains(&pid.to_string()));
    assert_eq!(run(&["status"]).ok()["pid"], pid);

    signal("STOP", pid);
    let checks = run(&["doctor"]).fails("daemon_unreachable", 2)["checks"].take();
    assert_eq!((&checks[1]["name"], &checks[1]["status"]), (&"daemon".into(), &"fail".into()));
    signal("CONT", pid);
    run(&["daemon", "stop"]).ok();
    until("the daemon to exit", || has_exited(pid.into()));
}

/// Stands in for a daemon of another release, until it has been sent one request.
fn other_daemon(home: &ScratchHome, protocol: u32) -> std::thread::JoinHandle<Option<Value>> {
    let socket = home.write(".tabvalet/daemon.lock", "").with_extension("sock");
    let _ = std::fs::remove_file(&socket);
    let listener = UnixListener::bind(&socket).unwrap();
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        drop(listener);
        writeln!(stream, "{}", json!({"hello": {"protocol": protocol, "version": "0.0.1", "pid": 1}})).unwrap();
        let request = BufReader::new(&stream).lines().next()?.unwrap();
        writeln!(stream, "{}", json!({"done": {}})).unwrap();
        serde_json::from_str(&request).ok()
    })
}

#[test]
fn an_older_daemon_is_retired_and_an_incompatible_one_is_named() {
    let home = ScratchHome::default();
    let incompatible = other_daemon(&home, 99);
    assert!(home.run(&["status"]).fails("version_skew", 5)["message"].to_string().contains("0.0.1"));
    assert_eq!(incompatible.join().unwrap(), None);

    let told_to_older = |protocol| {
        let home = ScratchHome::default();
        let older = other_daemon(&home, protocol);
        assert_eq!(home.run(&["status"]).ok()["version"], env!("CARGO_PKG_VERSION"));
        older.join().unwrap().unwrap()["run"].take()
    };
    assert_eq!(told_to_older(1)["words"], json!(["daemon", "stop", "--if-idle"]));
    let request = told_to_older(PROTOCOL)["request"].take();
    assert_eq!([&request["verb"], &request["arguments"]], [&json!("daemon stop"), &json!({"if_idle": true})]);
}

#[test]
fn requests_that_it_cannot_take_are_refused_and_it_serves_on() {
    let home = ScratchHome::default();
    let pid = home.daemon_pid();
    let run = |protocol: u32, verb: &str| {
        let environment = json!({"working_folder": "/", "temporary_folder": "/", "display": {}});
        let request = json!({"verb": verb, "arguments": {}, "options": {}, "id": "a"});
        json!({"run": {"protocol": protocol, "request": request, "environment": environment}}).to_string()
    };
    for (request, code) in [
        (run(99, "status"), "version_skew"),
        (run(PROTOCOL, "teleport"), "version_skew"),
        ("[".repeat(100_000), "version_skew"),
        (run(PROTOCOL, &"a".repeat(9 << 20)), "limit_exceeded"),
    ] {
        let stream = UnixStream::connect(home.path(".tabvalet/daemon.sock")).unwrap();
        // The daemon stops reading a request that is too long.
        let _ = (&stream).write_all(format!("{request}\n").as_bytes());
        let reply: Value = serde_json::from_str(&BufReader::new(&stream).lines().nth(1).unwrap().unwrap()).unwrap();
        assert_eq!(reply["done"]["failure"]["code"], code);
    }
    assert_eq!(home.daemon_pid(), pid);
}

#[test]
fn a_disk_that_takes_no_more_gives_an_error_and_leaves_earlier_state_whole() {
    let home = ScratchHome::default();
    // With a limit on the size of files, writes fail as they do on a full disk.
    let limited = r#"trap '' XFSZ; ulimit -f 2; exec "$0" daemon start"#;
    Running::start(home.program("sh").args(["-c", limited, BINARY])).finish().ok();
    let tokens: Vec<_> = (0..40).map(|_| super::token_lasting(500_000)).collect();
    let prepare = |token: &String| home.run(&["session", "request", token, "--prepare"]);
    let refused = tokens.iter().position(|token| prepare(token).status != 0).unwrap();
    prepare(&tokens[refused]).fails("storage_failed", 2);

    home.kill_daemon();
    let state = |token: &String| home.run(&["session", "request", token]).ok()["state"].take();
    assert_eq!(
        [state(&tokens[0]), state(&tokens[refused - 1]), state(&tokens[refused])],
        ["prepared", "prepared", "unknown"]
    );
}
