//! `doctor`: what stands between an agent and the person's browser. It starts nothing and connects to no browser.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::browser::{Kind, Profile, Reach, Warning, advice_for_system, discover, mapper, none_found};
use crate::daemon::Dialer;
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::session::lifecycle::damaged_journals;
use crate::verbs::status::{self, Running, Summary};
use crate::verbs::{Outcome, Output};

const DAEMON_TIMEOUT: Duration = Duration::from_secs(3);

/// Check the set-up, and say how to mend what is wrong
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabvalet doctor")]
pub struct Doctor {
    /// Check this profile folder instead of the usual places
    #[arg(long, value_name = "DIR")]
    profile: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Ok,
    Warn,
    Fail,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Level,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Default, Serialize)]
struct Report {
    checks: Vec<Check>,
    #[serde(skip)]
    first_failure: Option<Error>,
}

impl Doctor {
    pub async fn run(self) -> Result<Outcome> {
        let mut report = Report::default();
        let connected = match Dialer::from_env() {
            Ok(dialer) => {
                report.check_home(&dialer.home);
                report.check_daemon(dialer).await
            }
            Err(error) => {
                report.fail("home", error);
                Vec::new()
            }
        };
        match self.profile.as_deref().map(Profile::at) {
            Some(Err(error)) => report.fail("browser", error),
            Some(Ok(profile)) => report.check_browsers(vec![profile], &connected),
            None => report.check_browsers(discover(), &connected),
        }
        report.conclude()
    }
}

impl Report {
    fn ok(&mut self, name: &'static str, message: impl Into<String>) {
        self.checks.push(Check { name, status: Level::Ok, message: message.into(), hint: None });
    }

    fn warn(&mut self, name: &'static str, message: impl Into<String>, hint: &str) {
        self.checks.push(Check { name, status: Level::Warn, message: message.into(), hint: Some(hint.to_owned()) });
    }

    fn fail(&mut self, name: &'static str, error: Error) {
        let (message, hint) = (error.message.clone(), Some(error.hint().to_owned()));
        self.checks.push(Check { name, status: Level::Fail, message, hint });
        self.first_failure.get_or_insert(error);
    }

    fn check_home(&mut self, home: &Home) {
        let shown = home.path().display();
        match home.path().ancestors().find(|folder| folder.exists()).map(tempfile::tempfile_in) {
            Some(Err(error)) => {
                self.fail("home", Code::StorageFailed.because(format!("cannot write to {shown}: {error}")))
            }
            _ => self.ok("home", shown.to_string()),
        }
        for file in damaged_journals(home) {
            let hint = "Close any Agent Window that no session uses, then delete the file.";
            self.warn("journal", format!("{} was damaged, and is set aside", file.display()), hint);
        }
    }

    /// Returns the browsers that it is connected to.
    async fn check_daemon(&mut self, dialer: Dialer) -> Vec<Summary> {
        let may_start = dialer.may_start;
        let ask = async {
            let is_there = crate::ipc::Client::connect(&dialer.home).await?.is_some();
            Ok(if is_there || !may_start {
                Some(Dialer { may_start: false, ..dialer }.ask(status::Status {}).await.output::<Running>()?)
            } else {
                None
            })
        };
        let frozen = || Code::DaemonUnreachable.because("the daemon does not answer").with_hint("End its process.");
        match tokio::time::timeout(DAEMON_TIMEOUT, ask).await.unwrap_or_else(|_| Err(frozen())) {
            Ok(None) => self.ok("daemon", "not running; it starts on first use"),
            Ok(Some(status)) => {
                let summary = status.summary();
                match status.version == env!("CARGO_PKG_VERSION") {
                    true => self.ok("daemon", summary),
                    false => self.warn("daemon", format!("another version: {summary}"), Code::VersionSkew.hint()),
                }
                return status.connected.browsers;
            }
            Err(error) => self.fail("daemon", error),
        }
        Vec::new()
    }

    fn check_browsers(&mut self, profiles: Vec<Profile>, connected: &[Summary]) {
        let mut found: Vec<_> = profiles.into_iter().map(|profile| (profile.reach(), profile)).collect();
        found.sort_by_key(|&(reach, _)| reach);
        let any_ready = !connected.is_empty() || found.iter().any(|&(reach, _)| reach == Reach::Ready);
        if found.is_empty() && !any_ready {
            self.fail("browser", none_found("Chrome or Firefox"));
        } else if let Some(advice) = advice_for_system().filter(|_| !any_ready) {
            self.warn("system", "only browsers inside this Linux are looked for", advice);
        }
        for (reach, profile) in &found {
            if let (Reach::Ready, Err(refusal)) = (reach, profile.require_protections()) {
                self.fail("protections", refusal);
                continue;
            }
            let trouble = profile.unreachable(*reach);
            match reach {
                Reach::Ready => self.ok("browser", format!("{} is ready as {}", profile.product, profile.id())),
                _ if !any_ready => self.fail("browser", trouble),
                Reach::DebuggingOff | Reach::Unreadable => self.warn("browser", &trouble.message, trouble.hint()),
                Reach::StalePortFile | Reach::NotRunning => {}
            }
            for Warning { name, message, remedy } in profile.warnings(*reach) {
                self.warn(name, message, remedy);
            }
        }
        for browser in connected {
            match &browser.extension_trouble {
                Some(steps) => self.warn("extension", "it is missing, so tabs cannot be borrowed", steps),
                None => self.ok("extension", format!("running in {}", browser.id)),
            }
        }
        // The best reach of those that need it.
        let mapped = found.iter().find(|(_, profile)| profile.kind.needs_mapper()).map(|&(reach, _)| reach);
        if mapped.is_some() || Kind::installed().is_some_and(Kind::needs_mapper) {
            self.check_mapper(mapped == Some(Reach::Ready));
        }
    }

    fn check_mapper(&mut self, is_needed: bool) {
        let whereabouts = mapper::find().and_then(|found| match found {
            Some(found) => Ok(found.path.display().to_string()),
            None => mapper::npm().map(|_| format!("npm will fetch {} on first use", mapper::PACKAGE)),
        });
        match whereabouts {
            Ok(message) => self.ok("mapper", message),
            Err(error) if is_needed => self.fail("mapper", error),
            Err(error) => self.warn("mapper", &error.message, error.hint()),
        }
    }

    fn conclude(mut self) -> Result<Outcome> {
        let Some(failure) = self.first_failure.take() else { return self.into_outcome() };
        let failed = Outcome::from(failure.with_detail("checks", &self.checks));
        Ok(Outcome { wording: self.into_outcome()?.wording, ..failed })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Check { name, status, message, hint } in &self.checks {
            let label = match status {
                Level::Ok => "ok",
                Level::Warn => "warn",
                Level::Fail => "FAIL",
            };
            writeln!(f, "{label:4}  {name}: {message}")?;
            hint.iter().try_for_each(|hint| writeln!(f, "      {hint}"))?;
        }
        Ok(())
    }
}
