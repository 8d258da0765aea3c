//! Tabs without the person's sign-ins. A session's share one user context, which ends with the session.

use tempfile::TempDir;
use tokio::sync::{Mutex, OnceCell};

use super::library::StartPage;
use super::{HeldTab, Session};
use crate::bidi::browsing_context::Activate;
use crate::bidi::{ContextId, UserContext};
use crate::browser::readable_by;
use crate::error::{Code, Context, Result};
use crate::home::{Home, make_folder};

/// The folder in tabvalet's home that holds the downloads of private windows.
pub(super) const DOWNLOADS: &str = "downloads";

#[derive(Default)]
pub(super) struct SignedOut {
    user_context: OnceCell<UserContext>,
    downloads: OnceCell<TempDir>,
    /// The tab that stays selected in a private window. No command reaches it.
    cover: Mutex<Option<ContextId>>,
}

impl Session {
    /// Made on first use.
    pub(super) async fn signed_out_context(&self) -> Result<UserContext> {
        let create = async || self.host.browser.create_user_context(self.policy.accepts_insecure_certs).await;
        let user_context = self.signed_out.user_context.get_or_try_init(create).await?;
        self.journal.record_user_context(user_context)?;
        // In a private window the browser would ask the person where to save each file.
        if self.host.browser.hides_user_contexts() {
            self.signed_out.downloads.get_or_try_init(|| self.divert_downloads(user_context)).await?;
        }
        Ok(user_context.clone())
    }

    async fn divert_downloads(&self, user_context: &UserContext) -> Result<TempDir> {
        let all = readable_by(self.host.profile().package(), Home::from_env()?.join(DOWNLOADS));
        let folder = TempDir::new_in(make_folder(all)?);
        let folder = folder.or_code(Code::StorageFailed, "cannot make a folder for downloads")?;
        self.host.browser.send_downloads_to(folder.path(), user_context).await?;
        Ok(folder)
    }

    pub(super) async fn remove_signed_out_context(&self) -> Result<()> {
        match self.signed_out.user_context.get() {
            Some(user_context) => self.host.browser.remove_user_context(user_context).await,
            None => Ok(()),
        }
    }

    /// Whether the tab is in a private window, so that the extension has no number for it.
    pub(super) fn is_hidden_from_extension(&self, tab: &HeldTab) -> bool {
        tab.signed_out && self.host.browser.hides_user_contexts()
    }

    /// Puts the cover page back in front, after the person has been shown a tab.
    pub(super) async fn show_cover(&self) {
        if let Some(context) = self.signed_out.cover.lock().await.clone() {
            let _ = self.host.browser.client.send(&Activate { context }).await;
        }
    }

    /// Opens a tab behind a cover page. A press on the selected tab would take the focus from the person's window, and
    /// in a private window the extension cannot select a cover for the moment.
    pub(super) async fn open_private_tab(&self, user_context: UserContext) -> Result<ContextId> {
        let browser = &self.host.browser;
        let mut kept = self.signed_out.cover.lock().await;
        let cover = match &*kept {
            Some(cover) if browser.tree_of(cover).await.is_ok() => cover,
            _ => {
                let cover = kept.insert(browser.open_window(Some(user_context.clone())).await?);
                self.host.library.show_start_page(self, cover, StartPage::Cover).await?;
                &*cover
            }
        };
        browser.open_tab(cover, Some(user_context)).await
    }
}
