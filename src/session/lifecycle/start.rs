//! From "some browser" to a session with its Agent Window, leaving nothing behind if it does not get there.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Journal, Live, Sessions};
use crate::argument::{Given, at_most_one, excludes, needs};
use crate::bidi::trace;
use crate::browser::{Grid, Kind, Launch, Profile, Reach, choose, discover, readable_by};
use crate::caller::Principal;
use crate::error::{Code, Context, Error, Result};
use crate::extension::Folder;
use crate::home::make_folder;
use crate::session::policy::Policy;
use crate::session::{Call, Host, PREFIX_LENGTH, Session, Sharing, Site, audit};
use crate::util::{Locked, one_line, printable, random_id};

const MAX_SESSIONS: usize = 32;
const ID_LENGTH: usize = 12;

#[derive(
    Debug, Clone, PartialEq, Eq, clap::Args, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(default)]
pub struct Start {
    /// Which browser, if several are open: chrome, firefox or an id from `tabvalet browsers`
    #[arg(long, value_name = "chrome|firefox|ID")]
    pub browser: Option<String>,
    /// The user-data directory of a running browser, if it is not in a usual place
    #[arg(long, value_name = "DIR")]
    pub profile: Option<PathBuf>,
    /// Which of Chrome's profiles, if several are open: a name or directory from `tabvalet browsers`
    #[arg(long, value_name = "NAME")]
    pub chrome_profile: Option<String>,
    /// Start a separate browser, on a profile of its own that has none of the person's sign-ins
    #[arg(long)]
    pub launch: bool,
    /// Launch it without windows
    #[arg(long)]
    pub headless: bool,
    /// Let a separate browser open sites whose certificates it does not trust; its tabs are then signed out
    #[arg(long)]
    pub accept_insecure_certs: bool,
    /// Bring the Agent Window to the front
    #[arg(long)]
    pub focus: bool,
    /// What the person is told that this agent is called
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
    /// Ask at once for the person's sign-in to this site (may be repeated)
    #[arg(long = "site", value_name = "SITE", value_delimiter = ',')]
    #[serde(rename = "site", with = "crate::argument::comma_separated")]
    #[schemars(with = "Vec<String>")]
    pub sites: Vec<Site>,
    /// Why you need those sites, in words for the person
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
    /// How often the agent must look at a page before it acts on it
    #[arg(long = "policy", value_enum, default_value_t, value_name = "POLICY")]
    #[serde(rename = "policy")]
    pub sharing: Sharing,
    #[command(flatten)]
    #[serde(flatten)]
    pub grid: Grid,
    #[command(flatten)]
    #[serde(flatten)]
    pub policy: Policy,
}

impl Start {
    /// The flags that ask for another browser than one that the person has open.
    pub fn separate_browser_flags(&self) -> [Given; 3] {
        let Grid { webdriver, endpoint, .. } = &self.grid;
        [("--launch", self.launch), ("--webdriver", webdriver.is_some()), ("--endpoint", endpoint.is_some())]
    }

    pub fn check(&self) -> Result<()> {
        let (separate, sites) = (self.separate_browser_flags(), ("--site", !self.sites.is_empty()));
        at_most_one(&separate)?;
        excludes(("--profile", self.profile.is_some()), &separate)?;
        excludes(("--chrome-profile", self.chrome_profile.is_some()), &separate)?;
        needs(("--headless", self.headless), &separate)?;
        needs(("--accept-insecure-certs", self.accept_insecure_certs), &separate)?;
        needs(("--capabilities", self.grid.capabilities.is_some()), &separate[1..])?;
        needs(("--reason", self.reason.is_some()), &[sites])?;
        at_most_one(&[sites, ("--signed-out", self.policy.signed_out)])
    }
}

impl Sessions {
    /// `on_registered` is told of the session before its window opens.
    pub async fn start(
        self: &Arc<Self>,
        mut start: Start,
        call: &Call,
        on_registered: impl FnOnce(&Arc<Session>),
    ) -> Result<Arc<Session>> {
        start.policy.principal = call.caller.principal.clone();
        start.policy.accepts_insecure_certs = start.accept_insecure_certs;
        start.policy.signed_out |= start.accept_insecure_certs;
        let host = self.find_host(&start, call).await?;
        let registered = host.admit_session().and_then(|()| self.register(host.clone(), &start));
        if registered.is_err() && host.browser.is_on_grid() {
            host.detach().await;
        }
        let session = registered?;
        on_registered(&session);
        tokio::spawn(self.clone().supervise(session.clone()));
        let abandoned = EndOnDrop(Some(session.clone()));
        let opening = session.clone();
        // In a task of its own, because a window whose opening was abandoned would be no one's.
        let opening = trace::recording(trace::current(), async move { opening.open_window(start.focus).await });
        call.waiting_for("the Agent Window to open");
        tokio::spawn(opening).await.or_code(Code::Internal, "opening the Agent Window")??;
        let reason = one_line(&printable(&start.reason.unwrap_or_default()), 1000);
        session.borrow_sites(&start.sites, &reason, call).await?;
        if let Some(why) = session.why_ended() {
            return Err(why.clone());
        }
        self.with_live(&session, |live| live.started = true);
        abandoned.disarm();
        self.note(&session, audit::Done::event("session start", None));
        tracing::info!(session = session.prefix(), browser = session.host.browser.profile.id(), "session started");
        Ok(session)
    }

    /// The browsers in the usual places and those connected by `--profile`, but none that was launched.
    pub async fn browsers(&self) -> Vec<(Profile, Reach)> {
        let hosts = self.hosts().into_iter().filter(|host| !host.launched);
        let mut connected: Vec<_> = hosts.map(|host| host.browser.profile.clone()).collect();
        connected.dedup();
        let look = move || {
            let mut others = discover();
            others.retain(|profile| !connected.iter().any(|known| known.folder == profile.folder));
            let others = others.into_iter().map(|profile| (profile.reach(), profile)).map(|(reach, p)| (p, reach));
            connected.iter().map(|profile| (profile.clone(), Reach::Ready)).chain(others).collect()
        };
        tokio::task::spawn_blocking(look).await.unwrap_or_default()
    }

    /// Connects to a running browser, without starting a session in it.
    pub async fn attach(&self, profile: Profile, chrome_profile: Option<&str>, call: &Call) -> Result<Arc<Host>> {
        self.in_profile(self.hosts.connect(profile, None, call).await?, chrome_profile).await
    }

    /// In a task of its own, because an extension whose installation was abandoned would be linked to no host.
    async fn in_profile(&self, host: Arc<Host>, wanted: Option<&str>) -> Result<Arc<Host>> {
        let (hosts, wanted) = (self.hosts.clone(), wanted.map(str::to_owned));
        let choosing = async move { hosts.in_profile(host, wanted.as_deref()).await };
        tokio::spawn(choosing).await.or_code(Code::Internal, "choosing the profile")?
    }

    async fn find_host(&self, start: &Start, call: &Call) -> Result<Arc<Host>> {
        if let Principal::Server(server) = &call.caller.principal {
            return self
                .attach(Profile::at(&server.profile)?, server.chrome_profile.as_deref(), call)
                .await
                .map_err(without_profile_names);
        }
        if start.launch || start.grid.is_named() {
            self.permit_second_browser()?;
        }
        if start.grid.is_named() {
            call.waiting_for("the grid to provide a browser");
            return self.hosts.adopt(start.grid.open(start.browser.as_deref(), start.headless).await?).await;
        }
        let wanted = start.browser.as_deref();
        if start.launch {
            let launch = self.plan_launch(start, call)?;
            return self.hosts.connect(launch.profile.clone(), Some(launch), call).await;
        }
        if let Some(host) = self.hosts().into_iter().find(|host| wanted == Some(&host.browser.profile.id())) {
            return self.in_profile(host, start.chrome_profile.as_deref()).await;
        }
        let profile = match &start.profile {
            Some(folder) => {
                let profile = Profile::at(&call.caller.absolute(folder))?;
                let mismatch = Code::InvalidArgument.because(format!(
                    "{} is a {} profile, which --browser does not name",
                    folder.display(),
                    profile.product
                ));
                choose(vec![(profile, Reach::Ready)], wanted).map_err(|_| mismatch)?
            }
            None => choose(self.browsers().await, wanted)?,
        };
        self.attach(profile, start.chrome_profile.as_deref(), call).await
    }

    /// Refuses `--launch` and grids if any profile forbids them or has Stop all on.
    fn permit_second_browser(&self) -> Result<()> {
        for settings in Folder::all(&self.home).map(|kept| kept.kept_settings()) {
            if settings.stopped {
                return Err(Code::StoppedByPerson.because("the person has stopped all agents"));
            }
            if !settings.allow_launch {
                return Err(Code::LaunchNotAllowed.because("the person does not allow a second browser"));
            }
        }
        Ok(())
    }

    fn plan_launch(&self, start: &Start, call: &Call) -> Result<Launch> {
        let kind = match &start.browser {
            Some(name) => clap::ValueEnum::from_str(name, true)
                .map_err(|_| Code::InvalidArgument.because("with --launch, --browser is chrome or firefox"))?,
            None => Kind::installed().unwrap_or_default(),
        };
        let folder = readable_by(kind.package_to_launch(), self.home.join(format!("profiles/{kind}")));
        let profile = Profile::new(kind, make_folder(folder)?);
        let display = call.caller.environment.display_variables();
        Ok(Launch { profile, headless: start.headless, display, scratch: false, url: None })
    }

    fn register(&self, host: Arc<Host>, start: &Start) -> Result<Arc<Session>> {
        let mut live = self.live.locked();
        if live.len() >= MAX_SESSIONS {
            return Err(Code::LimitExceeded
                .because(format!("{MAX_SESSIONS} sessions are open already"))
                .with_hint("Stop one of those in `tabvalet session list`."));
        }
        let id = loop {
            let id = random_id(ID_LENGTH);
            if !live.iter().any(|other| other.session.prefix() == &id[..PREFIX_LENGTH]) {
                break id;
            }
        };
        let name = start.name.as_deref().map(|name| one_line(&printable(name), 60));
        let name = start.policy.principal.introduce(name);
        let journal = Journal::new(&self.home, &host);
        let session = Session::new(id, name, host, start.policy.clone(), start.sharing, journal);
        live.push(Live { session: session.clone(), started: false, wound_down: Arc::default() });
        Ok(session)
    }
}

/// A server neither chooses among the person's profiles nor learns what they are called.
fn without_profile_names(error: Error) -> Error {
    let (cause, hint) = match error.code {
        Code::AmbiguousProfile => ("several profiles are open", "Ask the person to pair the one that they mean."),
        Code::NoSuchProfile => ("the paired profile is not open", "Ask the person to open it."),
        Code::ProfileNotActive => ("the person is using another profile than the paired one", error.hint()),
        _ => return error,
    };
    error.code.because(cause).with_hint(hint)
}

/// Ends a session whose start fails or is given up.
struct EndOnDrop(Option<Arc<Session>>);

impl EndOnDrop {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        if let Some(session) = &self.0 {
            session.end(Code::SessionEnded.because("the session's start did not complete"));
        }
    }
}
