//! `setup`: from the binary to a first page.

mod agents;
mod browser;
mod conversation;
mod trial;

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use crate::argument::Time;
use crate::daemon::Dialer;
use crate::error::Result;
use crate::skill::Skill;
use crate::verbs::{Options, StopDaemon};
use conversation::Conversation;

const PATIENCE_AT_TERMINAL: Duration = Duration::from_secs(10 * 60);

/// Connect your browser, teach your agents, and check that it works; it can be run again
///
/// Without a terminal it asks nothing, and waits for the browser only as long as --timeout says.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabvalet setup")]
pub struct Setup {
    /// chrome, firefox or an id from `tabvalet browsers` [default: the one that is nearest to ready]
    #[arg(long, value_name = "BROWSER")]
    browser: Option<String>,
    /// Which of Chrome's open profiles, by its name or its directory
    #[arg(long, value_name = "NAME")]
    chrome_profile: Option<String>,
    /// Agree to each offer: to register the MCP server, and to start Firefox with its debugging port open
    #[arg(long)]
    yes: bool,
    /// Take back the skills and the MCP entries that setup has added
    #[arg(long, conflicts_with_all = ["browser", "chrome_profile", "yes"])]
    undo: bool,
}

#[derive(Serialize)]
pub struct Report {
    /// What it said on the way.
    steps: Vec<String>,
    #[serde(skip)]
    conclusion: &'static str,
}

impl Setup {
    pub async fn run(self, skill: &Skill, options: &Options) -> Result<Report> {
        let dialer = Dialer::from_env()?;
        let mut talk = Conversation::new(options, self.yes);
        if self.undo {
            agents::undo(&dialer.home, skill, &mut talk)?;
            Dialer { may_start: false, ..dialer }.ask(StopDaemon { if_idle: true }).await;
            let conclusion =
                "Undone. Turn off the switch at chrome://inspect/#remote-debugging, or start Firefox normally.";
            return Ok(Report { steps: talk.into_transcript(), conclusion });
        }
        // First, since it needs nothing of the person and so is done also where the browser is not ready.
        agents::set_up(&dialer.home, skill, &mut talk)?;
        let patience = options.timeout.map(Time::get).or(talk.has_person().then_some(PATIENCE_AT_TERMINAL));
        let profile = browser::get_ready(self.browser.as_deref(), patience.unwrap_or_default(), &mut talk).await?;
        trial::run(&dialer, &profile, self.chrome_profile.as_deref(), &mut talk).await?;
        Ok(Report {
            steps: talk.into_transcript(),
            conclusion: "Ready. Ask your agent to do something in your browser.",
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.conclusion)
    }
}
