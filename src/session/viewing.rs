//! The gate for the live view and the video, which look at tabs outside any command, and the live view's controls.

use std::sync::Arc;
use std::time::Duration;

use super::{Call, Class, Intent, Session, Site, Tab, TabId, Turn};
use crate::caller::{Caller, Environment};
use crate::error::{Code, Result};
use crate::extension::messages::TakeBack;

const PICTURE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    /// Came by the extension's Watch button.
    Person,
    /// Has the session's id, or a link that was made with it, and so sees no more than `screenshot` would show.
    Agent,
}

impl Session {
    /// A tab to take pictures of. Unlike a command, this does not queue, and does not keep the session from being idle.
    pub async fn view(self: &Arc<Self>, id: TabId, viewer: Viewer) -> Result<Tab> {
        let call = Arc::new(Call::new(String::new(), Caller::new(Environment::default()).0, PICTURE_TIMEOUT));
        let intent = Intent { verb: "screenshot", class: Class::Read, tab: Some(id) };
        let turn = match viewer {
            Viewer::Person => Turn { session: self.clone(), call, intent },
            Viewer::Agent => self.refuse_if_paused().and_then(|()| self.enter(call, intent))?,
        };
        let held = self.held(Some(id))?;
        held.control.permit_reading()?;
        if !held.setup.is_complete() || self.awaits_answer(&held) {
            return Err(Code::ConsentPending.because("the tab is waiting to open its page"));
        }
        if held.page.borrow().departure.is_some() {
            self.catch_up_with(&held).await?;
        }
        let tab = Tab::new(turn, held);
        tab.permit_reading(tab.context()).await.map(|()| tab)
    }

    /// Only the person can resume, so there is no pause where they have no extension to do it in.
    pub fn can_be_paused(&self) -> bool {
        self.host.extension.check().is_ok()
    }

    pub fn pause(&self, paused: bool, viewer: Viewer) -> Result<()> {
        if !paused && viewer != Viewer::Person {
            return Err(Code::SessionPaused.because("only the person can resume a session, in their browser"));
        }
        self.host.extension.check().map(|()| self.set_paused(paused))
    }

    /// Anyone may end a loan, but only the person may take a tab of the session's own.
    pub fn can_be_taken_back(&self, id: TabId, viewer: Viewer) -> bool {
        let is_person = viewer == Viewer::Person;
        self.held(Some(id)).is_ok_and(|tab| tab.lease().is_some() || (is_person && tab.number.get().is_some()))
    }

    pub async fn take_tab_back(&self, id: TabId, viewer: Viewer) -> Result<()> {
        let tab = self.held(Some(id))?;
        match (viewer, tab.number.get()) {
            (Viewer::Person, Some(&tab)) => self.host.extension.call(&TakeBack { tab }).await.map(drop),
            _ if tab.lease().is_some() => {
                self.give_back(&tab, Code::TabNotOwned.because(format!("tab {id} was taken back"))).await.map(drop)
            }
            _ => Err(Code::TabNotBorrowed.because(format!("tab {id} is the session's own"))),
        }
    }

    pub fn names_of_lent_sites(&self) -> Vec<String> {
        self.lent_sites().iter().map(|(site, _)| site.to_string()).collect()
    }

    pub async fn take_lent_site_back(self: &Arc<Self>, name: &str) {
        let lent = self.lent_sites().into_iter().map(|(site, _)| site).find(|site: &Site| site.as_str() == name);
        if let Some(site) = lent {
            self.clone().take_site_back(site).await;
        }
    }
}
