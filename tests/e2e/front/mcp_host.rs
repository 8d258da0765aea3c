//! `tabvalet mcp` as the official TypeScript client sees it.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::ScratchHome;

/// Dropping it closes the client in good order.
pub struct Host {
    /// Also the id of the process group that holds the host and its server.
    pub pid: u32,
    /// The server's `pid`, `instructions` and `tools`.
    pub server: Value,
    requests: std::io::PipeWriter,
    replies: BufReader<ChildStdout>,
}

impl Host {
    /// `negotiation` is `legacy` for the `initialize` handshake, or `auto` for the newest protocol.
    pub fn start(home: &ScratchHome, negotiation: &str, flags: &[&str]) -> Host {
        let (input, requests) = std::io::pipe().unwrap();
        let mut node = home.program("node");
        node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/front/mcp-host.mjs"));
        node.args([negotiation, env!("CARGO_BIN_EXE_tabvalet"), "mcp"]).args(flags);
        let (pid, replies) = home.keep_running(node.stdin(input).stdout(Stdio::piped()));
        let mut host = Host { pid, server: Value::Null, requests, replies: BufReader::new(replies.unwrap()) };
        host.server = host.receive();
        host
    }

    pub fn tool(&self, name: &str) -> Option<&Value> {
        self.server["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name)
    }

    pub fn send(&mut self, tool: &str, arguments: Value) {
        writeln!(self.requests, "{}", json!({"name": tool, "arguments": arguments})).unwrap();
    }

    pub fn cancel_latest(&mut self) {
        writeln!(self.requests, r#""cancel""#).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the host's reply")
    }

    /// The result, once the call is no longer pending.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.send(tool, arguments);
        let result = self.receive();
        match text(&result).strip_prefix("error: pending:").and_then(|rest| rest.split('"').nth(1)) {
            Some(op) => self.call("receipt", json!({"op": op, "wait": true})),
            None => result,
        }
    }

    /// The text of a call that must succeed.
    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> String {
        let result = self.call(tool, arguments);
        assert_eq!(result["isError"], false, "{tool}: {result}");
        text(&result).to_owned()
    }

    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, code: &str) {
        let result = self.call(tool, arguments);
        assert!(result["isError"] == true && text(&result).starts_with(&format!("error: {code}:")), "{result}");
    }

    pub fn start_session(&mut self) -> String {
        self.ok("session_start", json!({})).strip_prefix("started session ").unwrap().to_owned()
    }
}

pub fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_default()
}
