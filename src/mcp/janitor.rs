//! A second process that ends the server's sessions, however the server itself ends.
//!
//! Hosts kill their servers, often with the whole process group. The janitor has a group of its own, hears of each
//! clean-up command before it is needed, and runs them all when its input closes.

use std::process::Stdio;

use futures_util::future::join_all;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::daemon::Dialer;
use crate::error::{Code, Context, Result};
use crate::verbs::{Encoded, Request, Verb};

/// The hidden flag of `tabvalet mcp` that makes a process the janitor.
pub const JANITOR_FLAG: &str = "janitor";

pub struct Janitor(Mutex<Child>);

impl Janitor {
    pub fn start() -> Result<Janitor> {
        let cannot = "cannot start the MCP server's janitor";
        let mut command = Command::new(std::env::current_exe().or_code(Code::Internal, cannot)?);
        command.args(["mcp", &format!("--{JANITOR_FLAG}")]);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        {
            const DETACHED_PROCESS_IN_NEW_GROUP: u32 = 0x0000_0208;
            command.creation_flags(DETACHED_PROCESS_IN_NEW_GROUP);
        }
        Ok(Janitor(Mutex::new(command.spawn().or_code(Code::Internal, cannot)?)))
    }

    /// Leaves a command to be run at the end.
    pub async fn at_the_end(&self, verb: impl Verb) -> Result<()> {
        let command = serde_json::to_string(&Request::new(verb).encode()?).or_code(Code::Internal, "the command")?;
        let mut janitor = self.0.lock().await;
        let input = janitor.stdin.as_mut().ok_or_else(|| Code::Cancelled.because("the MCP server is stopping"))?;
        input.write_all(format!("{command}\n").as_bytes()).await.or_code(Code::Internal, "the janitor is gone")
    }

    /// Has it clean up now, and waits until it has.
    pub async fn finish(&self) {
        // Waiting closes its input.
        let _ = self.0.lock().await.wait().await;
    }
}

/// The janitor's whole life. What is already cleaned up refuses its command, which is as good.
pub async fn clean_up_after_server(dialer: Dialer) {
    let commands = std::io::read_to_string(std::io::stdin()).unwrap_or_default();
    let requests = commands.lines().filter_map(|line| serde_json::from_str::<Encoded>(line).ok()?.decode().ok());
    join_all(requests.map(async |request| dialer.run(&request, &mut drop, &CancellationToken::new()).await)).await;
}
