//! Finds out which of the extension's tabs a session's own tab is. No access depends on it: it serves the badge, the
//! popup, noticing a drag, and keeping the tab off the list of the person's.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use ts_rs::TS;

use crate::bidi::Event;
use crate::error::{Code, Context, Result};
use crate::extension::TabNumber;
use crate::extension::messages::{
    Cover, FindTab, KeepBehindPerson, ListTabs, MoveToAgentWindow, ReturnFocus, ShowTab, TabInfo, Uncover,
};
use crate::session::library::{LibraryCall, function};
use crate::session::{HeldTab, Holding, InputTab, Session, TabEvent};
use crate::util::random_id;

/// How long a page that has been given a title may take to show it. One that sets its own never does.
const TITLE_TIMEOUT: Duration = Duration::from_secs(5);
const FURTHER_TITLES: usize = 5;

/// Sets the document's title, and returns the one before.
#[derive(Serialize, TS)]
struct Retitle<'a> {
    title: &'a str,
    /// Leaves any other title alone.
    only_if: Option<&'a str>,
}
function!(Retitle<'_>, upkeep "retitle" => String);

impl Session {
    /// Finds the Agent Window by its first tab, whose start page has the session in its title.
    pub(in crate::session) async fn locate_window(&self, first: &HeldTab) {
        if self.is_hidden_from_extension(first) {
            return;
        }
        let title = format!("Agent Window {}", self.prefix());
        let mut found = self.await_title(first, &title).await;
        // On rare occasions the extension never sees that title, so the tab is given others.
        for _ in 0..FURTHER_TITLES {
            if found.as_ref().is_err_and(|error| error.code == Code::TabNotIdentified) {
                found = self.find_by_title(first).await;
            }
        }
        if let Ok(found) = found {
            self.consent.window.get_or_init(|| found.window);
            self.identify(first, found.id);
        }
    }

    /// Raises the person's window again. A new window opens on top of it, even though it leaves them the focus.
    pub(in crate::session) async fn keep_behind_person(&self, opened: &HeldTab) {
        let is_hidden = self.is_hidden_from_extension(opened);
        let window = self.consent.window.get().copied().filter(|_| !is_hidden);
        if window.is_some() || is_hidden {
            let _ = self.host.extension.call(&KeepBehindPerson { window }).await;
        }
    }

    /// Locates the tabs of a session that started before the extension was loaded.
    pub(super) async fn locate_all(&self) {
        for tab in self.tabs().iter().filter(|tab| tab.number.get().is_none()) {
            if let Ok(found) = self.find_by_title(tab).await {
                self.consent.window.get_or_init(|| found.window);
                self.identify(tab, found.id);
            }
        }
    }

    /// Locates a new tab, and moves it into the Agent Window if the browser opened it in a window of its own.
    pub(in crate::session) async fn locate_new_tab(&self, tab: &HeldTab) -> Result<()> {
        let Some(&window) = self.consent.window.get() else { return Ok(()) };
        let found = self.find_by_title(tab).await?;
        if found.window != window {
            self.host.extension.call(&MoveToAgentWindow { tab: found.id, window }).await?;
        }
        self.identify(tab, found.id);
        Ok(())
    }

    /// Shows the tab in the Agent Window, without giving that window the focus or hiding a tab that the person is using.
    pub(in crate::session) async fn show_tab(&self, tab: &HeldTab) {
        if self.tabs().iter().any(|other| other.control.is_persons()) {
            return;
        }
        if let (Some(&tab), Some(&window)) = (tab.number.get(), self.consent.window.get()) {
            let _ = self.host.extension.call(&ShowTab { tab, window }).await;
        }
    }

    /// Sets a popup up and locates it. If that fails, it tries again with each page that the popup loads.
    pub(in crate::session) async fn locate_popup(self: &Arc<Self>, popup: &Arc<HeldTab>) -> Result<()> {
        let mut events = popup.events();
        let return_focus = ReturnFocus { window: self.consent.window.get().copied() };
        tokio::join!(self.set_up(popup), self.host.extension.call(&return_focus)).0?;
        self.install_library(popup).await;
        if self.is_hidden_from_extension(popup) {
            return Ok(());
        }
        while popup.url() == "about:blank" || self.number_of(popup).await.is_err() {
            loop {
                match events.recv().await {
                    Some(TabEvent::Bidi(event)) if matches!(*event, Event::Load(_)) => break,
                    Some(_) => {}
                    None => return Ok(()),
                }
            }
        }
        Ok(())
    }

    pub(super) async fn number_of(&self, tab: &HeldTab) -> Result<TabNumber> {
        if let Some(&number) = tab.number.get() {
            return Ok(number);
        }
        let number = match self.find_by_address(tab).await? {
            Some(number) => number,
            None => self.find_by_title(tab).await?.id,
        };
        self.identify(tab, number);
        Ok(number)
    }

    /// If just one tab that is newer than the opener is at the popup's address, that is the popup.
    async fn find_by_address(&self, tab: &HeldTab) -> Result<Option<TabNumber>> {
        let (&Holding::Popup { opener }, false) = (&tab.holding, self.is_hidden_from_extension(tab)) else {
            return Ok(None);
        };
        let opener = self.tabs().iter().find(|held| held.id == opener).and_then(|held| held.number.get().copied());
        let url = tab.url();
        let mut found = self.host.roster.unheld(self.host.extension.call(&ListTabs {}).await?);
        found.retain(|other| opener.is_some_and(|opener| other.id > opener) && other.is_at(&url));
        Ok((found.len() == 1 && url != "about:blank" && url == tab.url()).then(|| found[0].id))
    }

    /// Gives the page a random title for as long as the extension takes to see it.
    async fn find_by_title(&self, tab: &HeldTab) -> Result<TabInfo> {
        self.host.extension.check()?;
        if self.is_hidden_from_extension(tab) {
            return Err(Code::Unsupported
                .because(format!(
                    "tab {} is signed out, so it is in a private window that the extension cannot see",
                    tab.id
                ))
                .with_hint("Open the page in a tab without --signed-out."));
        }
        let mark = random_id(16);
        let title = self.retitle(tab, &mark, None).await?;
        let found = self.await_title(tab, &mark).await;
        self.retitle(tab, &title, Some(&mark)).await?;
        found
    }

    async fn await_title(&self, tab: &HeldTab, title: &str) -> Result<TabInfo> {
        let found = tokio::time::timeout(TITLE_TIMEOUT, self.host.extension.call(&FindTab { title })).await;
        found.or_code(Code::TabNotIdentified, format_args!("the extension did not find tab {}", tab.id))?
    }

    /// Sets the page's title, and returns the one that it had.
    async fn retitle(&self, tab: &HeldTab, title: &str, only_if: Option<&str>) -> Result<String> {
        Ok(LibraryCall::new(&Retitle { title, only_if }).send(&self.host, &tab.context).await?.value)
    }
}

impl InputTab {
    /// Keeps the pointer press that follows from taking the person's focus, where it would and the extension can help.
    pub async fn protect_focus(&self) {
        let session = self.session();
        let in_agent_window = self.held.lease().is_none_or(|lease| lease.loan.moved_to.is_some());
        let window =
            session.consent.window.get().filter(|_| in_agent_window && !session.is_hidden_from_extension(&self.held));
        if let Some(&window) = window.filter(|_| session.host.browser.press_takes_focus()) {
            let _ = session.host.extension.call(&Cover { window, launched: session.host.launched }).await;
            let session = session.clone();
            tokio::spawn(async move {
                // The front of the queue comes free when this command ends.
                let _between_commands = session.queue.reach_front().await;
                let _ = session.host.extension.call(&Uncover { window }).await;
            });
        }
    }
}
