//! `demo`: the main job from start to end, with a site, a browser and a daemon that are all thrown away.

mod site;
mod stage;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use tokio::sync::oneshot;

use crate::browser::{Kind, Launch, Launched, Profile, find_program};
use crate::caller::{Destination, Environment};
use crate::daemon;
use crate::error::{Code, Context, Result};
use crate::home::{Home, make_folder};
use crate::verbs::{Options, Outcome, Output, StopDaemon};
use site::{Claim, Site};
use stage::{Stage, Step};

/// Watch an agent file an expense claim in a scratch browser; it needs no set-up and touches nothing of yours
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tabvalet demo --browser firefox")]
pub struct Demo {
    /// [default: Chrome if it is installed, else Firefox]
    #[arg(long, value_enum, ignore_case = true)]
    browser: Option<Kind>,
    /// Show no windows, as where there is no display
    #[arg(long)]
    headless: bool,
    /// Keep the screenshot, in this file
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Serialize)]
struct Shown {
    browser: Kind,
    headless: bool,
    steps: Vec<Step>,
    /// What the site received.
    claim: Claim,
}

impl Demo {
    pub async fn run(self, options: &Options) -> Result<Outcome> {
        let kind = self.browser.or_else(Kind::installed).unwrap_or_default();
        find_program(kind)?;
        let kept = match &self.out {
            Some(path) => Some(super::own_files(options).destination(path).await?),
            None => None,
        };
        let readable = kind.package_to_launch().and_then(|package| package.folder()).map(make_folder).transpose()?;
        let scratch =
            tempfile::Builder::new().prefix("tabvalet-demo-").tempdir_in(readable.unwrap_or_else(std::env::temp_dir));
        let scratch = scratch.or_code(Code::StorageFailed, "cannot make a temporary folder")?;
        let home = Home::at(scratch.path());
        let mut stage = Stage::new(home.clone(), !options.json && !options.quiet);
        let mut browser = None;

        // The daemon runs in this process, so that none can be left over. It exits on Ctrl-C, which ends the show.
        let (ready, serving) = oneshot::channel();
        let mut daemon = tokio::spawn(daemon::serve(home.clone(), false, || _ = ready.send(())));
        let show = async {
            match serving.await {
                Ok(()) => self.show(kind, &home, &mut stage, &mut browser, kept).await,
                Err(_) => std::future::pending().await,
            }
        };
        let shown = tokio::select! {
            exited = &mut daemon => {
                exited.unwrap_or(Ok(())).and(Err(Code::Cancelled.because("the demo was interrupted")))
            }
            shown = show => {
                daemon::Dialer { home: home.clone(), may_start: false }.ask(StopDaemon { if_idle: false }).await;
                let _ = daemon.await;
                shown
            }
        };
        if let Some(browser) = browser {
            browser.quit(None).await;
        }
        remove(scratch.path()).await;
        shown?.into_outcome()
    }

    async fn show(
        &self,
        kind: Kind,
        home: &Home,
        stage: &mut Stage,
        browser: &mut Option<Launched>,
        kept: Option<Destination>,
    ) -> Result<Shown> {
        let site = Site::serve().await?;
        let launch = Launch {
            profile: Profile::new(kind, home.folder("profile")?),
            headless: self.headless,
            display: Environment::of_this_process().display_variables(),
            scratch: true,
            url: Some(site.sign_in_url()),
        };
        let (product, headless) = (launch.profile.product, launch.is_headless());
        stage.watchable = !headless;
        let manner = if headless { ", headless," } else { "" };
        stage.say(&format!("A scratch {product}{manner} stands in for your browser. Ada signs in at {}", site.url()));
        *browser = Some(launch.start().await?);
        site.signed_in().await?;

        let picture = home.join("claims.png");
        file_a_claim(stage, &site.url(), &launch.profile.folder, &picture).await?;
        if let Some(kept) = kept {
            kept.append_file(&picture).await?;
            stage.say(&format!("The screenshot is kept in {}.", kept.commit().await?.display()));
        }
        let claim = site.claim().ok_or_else(|| Code::Internal.because("the site received no claim"))?;
        Ok(Shown { browser: kind, headless, steps: stage.take_steps(), claim })
    }
}

/// What an agent would type.
async fn file_a_claim(stage: &mut Stage, url: &str, profile: &Path, picture: &Path) -> Result<()> {
    stage.say("An agent opens a window of its own in her browser. (Your everyday one is found without --profile.)");
    let id = stage.run(&["session", "start", "--profile", &profile.to_string_lossy(), "--name", "Demo agent"]).await?;
    let id = id.trim();

    stage.say("That window shares her sign-in, so the agent needs no password.");
    stage.run(&["navigate", url, "-s", id]).await?;
    let page = stage.run(&["snapshot", "-s", id]).await?;

    stage.say("It acts by the refs in the snapshot. Each reply says whether the input was seen to arrive.");
    stage.run(&["fill", ref_of(&page, "textbox \"Purpose\"")?, "--value", "Train to Cambridge", "-s", id]).await?;
    stage.run(&["fill", ref_of(&page, "textbox \"Amount\"")?, "--value", "42.50", "-s", id]).await?;
    stage.run(&["click", ref_of(&page, "button \"File claim\"")?, "-s", id]).await?;
    stage.run(&["wait", "--text", "Filed", "-s", id]).await?;
    stage.run(&["snapshot", "table", "-s", id]).await?;
    stage.run(&["screenshot", "--out", &picture.to_string_lossy(), "-s", id]).await?;

    stage.say("Stopping closes the agent's window, and leaves hers as it was.");
    stage.run(&["session", "stop", id]).await.map(drop)
}

fn ref_of<'a>(snapshot: &'a str, control: &str) -> Result<&'a str> {
    let line = snapshot.lines().find(|line| line.contains(control));
    let found = line.and_then(|line| line.split_whitespace().find(|word| word.starts_with("@e")));
    found.ok_or_else(|| Code::TargetNotFound.because(format!("the snapshot shows no {control}")))
}

/// A browser's helper processes may write to its profile for a moment after it has quit.
async fn remove(folder: &Path) {
    for _ in 0..50 {
        let _ = std::fs::remove_dir_all(folder);
        tokio::time::sleep(Duration::from_millis(200)).await;
        if !folder.exists() {
            return;
        }
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Claim { purpose, amount } = &self.claim;
        writeln!(f, "The site received a claim under Ada's sign-in: {purpose}, £{amount}.")?;
        f.write_str("Next: `tabvalet setup` connects your own browser, and teaches your agent.")
    }
}
