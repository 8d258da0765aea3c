//! `start-firefox`.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::browser::start_firefox;
use crate::error::Result;

/// Start the person's own Firefox so that agents can ask to work in it, with Safe Browsing and updates left on
///
/// It adds two preferences to the profile's user.js. Firefox must not be running.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabvalet start-firefox")]
pub struct StartFirefox {
    /// The profile's folder [default: the one that Firefox starts with]
    #[arg(long, value_name = "DIR")]
    profile: Option<PathBuf>,
}

#[derive(Serialize)]
pub struct Started {
    browser_id: String,
    profile: String,
    was_running: bool,
    reset_preferences: Vec<String>,
}

impl StartFirefox {
    pub async fn run(self) -> Result<Started> {
        let started = start_firefox(self.profile.as_deref()).await?;
        Ok(Started {
            browser_id: started.profile.id(),
            profile: started.profile.folder.display().to_string(),
            was_running: started.was_running,
            reset_preferences: started.reset,
        })
    }
}

impl fmt::Display for Started {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Started { browser_id, profile, was_running, reset_preferences } = self;
        if !reset_preferences.is_empty() {
            let count = reset_preferences.len();
            writeln!(
                f,
                "Reset {count} preferences that automation had left; prefs.js.before-tabvalet has the old ones."
            )?;
        }
        write!(f, "Firefox {} ready as {browser_id} ({profile})", if *was_running { "was already" } else { "is" })
    }
}
