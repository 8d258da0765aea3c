//! What one session does in one round, as a careful agent would.

use std::process::Child;
use std::sync::{Arc, Mutex, mpsc};

use serde_json::Value;

use super::site::{FILE_BYTES, LENT, Site, WITHHELD};
use crate::support::{Desk, Running, until};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Errand {
    Act,
    BorrowTab,
    BorrowSite,
    Trespass,
    Download,
    Record,
    Reopen,
}

pub const ERRANDS: [Errand; 8] = {
    use Errand::*;
    [Act, Act, BorrowTab, BorrowSite, Trespass, Download, Record, Reopen]
};

impl Errand {
    pub fn commands(self) -> usize {
        match self {
            Errand::Download | Errand::Reopen => 2,
            Errand::Act | Errand::Trespass | Errand::Record => 3,
            Errand::BorrowTab | Errand::BorrowSite => 4,
        }
    }
}

/// What the replies allow the server to have seen of an action.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Claim {
    Never,
    AtMostOnce,
}

/// The process of a command, for as long as it has not been waited for.
pub type Command = Arc<Mutex<Option<u32>>>;

#[derive(Default)]
pub struct Report {
    /// The session, if it is fit for another round.
    pub session: Option<(String, String)>,
    pub claims: Vec<(String, Claim)>,
    pub counts: Vec<String>,
}

pub struct Worker<'a> {
    desk: &'a Desk,
    site: &'a Site,
    session: (String, String),
    /// Unique to this session and round.
    mark: String,
    /// How many commands are to start before the one that sets off the fault, and where to say so.
    cue: Option<(usize, mpsc::Sender<Command>)>,
    report: Report,
}

impl<'a> Worker<'a> {
    pub fn new(
        desk: &'a Desk,
        site: &'a Site,
        session: (String, String),
        mark: String,
        cue: Option<(usize, mpsc::Sender<Command>)>,
    ) -> Worker<'a> {
        Worker { desk, site, session, mark, cue, report: Report::default() }
    }

    pub fn run(mut self, errand: Errand) -> Report {
        let went_well = self.attempt(errand).is_some();
        if let Some((_, cue)) = self.cue.take() {
            cue.send(Command::default()).unwrap();
        }
        self.report.counts.push(format!("errand {}: {errand:?}", if went_well { "done" } else { "cut short" }));
        if went_well {
            self.report.session = Some(self.session);
        } else {
            until("the stop", || self.desk.run(&["session", "stop", &self.session.0]).json["code"] != "return_failed");
        }
        self.report
    }

    /// Nothing as soon as a command fails.
    fn attempt(&mut self, errand: Errand) -> Option<()> {
        let mark = self.mark.clone();
        let work = |host| self.site.url(host, &format!("work?{mark}"));
        let (plain, lent) = (work("news.test"), work(LENT));
        match errand {
            Errand::Act => {
                self.ok(&["navigate", &plain])?;
                self.ok(&["fill", "#note", "--value", &mark])?;
                self.pay()
            }
            Errand::BorrowTab => {
                let tabs = self.ok(&["tab", "list", "--scope", "user"])?["tabs"].take();
                let is_lent = |tab: &&Value| tab["title"].as_str().is_some_and(|title| title.starts_with("lent"));
                let tab = tabs.as_array()?.iter().find(is_lent)?["tab_id"].to_string();
                self.ok(&["tab", "borrow", &tab, "--reason", "To add a note"])?;
                self.ok(&["fill", "#field", "--value", &mark, "--tab-id", &tab])?;
                self.ok(&["tab", "return", &tab]).map(drop)
            }
            Errand::BorrowSite => {
                self.ok(&["site", "borrow", LENT, "--reason", "To pay"])?;
                self.ok(&["navigate", &lent])?;
                self.pay()?;
                self.ok(&["site", "return", LENT]).map(drop)
            }
            Errand::Trespass => {
                self.ok(&["navigate", &plain])?;
                self.ok(&["click", "#embed"])?;
                let reply = self.reply(&["click", "#away"])?;
                assert!(!reply["title"].to_string().contains("Balance"), "{WITHHELD} was shown: {reply}");
                reply["blocked"].is_string().then_some(())
            }
            Errand::Download => {
                // Chrome holds back a file from any other host without TLS.
                self.ok(&["navigate", &work("localhost")])?;
                let (name, path) = (format!("{mark}.bin"), self.desk.path(format!("work/{mark}.bin")));
                let downloaded = self.ok(&["download", "#file", "--out", &name, "--timeout", "20s"]);
                let size = std::fs::read(&path).map(|file| file.len()).ok();
                assert!(size == Some(FILE_BYTES) || (size, &downloaded) == (None, &None), "{size:?}: {downloaded:?}");
                let _ = std::fs::remove_file(path);
                downloaded.map(drop)
            }
            Errand::Record => {
                self.ok(&["record", "start", &plain])?;
                self.pay()?;
                self.ok(&["record", "stop", "--out", &format!("{mark}.flow")]).map(drop)
            }
            Errand::Reopen => {
                self.send(&["session", "stop", &self.session.0.clone()]).filter(|reply| reply["ok"] == true)?;
                let started = self.send(&["session", "start"]).filter(|reply| reply["ok"] == true)?;
                self.session = (started["session_id"].as_str()?.to_owned(), started["tab_id"].to_string());
                Some(())
            }
        }
    }

    /// Asks again under the same id after any failure, which must not pay twice.
    fn pay(&mut self) -> Option<()> {
        let id = self.mark.clone();
        let words = ["click", "#pay", "--op-id", &id];
        let mut replies = vec![self.reply(&words)];
        if replies[0].as_ref().is_none_or(|reply| reply["ok"] != true) {
            replies.push(self.reply(&words));
        }
        let effects = Vec::from_iter(replies.iter().flatten().map(|reply| reply["effect_state"].as_str().unwrap()));
        // A `none` from the repeat speaks for the first try too.
        let is_denied = effects.contains(&"none") && effects.last() != Some(&"committed");
        let claim = if is_denied { Claim::Never } else { Claim::AtMostOnce };
        self.report.claims.push((format!("paid {id}"), claim));
        self.report.counts.push(format!("click: {}", effects.join(", then ")));
        replies.pop()?.filter(|reply| reply["ok"] == true).map(drop)
    }

    fn ok(&mut self, words: &[&str]) -> Option<Value> {
        self.reply(words).filter(|reply| reply["ok"] == true)
    }

    fn reply(&mut self, words: &[&str]) -> Option<Value> {
        self.send(&[words, &["-s", &self.session.0.clone()]].concat())
    }

    /// Nothing if the command was killed.
    fn send(&mut self, words: &[&str]) -> Option<Value> {
        let running = self.desk.spawn(words);
        let command = Arc::new(Mutex::new(Some(running.0.id())));
        match self.cue.take() {
            Some((0, cue)) => cue.send(command.clone()).unwrap(),
            later => self.cue = later.map(|(left, cue)| (left - 1, cue)),
        }
        let began = std::time::Instant::now();
        await_exit(&running.0);
        command.lock().unwrap().take();
        let reply = Running::finish(running);
        if reply.status != 0 {
            println!("  {} {words:?} after {:.1?}: {}", self.mark, began.elapsed(), reply.stdout.trim_end());
        }
        assert!(reply.status == -1 || reply.json.is_object(), "{words:?}: {reply:?}");
        assert!(reply.json["code"] != "internal", "{words:?}: {reply:?}");
        Some(reply.json).filter(Value::is_object)
    }
}

/// Leaves the process to be waited for, so that its id cannot pass to another while a fault may still be aimed at it.
fn await_exit(child: &Child) {
    use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
    waitid(WaitId::Pid(Pid::from_child(child)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT).unwrap();
}
