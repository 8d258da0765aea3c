//! The sessions that this server started, which are the only ones that it uses, lists or stops.

use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;

use super::janitor::Janitor;
use super::jobs::JobHandle;
use super::tools::Call;
use crate::daemon::Dialer;
use crate::error::{Code, Error, Result};
use crate::util::{Locked, unix_ms};
use crate::verbs::{Outcome, Reach};

/// The person may take minutes to allow the connection. The daemon allows ten, by a clock that may be another machine's.
const TOKEN_LIFETIME: Duration = Duration::from_secs(7 * 60);

pub struct OwnSessions {
    dialer: Dialer,
    janitor: Janitor,
    ids: Mutex<Vec<String>>,
}

impl OwnSessions {
    pub fn new(dialer: Dialer, janitor: Janitor) -> OwnSessions {
        OwnSessions { dialer, janitor, ids: Mutex::default() }
    }

    /// `agent` is what the host calls itself.
    pub async fn run(&self, call: Call, agent: Option<String>, handle: &JobHandle) -> Result<Outcome> {
        let named = call.text("session");
        let session = match call.row.name {
            "session start" => return self.start(&call, agent, handle).await,
            "session list" => return Ok(self.list().await),
            "session stop" if call.has("all") => {
                let all = self.ids.locked().clone();
                return Ok(self.stop(all).await);
            }
            "session stop" => return Ok(self.stop(vec![self.choose(call.text("id").or(named)).await?]).await),
            "receipt" if named.is_none() => self.choose(None).await.ok(),
            _ if call.row.reach == Reach::Daemon && named.is_none() => None,
            _ => Some(self.choose(named).await?),
        };
        Ok(self.see_through(&call.words(session.map(|id| format!("--session={id}")))?, &call, handle).await)
    }

    pub async fn end_all(&self) {
        self.janitor.finish().await;
    }

    /// The janitor knows the token before any window opens, so no moment of a start can orphan one.
    async fn start(&self, call: &Call, agent: Option<String>, handle: &JobHandle) -> Result<Outcome> {
        let token = new_token();
        let request = |step: &str| format!("session request {token} --{step}");
        let name = agent.filter(|_| !call.has("name")).map(|agent| format!("--name={agent}"));
        let words = call.words(name.into_iter().chain([format!("--request-id={token}")]))?;
        self.janitor.at_the_end(&request("cancel")).await?;
        let prepared = self.dialer.run_line(&request("prepare")).await;
        if !prepared.is_ok() {
            return Ok(prepared);
        }
        let mut outcome = self.see_through(&words, call, handle).await;
        if let Some(id) = outcome.field("session_id").filter(|_| !handle.cancel.is_cancelled()) {
            // The session may outlive its token.
            self.janitor.at_the_end(&format!("session stop {id}")).await?;
            let claimed = self.dialer.run_line(&request("claim")).await;
            if claimed.is_ok() {
                self.ids.locked().push(id.to_owned());
                outcome.text = format!("started session {id}");
                return Ok(outcome);
            }
            outcome = claimed;
        }
        self.dialer.run_line(&request("cancel")).await;
        Ok(outcome)
    }

    /// Runs a command to its end, through the daemon's `pending`s: the job that it is part of gives its own.
    async fn see_through(&self, words: &[String], call: &Call, handle: &JobHandle) -> Outcome {
        let mut report = |progress| drop(handle.progress.send(progress));
        let mut outcome = self.dialer.run(words, &mut report, &handle.cancel).await;
        let session = words.iter().find(|word| word.starts_with("--session="));
        while call.receipt_wanted().is_none() && outcome.field("code") == Some(Code::Pending.name()) {
            let wait = ["receipt", "--wait"].into_iter().chain(session.map(String::as_str)).chain(["--"]);
            let wait = Vec::from_iter(wait.chain(outcome.field("op_id")).map(String::from));
            outcome = self.dialer.run(&wait, &mut report, &handle.cancel).await;
        }
        outcome
    }

    /// The daemon's list, less what is not this server's. Sessions that have ended are forgotten.
    async fn list(&self) -> Outcome {
        let known = self.ids.locked().clone();
        let mut listed = self.dialer.run_line("session list").await;
        let Some(Value::Array(sessions)) = listed.json.get_mut("sessions") else { return listed };
        let is_of = |id: &str, session: &Value| session["prefix"].as_str().is_some_and(|it| id.starts_with(it));
        sessions.retain(|session| known.iter().any(|id| is_of(id, session)));
        // The list also leaves out those of a device that is dialling again.
        for id in known.iter().filter(|id| !sessions.iter().any(|session| is_of(id, session))) {
            let probe = self.dialer.run_line(&format!("tab list --timeout=1s --session={id}")).await;
            if is_over(&probe) {
                self.ids.locked().retain(|other| other != id);
            }
        }
        let is_own = |line: &&str| sessions.iter().any(|session| is_of(line, session));
        let lines = Vec::from_iter(listed.text.lines().filter(is_own));
        listed.text = if lines.is_empty() { "no sessions".to_owned() } else { lines.join("\n") };
        listed
    }

    async fn stop(&self, ids: Vec<String>) -> Outcome {
        let (mut stopped, mut lines) = (Vec::new(), Vec::new());
        for id in ids {
            let mut outcome = self.dialer.run_line(&format!("session stop {id}")).await;
            match outcome.json.remove("stopped") {
                Some(Value::Array(sessions)) => stopped.extend(sessions),
                _ if is_over(&outcome) => outcome.text = format!("{id} had ended already"),
                _ => return outcome,
            }
            self.ids.locked().retain(|other| *other != id);
            lines.push(outcome.text);
        }
        let json = rmcp::model::object(serde_json::json!({"ok": true, "stopped": stopped}));
        Outcome { status: 0, json, text: if lines.is_empty() { "no sessions".to_owned() } else { lines.join("\n") } }
    }

    /// The session that is named by its id or listed prefix, or else the only one.
    async fn choose(&self, named: Option<&str>) -> Result<String> {
        if named.is_none() && self.ids.locked().len() > 1 {
            self.list().await;
        }
        let ids = self.ids.locked();
        let meant = Vec::from_iter(ids.iter().filter(|id| id.starts_with(named.unwrap_or_default().trim())));
        match (&meant[..], named) {
            ([only], _) => Ok((*only).clone()),
            ([], Some(named)) => Err(not_own(named)),
            ([], None) => Err(Code::SessionRequired.because("no session is open").with_hint("Call session_start.")),
            _ => Err(Code::SessionRequired
                .because("several sessions are open")
                .with_hint("Pass the id that session_start gave you as `session`.")),
        }
    }
}

fn not_own(named: &str) -> Error {
    Code::UnknownSession
        .because(format!("this server has no session {named:?}"))
        .with_hint("session_list shows its sessions, and session_start opens one.")
}

fn is_over(outcome: &Outcome) -> bool {
    matches!(
        outcome.field("code").and_then(Code::named),
        Some(
            Code::UnknownSession | Code::SessionEnded | Code::BrowserGone | Code::StoppedByPerson | Code::DeviceRevoked
        )
    )
}

fn new_token() -> String {
    format!("{}:{}", unix_ms() + TOKEN_LIFETIME.as_millis() as u64, uuid::Uuid::new_v4())
}
