//! Opening the Agent Window and its tabs.

use std::sync::Arc;

use super::library::StartPage;
use super::tabs::MAX_TABS;
use super::{HeldTab, Holding, Session, TabId};
use crate::bidi::ContextId;
use crate::bidi::browsing_context::Activate;
use crate::browser::crashed_as_it_opened;
use crate::error::{Code, Result};
use crate::extension::TabNumber;
use crate::extension::messages::{CloseTab, OpenWindow, OpenWindowIfAway};

impl Session {
    /// Opens the Agent Window.
    pub(super) async fn open_window(self: &Arc<Self>, focus: bool) -> Result<()> {
        let browser = &self.host.browser;
        let tab = self.open(None, self.policy.signed_out).await?;
        self.make_current(tab.id);
        let page = if tab.signed_out { StartPage::SignedOut } else { StartPage::SignedIn };
        self.host.library.show_start_page(self, &tab.context, page).await?;
        self.locate_window(&tab).await;
        if browser.may_open_private_windows() && self.host.extension.check().is_ok() && tab.number.get().is_none() {
            // The extension is barred from private windows, which is the usual reason why it does not see one.
            return Err(Code::BrowserError
                .because(
                    "the extension cannot see the Agent Window; it opens as a private one if the person used one last",
                )
                .with_hint("Ask the person to click into a normal window, then start again."));
        }
        if focus {
            browser.client.send(&Activate { context: tab.context.clone() }).await?;
        } else {
            self.keep_behind_person(&tab).await;
        }
        Ok(())
    }

    /// Opens a tab. The future must not be dropped, or the tab would be left open and held by no one.
    pub(super) async fn open_tab(self: &Arc<Self>, signed_out: bool) -> Result<Arc<HeldTab>> {
        let own = self.own_tabs();
        let neighbour = own.first().ok_or_else(|| Code::TabClosed.because("the Agent Window is closed"))?;
        if self.tabs().len() >= MAX_TABS {
            return Err(Code::LimitExceeded
                .because(format!("a session holds at most {MAX_TABS} tabs"))
                .with_hint("Close one with `tabvalet tab close`."));
        }
        let tab = self.open(Some(&neighbour.context), signed_out || self.policy.signed_out).await?;
        if self.is_hidden_from_extension(&tab) {
            self.keep_behind_person(&tab).await;
        } else if let Err(error) = self.locate_new_tab(&tab).await {
            tracing::warn!(%error, "a new tab could not be shown to the extension");
        }
        Ok(tab)
    }

    /// Opens a tab beside `neighbour`, or else in a window of its own.
    async fn open(self: &Arc<Self>, neighbour: Option<&ContextId>, signed_out: bool) -> Result<Arc<HeldTab>> {
        let _no_wind_down = self.journal.before_opening(self, signed_out).await?;
        let browser = &self.host.browser;
        let user_context = if signed_out { Some(self.signed_out_context().await?) } else { None };
        let opened = match (neighbour, user_context) {
            (_, Some(user_context)) if browser.hides_user_contexts() => self.open_private_tab(user_context).await,
            (Some(neighbour), user_context) => browser.open_tab(neighbour, user_context).await,
            (None, None) if browser.new_windows_take_focus() && !self.host.launched => self.open_window_quietly().await,
            (None, user_context) => browser.open_window(user_context).await,
        };
        let context = match opened {
            Err(error) if error.code == Code::ProfileNotActive && self.host.extension.check().is_ok() => {
                // The extension runs in the session's profile, so it can open a window there.
                self.admit_new(self.host.extension.call(&OpenWindow {}).await?).await?
            }
            opened => opened?,
        };
        let tab = self.hold_tab(HeldTab::new(TabId::next(), context, Holding::Created, signed_out, self.loans.clone()));
        tokio::select! {
            set_up = self.set_up(&tab) => set_up.map(|()| tab.clone()),
            () = browser.crash_of(&tab.context, false) => Err(crashed_as_it_opened()),
        }
    }

    async fn open_window_quietly(&self) -> Result<ContextId> {
        match self.host.extension.call(&OpenWindowIfAway {}).await {
            Ok(Some(tab)) => self.admit_new(tab).await,
            Ok(None) | Err(_) => self.host.browser.open_window(None).await,
        }
    }

    /// Takes over a tab that the extension has opened, or else closes it.
    async fn admit_new(&self, tab: TabNumber) -> Result<ContextId> {
        let (extension, browser) = (&self.host.extension, &self.host.browser);
        let admit = async {
            let context = extension.context_of(browser, tab).await?;
            browser.admit(&context).await.map(|()| context)
        };
        let admitted = admit.await;
        if admitted.is_err() {
            let _ = extension.call(&CloseTab { tab }).await;
        }
        admitted
    }
}
