//! A connected browser, with what all of its sessions share.

use std::sync::Arc;

use super::Library;
use super::consent::{Roster, serve_extension};
use super::policy::Popups;
use crate::bidi::{Event, session::Subscribe};
use crate::browser::{Browser, ChromeProfile, Kind, Profile};
use crate::error::{Code, Result};
use crate::extension::{Extension, Settings};
use crate::home::Home;

pub struct Host {
    /// Private, so that a verb reaches the connection only through a `Tab` or an `InputTab`.
    pub(super) browser: Browser,
    /// Whether tabvalet started it, on a profile of its own.
    pub launched: bool,
    pub(super) library: Arc<Library>,
    pub extension: Arc<Extension>,
    pub(super) roster: Roster,
    pub(super) popups: Popups,
}

impl Host {
    /// `verbs` are those that the person can switch off. On failure the browser is left free for another client.
    pub(super) async fn attach(
        browser: Browser,
        launched: bool,
        library: Arc<Library>,
        home: &Home,
        verbs: Vec<String>,
    ) -> Result<Arc<Host>> {
        let subscribe = Subscribe { events: Event::OF_BROWSER.to_vec(), contexts: None };
        if let Err(error) = browser.client.send(&subscribe).await {
            browser.disconnect().await;
            return Err(error);
        }
        let extension = Extension::start(home, &browser, verbs).await;
        let host = Arc::new(Host {
            browser,
            launched,
            library,
            extension,
            roster: Roster::default(),
            popups: Popups::default(),
        });
        tokio::spawn(serve_extension(host.clone()));
        Ok(host)
    }

    pub fn kind(&self) -> Kind {
        self.browser.kind()
    }

    pub fn profile(&self) -> &Profile {
        &self.browser.profile
    }

    /// What the browser cannot do for its age.
    pub fn shortfall(&self) -> Option<String> {
        self.browser.shortfall()
    }

    pub fn version(&self) -> &str {
        &self.browser.version
    }

    pub fn chrome_profile(&self) -> Option<ChromeProfile> {
        self.browser.chrome_profile()
    }

    pub fn has_other_profiles(&self) -> bool {
        self.browser.has_other_profiles()
    }

    /// Returns once the connection to the browser has ended.
    pub async fn closed(&self) {
        self.browser.client.closed().await;
    }

    /// What the person allows now.
    pub fn settings(&self) -> Arc<Settings> {
        self.extension.settings()
    }

    /// Why the extension is missing and how to load it by hand, if it is.
    pub fn extension_trouble(&self) -> Option<String> {
        let missing = self.extension.check().err()?;
        Some(format!("{}. {}", missing.message, self.extension.manual_steps(self.browser.kind())))
    }

    /// Whether the person lets a new session start.
    pub(super) fn admit_session(&self) -> Result<()> {
        match self.settings().stopped {
            true => Err(Code::StoppedByPerson.because("the person has stopped all agents")),
            false => Ok(()),
        }
    }

    /// Called once its sessions have ended.
    pub(super) async fn detach(&self) {
        self.extension.close();
        self.browser.disconnect().await;
    }
}
