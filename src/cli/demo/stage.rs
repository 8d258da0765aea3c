//! Runs real commands, and shows each with its output.

use std::io::{IsTerminal, Write};
use std::process::Stdio;
use std::time::Duration;

use serde::Serialize;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::process::Command;

use crate::error::{Code, Context, Result};
use crate::home::Home;

/// Time to read a step and see it happen.
const PAUSE: Duration = Duration::from_millis(900);

pub struct Stage {
    home: Home,
    prints: bool,
    /// Whether there are windows to watch.
    pub watchable: bool,
    steps: Vec<Step>,
}

#[derive(Serialize)]
pub struct Step {
    command: String,
    output: String,
}

impl Stage {
    pub fn new(home: Home, prints: bool) -> Stage {
        Stage { home, prints, watchable: false, steps: Vec::new() }
    }

    pub fn say(&self, remark: &str) {
        self.print(&format!("# {remark}\n"));
    }

    /// Returns the command's standard output.
    pub async fn run(&mut self, words: &[&str]) -> Result<String> {
        let command =
            format!("tabvalet {}", shlex::try_join(words.iter().copied()).or_code(Code::Internal, "a command")?);
        self.print(&format!("$ {command}"));
        let mut process = Command::new(std::env::current_exe().or_code(Code::Internal, &command)?);
        process.args(words).env("TABVALET_HOME", self.home.path()).env("TABVALET_AUTO_START", "0");
        process.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = process.spawn().or_code(Code::Internal, &command)?;
        let (output, complaints) = tokio::join!(self.relay(child.stdout.take()), self.relay(child.stderr.take()));
        self.print("");
        if !child.wait().await.or_code(Code::Internal, &command)?.success() {
            return Err(failure(&complaints));
        }
        if self.watchable && self.prints && std::io::stdout().is_terminal() {
            tokio::time::sleep(PAUSE).await;
        }
        self.steps.push(Step { command, output: output.clone() });
        Ok(output)
    }

    pub fn take_steps(&mut self) -> Vec<Step> {
        std::mem::take(&mut self.steps)
    }

    /// Shows each line as it comes, since a first start may say that it is fetching the mapper.
    async fn relay(&self, pipe: Option<impl AsyncRead + Unpin>) -> String {
        let mut text = String::new();
        let Some(mut lines) = pipe.map(|pipe| BufReader::new(pipe).lines()) else { return text };
        while let Ok(Some(line)) = lines.next_line().await {
            self.print(&line);
            text += &(line + "\n");
        }
        text
    }

    fn print(&self, line: &str) {
        if self.prints {
            let _ = writeln!(std::io::stdout(), "{line}");
        }
    }
}

/// The error that a command printed, so that the demo ends with the same code and exit status.
fn failure(complaints: &str) -> crate::error::Error {
    let after = |label: &str| complaints.lines().find_map(|line| line.strip_prefix(label));
    let said = after("error: ").and_then(|error| error.split_once(": "));
    let (code, cause) = said.unwrap_or((Code::Cancelled.name(), "the demo was interrupted"));
    let error = Code::named(code).unwrap_or(Code::Internal).because(cause);
    after("hint: ").into_iter().fold(error, crate::error::Error::with_hint)
}
