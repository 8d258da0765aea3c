//! Running the binary as an agent would.

use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::home::{BINARY, ScratchHome};

#[derive(Debug)]
pub struct Reply {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    /// Null unless the command was given `--json`.
    pub json: Value,
}

impl Reply {
    /// Asserts success, and returns the JSON.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.status == 0 && self.json["ok"] != false, "exit {}: {}{}", self.status, self.stdout, self.stderr);
        self.json
    }

    /// Asserts a failure with this code and exit status, a cause and a hint; and returns the JSON.
    #[track_caller]
    pub fn fails(self, code: &str, status: i32) -> Value {
        assert_eq!((self.json["code"].as_str(), self.status), (Some(code), status), "{}{}", self.stdout, self.stderr);
        let is_said = |field: &str| self.json[field].as_str().is_some_and(|text| !text.is_empty());
        assert!(self.json["ok"] == false && is_said("message") && is_said("hint"), "{}", self.stdout);
        self.json
    }
}

/// A command that has been started and not yet waited for.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Running {
        Running(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    pub fn finish(self) -> Reply {
        let output = self.0.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let json = serde_json::from_str(&stdout).unwrap_or_default();
        Reply { status: output.status.code().unwrap_or(-1), stdout, stderr, json }
    }
}

impl ScratchHome {
    /// `tabvalet WORDS`, to be adjusted before it is started.
    pub fn tabvalet(&self, words: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(words);
        command
    }

    /// Starts `tabvalet --json WORDS`.
    pub fn spawn(&self, words: &[&str]) -> Running {
        Running::start(&mut self.tabvalet(&[&["--json"], words].concat()))
    }

    /// Runs `tabvalet --json WORDS`.
    pub fn run(&self, words: &[&str]) -> Reply {
        self.spawn(words).finish()
    }

    /// Runs `tabvalet WORDS`.
    pub fn run_plain(&self, words: &[&str]) -> Reply {
        Running::start(&mut self.tabvalet(words)).finish()
    }

    #[track_caller]
    pub fn session(&self) -> Session<'_> {
        self.session_with(&[])
    }

    #[track_caller]
    pub fn session_with(&self, flags: &[&str]) -> Session<'_> {
        self.adopt(&self.run(&[&["session", "start"], flags].concat()).ok())
    }

    /// The session of a reply of `session start`.
    pub fn adopt(&self, started: &Value) -> Session<'_> {
        Session {
            home: self,
            id: started["session_id"].as_str().unwrap().to_owned(),
            first_tab: started["tab_id"].to_string(),
        }
    }

    pub fn daemon_pid(&self) -> u64 {
        self.run(&["status"]).ok()["pid"].as_u64().unwrap()
    }

    /// Kills the daemon without warning.
    pub fn kill_daemon(&self) {
        self.kill_daemon_with_pid(self.daemon_pid());
    }

    pub fn kill_daemon_with_pid(&self, pid: u64) {
        super::signal("KILL", pid);
        super::until("the daemon to die", || std::fs::read_link(format!("/proc/{pid}/exe")).is_err());
    }
}

/// Stopped when it is dropped.
pub struct Session<'a> {
    pub home: &'a ScratchHome,
    pub id: String,
    pub first_tab: String,
}

impl Session<'_> {
    fn words<'w>(&'w self, words: &[&'w str]) -> Vec<&'w str> {
        [&["-s", &self.id], words].concat()
    }

    pub fn spawn(&self, words: &[&str]) -> Running {
        self.home.spawn(&self.words(words))
    }

    /// Runs `tabvalet --json -s ID WORDS`.
    pub fn run(&self, words: &[&str]) -> Reply {
        self.spawn(words).finish()
    }

    #[track_caller]
    pub fn ok(&self, words: &[&str]) -> Value {
        self.run(words).ok()
    }

    /// The plain output of a command that must succeed.
    #[track_caller]
    pub fn text(&self, words: &[&str]) -> String {
        let reply = self.home.run_plain(&self.words(words));
        assert_eq!(reply.status, 0, "{words:?}: {}{}", reply.stdout, reply.stderr);
        reply.stdout
    }

    #[track_caller]
    pub fn navigate(&self, url: &str) -> Value {
        self.ok(&["navigate", url])
    }

    /// What listings and the Agent Window's title show of the id.
    pub fn prefix(&self) -> &str {
        &self.id[..4]
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        let mut stop = self.home.tabvalet(&["session", "stop", &self.id]);
        let _ = stop.env("TABVALET_AUTO_START", "0").output();
    }
}
