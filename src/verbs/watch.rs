//! `watch`, and what the live view is told of a session, on this machine or another.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::remote::control;
use super::scope::session_required;
use super::{Addressee, Class, Daemon, Row, Verb, row};
use crate::argument::{HOUR, Time};
use crate::error::{Code, Error, Result};
use crate::page::see::still;
use crate::secrets::mask_url;
use crate::session::feed::Entry;
use crate::session::{HeldTab, Session, TabId, Viewer, policy};
use crate::util::one_line;

pub static VERBS: &[Row] = &[row::<Watch>().taking_session().tool()];
pub static UNLISTED: &[Row] = &[row::<Poll>().open_to_servers()];

const CURRENT_TAB_EVERY: Duration = Duration::from_millis(250);
const OTHER_TABS_EVERY: Duration = Duration::from_secs(2);
/// Of one session in one reply, unless a single picture is larger. The others come with the next.
const MOST_PICTURE_BYTES: usize = 4 << 20;
const VIEW_TIMEOUT: Duration = Duration::from_secs(1);

/// Print a link to the live view of one session, for a person to open
///
/// With it they can watch, pause and stop the session, and end its loans. It cannot resume or allow anything.
#[derive(clap::Args, Serialize, Deserialize, JsonSchema)]
pub struct Watch {
    /// How long the link works, unless the session ends first
    #[arg(long, value_name = "TIME", default_value_t)]
    #[serde(default)]
    expires: Time<1, { 12 * HOUR }, HOUR>,
}

#[derive(Serialize)]
pub struct WatchLink {
    pub link: String,
    pub expires_ms: u64,
}

impl Verb for Watch {
    const NAME: &str = "watch";
    const EXAMPLE: &str = "watch";
    const CLASS: Class = Class::Manage;
    type On = Daemon;
    type Output = WatchLink;

    async fn run(self, daemon: Daemon) -> Result<WatchLink> {
        let session = daemon.session_id().ok_or_else(|| session_required(Self::NAME))?;
        control(&daemon)?.watch(session, self.expires.get()).await
    }
}

impl fmt::Display for WatchLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.link)
    }
}

/// One request of the live view's page.
#[derive(Default, clap::Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Poll {
    /// The digests of the pictures that the page has, which are not sent again.
    #[arg(skip)]
    pub known: Vec<String>,
    #[arg(skip)]
    pub press: Option<Press>,
}

/// A button of the page, with the prefix of the session that it is for.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "button", rename_all = "snake_case")]
pub enum Press {
    Pause { session: String },
    Resume { session: String },
    TakeBackTab { session: String, tab: TabId },
    TakeBackSite { session: String, site: String },
    StopAll,
}

#[derive(Serialize, Deserialize)]
pub struct Watched {
    session: String,
    name: Option<String>,
    browser: String,
    paused: bool,
    can_be_paused: bool,
    tabs: Vec<WatchedTab>,
    sites: Vec<String>,
    commands: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct WatchedTab {
    tab: TabId,
    is_current: bool,
    is_borrowed: bool,
    can_be_taken_back: bool,
    /// Empty while the tab is dark.
    url: String,
    /// Why the tab is dark, or its picture may be behind.
    remark: String,
    digest: Option<String>,
    /// In URL-safe base64. Absent if the page has it.
    png: Option<String>,
}

impl Verb for Poll {
    const NAME: &str = "watch-poll";
    const EXAMPLE: &str = "";
    const CLASS: Class = Class::Manage;
    type On = Daemon;
    type Output = Watched;

    fn addressee(&self, session: Option<String>) -> Addressee {
        session.map_or(Addressee::ThisMachine, Addressee::Session)
    }

    async fn run(self, daemon: Daemon) -> Result<Watched> {
        let id = daemon.session_id().ok_or_else(|| session_required(Watch::NAME))?;
        let session = daemon.runner.sessions.get(id, &daemon.call.caller.principal)?;
        if let Some(Press::StopAll) = self.press {
            session.end(Code::SessionEnded.because("the session was stopped from its live view"));
        }
        self.carry_out(&session, Viewer::Agent).await?;
        Ok(self.watch(&session, Viewer::Agent).await)
    }
}

impl Poll {
    /// Does what the pressed button says, if that is for this session alone.
    pub async fn carry_out(&self, session: &Arc<Session>, viewer: Viewer) -> Result<()> {
        match &self.press {
            Some(Press::Pause { session: named }) if named == session.prefix() => session.pause(true, viewer),
            Some(Press::Resume { session: named }) if named == session.prefix() => session.pause(false, viewer),
            Some(Press::TakeBackTab { session: named, tab }) if named == session.prefix() => {
                // In a task of its own, so that a viewer who leaves does not leave the tab halfway.
                let (session, tab) = (session.clone(), *tab);
                tokio::spawn(async move { session.take_tab_back(tab, viewer).await }).await.unwrap_or(Ok(()))
            }
            Some(Press::TakeBackSite { session: named, site }) if named == session.prefix() => {
                session.take_lent_site_back(site).await;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    pub async fn watch(&self, session: &Arc<Session>, viewer: Viewer) -> Watched {
        let held = session.tabs();
        let mut tabs = join_all(Vec::from_iter(held.iter().map(|tab| self.watch_tab(session, tab, viewer)))).await;
        let mut bytes = 0;
        for tab in &mut tabs {
            tab.png.take_if(|_| bytes > MOST_PICTURE_BYTES);
            bytes += tab.png.as_ref().map_or(0, String::len);
        }
        Watched {
            session: session.prefix().to_owned(),
            name: session.name.clone(),
            browser: session.host.profile().product.to_string(),
            paused: session.is_paused(),
            can_be_paused: session.can_be_paused(),
            tabs,
            sites: session.names_of_lent_sites(),
            commands: session.feed.entries(),
        }
    }

    async fn watch_tab(&self, session: &Arc<Session>, held: &HeldTab, viewer: Viewer) -> WatchedTab {
        let is_current = session.current_tab_id() == Some(held.id);
        let view = tokio::time::timeout(VIEW_TIMEOUT, session.view(held.id, viewer)).await;
        let (url, remark, still) = match view.unwrap_or_else(|_| Err(Code::Timeout.because("the tab is busy"))) {
            Ok(tab) => (
                one_line(&mask_url(&tab.url()), 300),
                if tab.dialog().is_some() { "The page waits on a dialog." } else { "" },
                still::latest(&tab, if is_current { CURRENT_TAB_EVERY } else { OTHER_TABS_EVERY }),
            ),
            Err(refusal) => (String::new(), why_dark(&refusal), None),
        };
        let unknown = still.as_ref().filter(|still| !self.known.contains(&still.digest));
        WatchedTab {
            tab: held.id,
            is_current,
            is_borrowed: held.lease().is_some(),
            can_be_taken_back: session.can_be_taken_back(held.id, viewer),
            url,
            remark: remark.to_owned(),
            png: unknown.map(|still| BASE64_URL_SAFE_NO_PAD.encode(&still.png)),
            digest: still.map(|still| still.digest.clone()),
        }
    }
}

fn why_dark(refusal: &Error) -> &'static str {
    match refusal.code {
        Code::PersonHasControl => "Hidden while the person helps.",
        Code::SessionPaused => "Hidden while the session is paused.",
        Code::VerbDisabled => "Hidden, because the person has switched screenshots off.",
        _ if policy::is_refusal(refusal) => "Hidden, because the agent may not see this page.",
        _ => "The tab is on its way to a page.",
    }
}

/// It is only ever read as JSON.
impl fmt::Display for Watched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.session)
    }
}
