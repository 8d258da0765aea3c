//! What a held tab is given so that commands can use it, and taking that back.

use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::OnceCell;

use super::{HeldTab, Session, policy, recorder};
use crate::bidi::Event;
use crate::bidi::browsing_context::NavigationInfo;
use crate::bidi::script::RemovePreloadScript;
use crate::bidi::session::{Subscribe, Unsubscribe};
use crate::error::Result;
use crate::util::Locked;

/// Each part is noted by itself, so that one which fails leaves the others to be taken back.
#[derive(Default)]
pub(super) struct TabSetup {
    subscription: OnceCell<String>,
    preload_script: OnceCell<String>,
    page_hooks: OnceCell<()>,
    challenges: OnceCell<()>,
    complete: OnceCell<()>,
}

impl TabSetup {
    pub(super) fn is_complete(&self) -> bool {
        self.complete.initialized()
    }
}

impl Session {
    /// Journals the tab, subscribes to its events and gives it the page library; once, however often it is called.
    pub(super) async fn set_up(self: &Arc<Self>, tab: &Arc<HeldTab>) -> Result<()> {
        let (browser, own) = (&self.host.browser, &tab.setup);
        let set_up = async || {
            self.journal.record(tab)?;
            let subscribe = Subscribe { events: Event::of_tabs(), contexts: Some([tab.context.clone()]) };
            let subscription = async || browser.client.send(&subscribe).await.map(|reply| reply.subscription);
            let (subscribed, preloaded, hooked, recording, prepared, challenged) = tokio::join!(
                own.subscription.get_or_try_init(subscription),
                own.preload_script.get_or_try_init(|| self.host.library.preload(browser, &tab.context)),
                own.page_hooks.get_or_try_init(|| self.preload_page_hooks(tab)),
                recorder::start(&browser.client, tab),
                browser.prepare(&tab.context),
                own.challenges.get_or_try_init(|| self.take_challenges(tab)),
            );
            subscribed.and(preloaded).and(hooked).and(recording).and(prepared).and(challenged)?;
            // What happened before the subscription is learnt from the tree.
            self.learn_frames(tab).await?;
            policy::guard(self, tab).await
        };
        own.complete.get_or_try_init(set_up).await.copied()
    }

    /// Returns the tab's address.
    pub(super) async fn learn_frames(&self, tab: &HeldTab) -> Result<String> {
        let tree = self.host.browser.tree_of(&tab.context).await?;
        tab.page.send_modify(|state| state.add_frames(&tree, None));
        Ok(tree.url)
    }

    /// Makes up for a commit that the browser has not announced, as for a page from Firefox's back-forward cache.
    pub(super) async fn catch_up_with(&self, tab: &HeldTab) -> Result<()> {
        let known = tab.url();
        let url = self.learn_frames(tab).await?;
        // Firefox passes through a blank document on its way to some pages.
        if url != known && url != "about:blank" && tab.url() == known {
            let commit = NavigationInfo { context: tab.context.clone(), navigation: None, url };
            tab.apply(&Arc::new(Event::NavigationCommitted(commit)));
        }
        Ok(())
    }

    /// Undoes `set_up`, even for a closed tab: Firefox keeps its scripts, and copies them whenever a tab is set up.
    pub(super) async fn tear_down(&self, tab: &HeldTab) {
        // An owed tab stays in it until it has moved back: a new daemon reloads the extension, which then forgets its loans.
        if !self.loans.owed_tabs().contains(&tab.id) {
            self.journal.forget(tab);
        }
        let client = &self.host.browser.client;
        // These fail if the browser dropped them with the tab, which is as good.
        let stop_hearing = async {
            policy::unguard(self, tab).await;
            let subscriptions = vec![tab.setup.subscription.get()?.clone()];
            client.send(&Unsubscribe { subscriptions }).await.ok()
        };
        let stop_preloading =
            async { client.send(&RemovePreloadScript { script: tab.setup.preload_script.get()?.clone() }).await.ok() };
        let undo = std::mem::take(&mut *tab.undo.locked());
        tokio::join!(stop_hearing, stop_preloading, recorder::stop(client, tab), join_all(undo));
    }
}
