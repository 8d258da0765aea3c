//! Routes a browser's events to the tabs that a session holds, and drops all others unread.

use std::sync::Arc;

use super::tabs::MAX_TABS;
use super::{HeldTab, Holding, Session, TabEvent, TabId, policy};
use crate::bidi::browsing_context::{Close, Info};
use crate::bidi::trace::Trace;
use crate::bidi::{Event, Listening};

pub(super) fn follow_events(session: &Arc<Session>) -> Listening {
    let weak = Arc::downgrade(session);
    session.host.browser.client.listen(move |event, _| {
        if let Some(session) = weak.upgrade() {
            session.route(event);
        }
    })
}

impl Session {
    /// Records the events of the session's tabs, for as long as the result is kept.
    pub fn trace_events(self: Arc<Self>, trace: Trace) -> Listening {
        self.host.browser.client.clone().listen(move |event, frame| {
            if event.context().is_some_and(|context| self.tab_with(context).is_some()) {
                trace.record_event(frame);
            }
        })
    }

    fn route(self: &Arc<Self>, event: &Arc<Event>) {
        let context = match &**event {
            Event::ContextCreated(info) if info.parent.is_none() => return self.adopt_popup(info),
            Event::ContextCreated(info) => info.parent.as_ref(),
            Event::BeforeRequestSent(exchange) if exchange.is_blocked => {
                if let Some(tab) = self.tabs().into_iter().find(|tab| tab.has_sent(exchange)) {
                    policy::answer_request(self.clone(), tab, exchange);
                }
                exchange.context.as_ref().filter(|_| !self.host.browser.has_own_intercept())
            }
            Event::AuthRequired(exchange) if exchange.is_blocked => {
                let tab = self.tabs().into_iter().find(|tab| tab.has_sent(exchange));
                return tab.iter().for_each(|tab| self.answer_challenge(tab, exchange));
            }
            other => other.context(),
        };
        let Some(tab) = context.and_then(|context| self.tab_with(context)) else { return };
        match &**event {
            Event::ContextDestroyed(info) if info.context == tab.context => self.lose_context(tab),
            _ => {
                let was_worked_in = tab.control.was_worked_in();
                let told = tab.apply(event);
                self.note_copy(&tab, &told);
                self.watch_browser_ui(&tab, &told);
                if tab.control.was_worked_in() != was_worked_in {
                    tokio::spawn(self.clone().update_journal(tab));
                }
            }
        }
    }

    /// Keeps a tab out of the journal while the person has worked in it, so that neither the extension nor a later daemon closes it.
    async fn update_journal(self: Arc<Self>, tab: Arc<HeldTab>) {
        if tab.holding == Holding::Borrowed || self.tab_with(&tab.context).is_none() {
            return;
        }
        self.host.roster.changed();
        self.journal.forget(&tab);
        if !tab.control.was_worked_in() {
            let _ = self.journal.record(&tab);
        }
    }

    pub(super) fn adopt_popup(self: &Arc<Self>, popup: &Info) {
        let Some(opener) = popup.original_opener.as_ref().and_then(|opener| self.tab_with(opener)) else { return };
        if self.tab_with(&popup.context).is_some() {
            return;
        }
        let session = self.clone();
        // What opens from a page while the person is using it, or from one that is only lent to be read, is theirs.
        if opener.control.gives_popups_to_person() || opener.is_lent_to_read() {
            let theirs = popup.context.clone();
            tokio::spawn(async move { session.host.browser.release(&theirs).await });
            return;
        }
        if self.tabs().len() >= MAX_TABS {
            let close = Close { context: popup.context.clone() };
            tokio::spawn(async move { session.host.browser.client.send(&close).await });
            return;
        }
        let tab = self.hold(TabId::next(), popup.context.clone(), Holding::Popup { opener: opener.id });
        opener.announce(&TabEvent::Popup(tab.id));
        tokio::spawn(async move { session.locate_popup(&tab).await });
    }
}
