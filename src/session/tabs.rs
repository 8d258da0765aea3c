//! Taking hold of tabs and letting go of them.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::Serialize;

use super::loans::Event;
use super::{HeldTab, Holding, Return, Session, TabId, policy};
use crate::bidi::ContextId;
use crate::error::{Code, Error, Result};
use crate::extension::messages::CloseTab;
use crate::util::Locked;

pub const MAX_TABS: usize = 64;
/// How long a page may take over a step that the session can do without.
const BEST_EFFORT_TIMEOUT: Duration = Duration::from_secs(3);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Tabs {
    /// In the order in which they came.
    held: Vec<Arc<HeldTab>>,
    current: Option<TabId>,
    /// Set when the current tab went by itself, until the agent has been told.
    lost_current: Option<Error>,
}

/// What became of a session's tabs.
#[derive(Debug, Clone, Default, Serialize, serde::Deserialize)]
pub struct WoundDown {
    pub closed_tabs: usize,
    /// Pages that the person had worked in, which stay open and are theirs now.
    pub left_tabs: usize,
    pub returned_tabs: Vec<Return>,
    /// The names of the files that the agent left in the browser's download folder, and that no reply has told of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_downloads: Vec<String>,
}

impl std::fmt::Display for WoundDown {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "closed {} tab{}", self.closed_tabs, if self.closed_tabs == 1 { "" } else { "s" })?;
        if self.left_tabs > 0 {
            write!(f, "; left {} open for the person", self.left_tabs)?;
        }
        self.left_downloads
            .iter()
            .try_for_each(|name| write!(f, "; left {name:?} in the browser's download folder"))?;
        self.returned_tabs.iter().try_for_each(|returned| write!(f, "; {returned}"))
    }
}

impl Session {
    pub fn tabs(&self) -> Vec<Arc<HeldTab>> {
        self.tabs.locked().held.clone()
    }

    pub fn current_tab_id(&self) -> Option<TabId> {
        self.tabs.locked().current
    }

    /// The held tab that is, or contains, this context.
    pub fn tab_with(&self, context: &ContextId) -> Option<Arc<HeldTab>> {
        self.tabs.locked().held.iter().find(|tab| tab.has_frame(context)).cloned()
    }

    /// The tab with this id, or else the current one.
    pub(super) fn held(&self, id: Option<TabId>) -> Result<Arc<HeldTab>> {
        let mut tabs = self.tabs.locked();
        // A command that was meant for a tab that has gone must not land in the one that took its place.
        if let Some(lost) = tabs.lost_current.take_if(|_| id.is_none()) {
            return Err(lost);
        }
        let id = id.or(tabs.current).ok_or_else(|| Code::TabClosed.because("the session has no tab left"))?;
        tabs.held.iter().find(|tab| tab.id == id).cloned().ok_or_else(|| match id.was_issued() {
            true => Code::TabNotOwned.because(format!("this session does not hold tab {id}")),
            false => Code::NoSuchTab.because(format!("there is no tab {id}")),
        })
    }

    pub(super) fn make_current(&self, id: TabId) {
        let mut tabs = self.tabs.locked();
        (tabs.current, tabs.lost_current) = (Some(id), None);
    }

    /// Spares the next command the error about a lost current tab, when this command's reply says that it has gone.
    pub(super) fn agent_knows_current_tab(&self) {
        self.tabs.locked().lost_current = None;
    }

    /// The tabs that the session may close. It lasts only as long as it has one.
    pub(super) fn own_tabs(&self) -> Vec<Arc<HeldTab>> {
        self.tabs().into_iter().filter(|tab| tab.holding != Holding::Borrowed).collect()
    }

    /// From here on the tab's events are followed, and the session answers for it. `set_up` makes it usable.
    pub(super) fn hold(&self, id: TabId, context: ContextId, holding: Holding) -> Arc<HeldTab> {
        let is_signed_out = |id| self.tabs().iter().any(|tab| tab.id == id && tab.signed_out);
        let signed_out = matches!(holding, Holding::Popup { opener } if is_signed_out(opener));
        self.hold_tab(HeldTab::new(id, context, holding, signed_out, self.loans.clone()))
    }

    pub(super) fn hold_tab(&self, tab: HeldTab) -> Arc<HeldTab> {
        let tab = Arc::new(tab);
        self.tabs.locked().held.push(tab.clone());
        tab
    }

    /// Puts the library into pages that loaded before the preload script, so that they notice the person's input.
    pub(super) async fn install_library(&self, tab: &HeldTab) {
        let frames: Vec<_> = tab.page.borrow().frames.keys().cloned().collect();
        let installs = frames.iter().map(async |frame| {
            self.host.library.install(&self.host.browser, frame).await.ok()?;
            self.install_page_hooks(frame).await.ok()
        });
        let _ = tokio::time::timeout(BEST_EFFORT_TIMEOUT, join_all(Vec::from_iter(installs))).await;
        let _ =
            tokio::time::timeout(BEST_EFFORT_TIMEOUT, self.host.browser.report_earlier_listeners(&tab.context)).await;
    }

    /// Stops holding a tab, at once, and says whether it was still held. Commands on it fail with `why`.
    fn forget(&self, tab: &HeldTab, why: Error) -> bool {
        let mut tabs = self.tabs.locked();
        let Some(index) = tabs.held.iter().position(|held| held.id == tab.id) else { return false };
        tabs.held.remove(index);
        if tabs.current == Some(tab.id) {
            let is_opener = |held: &&Arc<HeldTab>| tab.holding == Holding::Popup { opener: held.id };
            tabs.current = tabs.held.iter().find(is_opener).or(tabs.held.last()).map(|held| held.id);
            tabs.lost_current =
                tabs.current.map(|id| why.clone().with_hint(format!("Tab {id} is the current tab now.")));
        }
        let none_left = tabs.held.iter().all(|held| held.holding == Holding::Borrowed);
        drop(tabs);
        self.loans.apply(tab.id, Event::Cleared);
        tab.mark_gone(why);
        self.host.roster.changed();
        if none_left {
            self.end(Code::SessionEnded.because("the Agent Window was closed"));
        }
        true
    }

    /// Lets go of a tab whose browsing context has gone. In Firefox the tab itself outlives a crash of its page.
    pub(super) fn lose_context(self: &Arc<Self>, tab: Arc<HeldTab>) {
        let (session, lease) = (self.clone(), tab.lease());
        let disposable = tab.number.get().copied().filter(|_| tab.is_disposable());
        self.lose(tab);
        tokio::spawn(async move {
            match (lease, disposable) {
                (Some(lease), _) => session.move_lost_tab_back(&lease.loan).await,
                (None, Some(tab)) => drop(session.host.extension.call(&CloseTab { tab }).await),
                (None, None) => {}
            }
        });
    }

    /// Lets go of a tab that has closed.
    pub(super) fn lose(self: &Arc<Self>, tab: Arc<HeldTab>) {
        if self.forget(&tab, Code::TabClosed.because(format!("tab {} was closed", tab.id))) {
            let session = self.clone();
            tokio::spawn(async move { session.tear_down(&tab).await });
        }
    }

    /// Lets go of a tab and leaves it open, with nothing of tabvalet's in it.
    pub(super) async fn release(&self, tab: &HeldTab, why: Error) {
        let frames: Vec<_> = tab.page.borrow().frames.keys().cloned().collect();
        if tab.state.input.has_anything_down() {
            // Commands fail from here on, but the page's requests are still answered while it reacts to the release.
            tab.mark_gone(why.clone());
            let _ = tokio::time::timeout(BEST_EFFORT_TIMEOUT, self.release_input(tab, &frames)).await;
        }
        self.forget(tab, why);
        let browser = &self.host.browser;
        let leave = async {
            self.tear_down(tab).await;
            join_all(frames.iter().map(|frame| self.host.library.remove(browser, frame))).await;
        };
        let _ = tokio::time::timeout(BEST_EFFORT_TIMEOUT, leave).await;
        let _ = browser.release(&tab.context).await;
    }

    /// Lets go of a tab of the session's own, which stays open as the person's.
    pub(super) async fn leave_to_person(&self, tab: &HeldTab) {
        self.release(tab, Code::TabNotOwned.because(format!("tab {} is the person's now", tab.id))).await;
    }

    /// Closes a tab of the session's own, whatever its page is doing.
    pub(super) async fn close(self: &Arc<Self>, tab: &Arc<HeldTab>) -> Result<()> {
        policy::unload(self, tab).await;
        match tokio::time::timeout(CLOSE_TIMEOUT, self.host.browser.close_tab(&tab.context)).await {
            Ok(Err(error)) if error.code != Code::FrameGone => return Err(error),
            Err(_) => return Err(Code::Timeout.because(format!("the browser did not close tab {}", tab.id))),
            Ok(_) => {}
        }
        self.journal.forget(tab);
        self.lose(tab.clone());
        self.agent_knows_current_tab();
        Ok(())
    }

    /// Gives up every tab of a session that has ended. After a failure it can be run again.
    pub(super) async fn wind_down(self: &Arc<Self>) -> Result<WoundDown> {
        let returned_tabs = self.give_all_back(&Code::SessionEnded.because("the session has ended")).await?;
        let mut done = WoundDown { returned_tabs, left_downloads: self.downloads.names(), ..WoundDown::default() };
        // A page may open a popup while it is being closed.
        while let Some(tab) = self.own_tabs().pop() {
            if tab.control.was_worked_in() && !tab.signed_out {
                self.leave_to_person(&tab).await;
                done.left_tabs += 1;
            } else {
                self.close(&tab).await?;
                done.closed_tabs += 1;
            }
        }
        self.remove_signed_out_context().await?;
        self.host.roster.remove(self);
        Ok(done)
    }
}
