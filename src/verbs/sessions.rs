//! `session start`, `session list` and `session stop`.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::people::SiteEntry;
use super::video::{Saved, require_webm};
use super::{Addressee, Class, Daemon, Row, Verb, row};
use crate::argument::at_most_one;
use crate::browser::{ChromeProfile, Kind};
use crate::caller::Progress;
use crate::error::{Code, Result};
use crate::page::video::Ffmpeg;
use crate::session::lifecycle::{RequestState, Start, State, Token};
use crate::session::{TabId, WoundDown};

pub static VERBS: &[Row] = &[
    row::<StartSession>().open_to_servers().default_tool(),
    row::<List>().open_to_servers().default_tool(),
    row::<Stop>().open_to_servers().default_tool(),
    row::<Requested>().open_to_servers(),
];

/// Open an Agent Window in the person's browser, and print the session's id
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct StartSession {
    #[command(flatten)]
    #[serde(flatten)]
    pub start: Start,
    /// Start under a token from `session request`, so that a lost reply can be asked for again
    #[arg(long, value_name = "TOKEN")]
    #[schemars(skip)]
    pub request_id: Option<String>,
    /// Record a video, which `session stop` writes to this .webm file
    #[arg(long, value_name = "FILE")]
    pub video: Option<PathBuf>,
}

/// The part of a start's reply that front ends go by.
#[derive(Serialize, Deserialize)]
pub struct NewSession {
    pub session_id: String,
    pub browser: Kind,
    browser_id: String,
    pub browser_version: String,
}

#[derive(Serialize)]
pub struct Started {
    #[serde(flatten)]
    session: NewSession,
    /// True for a separate browser, which has none of the person's sign-ins.
    launched: bool,
    signed_out: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    chrome_profile: Option<ChromeProfile>,
    /// Those of `--site` that needed a loan.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    sites: Vec<SiteEntry>,
    tab_id: Option<TabId>,
}

impl Verb for StartSession {
    const NAME: &str = "session start";
    const EXAMPLE: &str = "session start --browser chrome";
    const CLASS: Class = Class::Manage;
    const TIMEOUT: Duration = Duration::from_secs(10 * 60);
    const AWAITS_PERSON: bool = true;
    type On = Daemon;
    type Output = Started;

    fn check(&self) -> Result<()> {
        self.start.check().and(require_webm(&self.video))
    }

    fn addressee(&self, _: Option<String>) -> Addressee {
        let Start { browser, profile, .. } = &self.start;
        let trimmed = |text: &Option<String>| text.as_ref().map(|text| text.trim().to_owned());
        match profile.is_some() || self.start.separate_browser_flags().iter().any(|(_, is_given)| *is_given) {
            true => Addressee::ThisMachine,
            false => Addressee::Browser { wanted: trimmed(browser), token: trimmed(&self.request_id) },
        }
    }

    /// Those that name a folder or start a program. Every field is listed, so a new one has to be judged here.
    fn local_only_flag(&self) -> Option<&'static str> {
        #[rustfmt::skip]
        let Start {
            profile, chrome_profile, headless, accept_insecure_certs, grid, launch: _,
            browser: _, focus: _, name: _, sites: _, reason: _, sharing: _, policy: _,
        } = &self.start;
        let others = [
            ("--profile", profile.is_some()),
            ("--chrome-profile", chrome_profile.is_some()),
            ("--headless", *headless),
            ("--accept-insecure-certs", *accept_insecure_certs),
            ("--capabilities", grid.capabilities.is_some()),
            ("--video", self.video.is_some()),
        ];
        others
            .into_iter()
            .chain(self.start.separate_browser_flags())
            .find_map(|(flag, is_given)| is_given.then_some(flag))
    }

    async fn run(self, daemon: Daemon) -> Result<Started> {
        let (sessions, call) = (&daemon.runner.sessions, &daemon.call);
        // Before any window opens. The file itself is written when the session stops.
        let video = match &self.video {
            Some(path) => call.caller.destination(path).await.and(Ffmpeg::find().await).map(|it| Some((it, path)))?,
            None => None,
        };
        let session = match self.request_id {
            Some(token) => {
                sessions.start_request(Token::parse(&token, &call.caller.principal)?, self.start, call.clone()).await?
            }
            None => {
                let session = sessions.start(self.start, call, |_| {}).await?;
                let unheard = session.clone();
                call.undo_if_unheard(move || {
                    unheard.end(Code::SessionEnded.because("its id never reached the caller"))
                });
                session
            }
        };
        // A start under a token may be repeated.
        if let Some((ffmpeg, path)) = video.filter(|_| !daemon.runner.owes_video(session.id())) {
            let started = daemon.runner.start_video(&session, &ffmpeg, Some(call.caller.absolute(path))).await;
            started.inspect_err(|error| session.end(error.clone()))?;
        }
        let (host, launched) = (&session.host, session.host.launched);
        if launched {
            let notice = format!("This is a separate {}, without the person's sign-ins.", host.profile().product);
            daemon.call.caller.tell(Progress::Notice(notice));
        }
        if let Some(shortfall) = host.shortfall() {
            call.caller.tell(Progress::Notice(format!("{shortfall}. Ask the person to update it.")));
        }
        // A paired server is not told what the person calls their profile.
        let chrome_profile = host.chrome_profile().filter(|_| !launched && call.caller.principal.is_local());
        if let Some(profile) = chrome_profile.as_ref().filter(|_| host.has_other_profiles()) {
            call.caller.tell(Progress::Notice(format!("This session keeps to the profile {profile}.")));
        }
        let sites = SiteEntry::all_of(&session);
        sites.iter().for_each(|site| call.caller.tell(Progress::Notice(site.to_string())));
        Ok(Started {
            session: NewSession {
                session_id: session.id().to_owned(),
                browser: host.kind(),
                browser_id: host.profile().id(),
                browser_version: host.version().to_owned(),
            },
            launched,
            signed_out: session.policy.signed_out,
            chrome_profile,
            sites,
            tab_id: session.current_tab_id(),
        })
    }
}

impl fmt::Display for Started {
    /// The id alone, for `ID=$(tabvalet session start)`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.session.session_id)
    }
}

/// List the sessions, each by a prefix that can stop it but not use it
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct List {}

#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub sessions: Vec<Summary>,
}

#[derive(Serialize, Deserialize)]
pub struct Summary {
    pub prefix: String,
    name: Option<String>,
    state: State,
    pub browser: Kind,
    browser_id: String,
    tabs: usize,
    idle_seconds: u64,
}

impl Verb for List {
    const NAME: &str = "session list";
    const EXAMPLE: &str = "session list";
    const CLASS: Class = Class::Read;
    type On = Daemon;
    type Output = Listed;

    fn addressee(&self, _: Option<String>) -> Addressee {
        Addressee::Everyone
    }

    async fn run(self, daemon: Daemon) -> Result<Listed> {
        let sessions = daemon.runner.sessions.seen_by(&daemon.call.caller.principal);
        let summaries = sessions.into_iter().map(|(session, state)| Summary {
            prefix: session.prefix().to_owned(),
            name: session.name.clone(),
            state,
            browser: session.host.kind(),
            browser_id: session.host.profile().id(),
            tabs: session.tabs().len(),
            idle_seconds: session.queue.idle_for().as_secs(),
        });
        Ok(Listed { sessions: summaries.collect() })
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.sessions.is_empty() {
            return f.write_str("no sessions");
        }
        for Summary { prefix, name, state, browser_id, tabs, idle_seconds, .. } in &self.sessions {
            let name = name.as_ref().map(|name| format!(" {name:?}")).unwrap_or_default();
            writeln!(f, "{prefix} {state} {browser_id} tabs={tabs} idle={idle_seconds}s{name}")?;
        }
        Ok(())
    }
}

/// End a session: give back what it borrowed, and close the tabs that it opened
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    /// The session's id, or its prefix from `session list` [default: --session]
    pub id: Option<String>,
    /// Stop every session
    #[arg(long)]
    #[serde(default)]
    pub all: bool,
}

#[derive(Serialize, Default, Deserialize)]
pub struct Stopped {
    pub stopped: Vec<StoppedSession>,
}

#[derive(Serialize, Deserialize)]
pub struct StoppedSession {
    prefix: String,
    #[serde(flatten)]
    tabs: WoundDown,
    /// That of `session start --video`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    video: Option<Saved>,
}

impl Stop {
    pub const ALL: Stop = Stop { id: None, all: true };

    pub fn one(id: &str) -> Stop {
        Stop { id: Some(id.to_owned()), all: false }
    }
}

impl Verb for Stop {
    const NAME: &str = "session stop";
    const EXAMPLE: &str = "session stop k3x9";
    const CLASS: Class = Class::Manage;
    const TIMEOUT: Duration = Duration::from_secs(60);
    type On = Daemon;
    type Output = Stopped;

    fn check(&self) -> Result<()> {
        at_most_one(&[("ID", self.id.is_some()), ("--all", self.all)])
    }

    fn addressee(&self, session: Option<String>) -> Addressee {
        match self.id.as_ref().map(|id| id.trim().to_owned()).or(session) {
            _ if self.all => Addressee::Everyone,
            id => id.map_or(Addressee::ThisMachine, Addressee::Session),
        }
    }

    async fn run(self, daemon: Daemon) -> Result<Stopped> {
        let (sessions, principal) = (&daemon.runner.sessions, &daemon.call.caller.principal);
        let named = self.id.as_deref().map(str::trim).or(daemon.session_id());
        let kept = |error: crate::error::Error| {
            error.with_hint("The session has stopped. Take its video with `tabvalet video stop --out FILE -s ID`.")
        };
        let chosen = match named {
            _ if self.all => sessions.seen_by(principal).into_iter().map(|(session, _)| session).collect(),
            Some(id) => vec![sessions.by_prefix(id, principal)?],
            None => return Err(Code::SessionRequired.because("`session stop` needs a session's id, or --all")),
        };
        let stops = chosen.iter().map(async |session| {
            let tabs = sessions.stop(session, Code::SessionEnded.because("the session was stopped")).await?;
            // Anyone may stop a session by its prefix, but its agent must not get a file written with their rights.
            let video = match named == Some(session.id()) && daemon.runner.owes_video(session.id()) {
                true => {
                    Some(daemon.runner.hand_video_over(session.id(), &daemon.call.caller, None).await.map_err(kept)?)
                }
                false => None,
            };
            Ok(StoppedSession { prefix: session.prefix().to_owned(), tabs, video })
        });
        Ok(Stopped { stopped: join_all(Vec::from_iter(stops)).await.into_iter().collect::<Result<_>>()? })
    }
}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.stopped.is_empty() {
            return f.write_str("no sessions");
        }
        for StoppedSession { prefix, tabs, video } in &self.stopped {
            writeln!(f, "stopped {prefix}: {tabs}")?;
            video.iter().try_for_each(|video| writeln!(f, "{video}"))?;
        }
        Ok(())
    }
}

/// Prepare, claim or cancel a recoverable start; with no flag, show its state
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Requested {
    /// <expiry in Unix ms>:<UUID>, made by you, expiring within ten minutes
    token: String,
    /// Allow one start under this token; it opens nothing
    #[arg(long)]
    #[serde(default)]
    prepare: bool,
    /// Keep the session; an unclaimed one ends when its token expires
    #[arg(long)]
    #[serde(default)]
    claim: bool,
    /// End its session, and refuse any start under it from now on
    #[arg(long)]
    #[serde(default)]
    cancel: bool,
}

impl Requested {
    pub fn show(token: &str) -> Requested {
        Requested { token: token.to_owned(), prepare: false, claim: false, cancel: false }
    }

    pub fn prepare(token: &str) -> Requested {
        Requested { prepare: true, ..Requested::show(token) }
    }

    pub fn claim(token: &str) -> Requested {
        Requested { claim: true, ..Requested::show(token) }
    }

    pub fn cancel(token: &str) -> Requested {
        Requested { cancel: true, ..Requested::show(token) }
    }
}

impl Verb for Requested {
    const NAME: &str = "session request";
    const EXAMPLE: &str = "session request 1798200000000:67e55044-10b1-426f-9247-bb680e5fe0c8 --prepare";
    const CLASS: Class = Class::Manage;
    const TIMEOUT: Duration = Stop::TIMEOUT;
    type On = Daemon;
    type Output = RequestState;

    fn check(&self) -> Result<()> {
        at_most_one(&[("--prepare", self.prepare), ("--claim", self.claim), ("--cancel", self.cancel)])
    }

    fn addressee(&self, _: Option<String>) -> Addressee {
        Addressee::Token(self.token.trim().to_owned())
    }

    async fn run(self, daemon: Daemon) -> Result<RequestState> {
        let (sessions, token) = (&daemon.runner.sessions, Token::parse(&self.token, &daemon.call.caller.principal)?);
        match self {
            Requested { prepare: true, .. } => sessions.prepare_request(&token)?,
            Requested { claim: true, .. } => sessions.claim_request(&token)?,
            Requested { cancel: true, .. } => sessions.cancel_request(&token).await?,
            _ => {}
        }
        Ok(sessions.request_state(&token))
    }
}

impl fmt::Display for RequestState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.state)?;
        let claimed = if self.claimed { "claimed" } else { "unclaimed" };
        self.session_id.iter().try_for_each(|id| write!(f, " {id} {claimed}"))
    }
}
