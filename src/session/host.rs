//! A connected browser, with what all of its sessions share.

use std::sync::Arc;

use super::Library;
use crate::bidi::{Event, session::Subscribe};
use crate::browser::Browser;
use crate::error::Result;
use crate::extension::Settings;
use crate::home::Home;

pub struct Host {
    pub browser: Browser,
    /// Whether tabvalet started it, on a profile of its own.
    pub launched: bool,
    pub library: Arc<Library>,
    settings: Arc<Settings>,
}

impl Host {
    /// On failure the browser is left free for another client.
    pub(super) async fn attach(
        browser: Browser,
        launched: bool,
        library: Arc<Library>,
        home: &Home,
    ) -> Result<Arc<Host>> {
        if let Err(error) = browser.client.send(&Subscribe { events: Event::OF_BROWSER.to_vec(), contexts: None }).await
        {
            browser.disconnect().await;
            return Err(error);
        }
        let settings = Settings::kept_at(&home.join("settings").join(format!("{}.json", browser.profile.id())));
        Ok(Arc::new(Host { browser, launched, library, settings: Arc::new(settings) }))
    }

    /// What the person allows now.
    pub fn settings(&self) -> Arc<Settings> {
        self.settings.clone()
    }

    /// Whether the person lets a new session start.
    pub(super) fn admit_session(&self) -> Result<()> {
        match self.settings().stopped {
            true => Err(crate::error::Code::StoppedByPerson.because("the person has stopped all agents")),
            false => Ok(()),
        }
    }

    /// Called once its sessions have ended.
    pub(super) async fn detach(&self) {
        self.browser.disconnect().await;
    }
}
