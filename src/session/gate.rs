//! The gate: every command passes here on its way to a tab, reads too.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde::Serialize;

use super::{Call, HeldTab, Holding, InputTab, Session, Tab, TabId, policy};
use crate::bidi::trace;
use crate::error::{Code, Context, Result};

/// What a verb does, which decides what may stop it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// Changes nothing.
    Read,
    /// Starts, stops or asks; touches no page.
    Manage,
    /// Changes tabs, windows or emulation, but sends a page no input.
    Arrange,
    /// Takes a tab to another page.
    Navigate,
    /// Sends input.
    Input,
    /// Runs the caller's script.
    Script,
}

impl Class {
    /// Whether its replies carry an `effect_state` and leave a receipt.
    pub fn is_action(self) -> bool {
        !matches!(self, Class::Read | Class::Manage)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Intent {
    pub verb: &'static str,
    pub class: Class,
    /// `--tab-id`; without it, the session's current tab is meant.
    pub tab: Option<TabId>,
}

/// One command's access to its session. Cheap to clone.
#[derive(Clone)]
pub struct Turn {
    pub session: Arc<Session>,
    pub call: Arc<Call>,
    pub intent: Intent,
}

impl Session {
    pub fn enter(self: &Arc<Self>, call: Arc<Call>, intent: Intent) -> Result<Turn> {
        if let Some(why) = self.why_ended() {
            return Err(why.clone());
        }
        // Checked even if the verb ignores `--tab-id`, so that no verb can seem to have worked on a foreign tab.
        if let Some(id) = intent.tab {
            self.held(Some(id))?;
        }
        policy::permit_verb(self, intent)?;
        Ok(Turn { session: self.clone(), call, intent })
    }
}

impl Turn {
    /// The same turn, meant for another tab.
    pub fn on(&self, tab: TabId) -> Turn {
        Turn { intent: Intent { tab: Some(tab), ..self.intent }, ..self.clone() }
    }

    /// Passes the gate again under another class, for a flag such as `--hover` that makes a read send input.
    pub fn raised_to(&self, class: Class) -> Result<Turn> {
        self.session.enter(self.call.clone(), Intent { class, ..self.intent })
    }

    /// The tab that the command is for, unless the person has put it out of reach for now.
    fn held(&self) -> Result<Arc<HeldTab>> {
        self.session.refuse_if_paused()?;
        let held = self.session.held(self.intent.tab)?;
        held.control.permit_reading()?;
        if self.intent.tab.is_none() {
            self.session.consent.visits.fetch_add(1, Ordering::Relaxed);
        }
        Ok(held)
    }

    pub async fn tab(&self) -> Result<Tab> {
        let held = self.held()?;
        tokio::select! {
            biased;
            pending = self.session.refusal_while_asking(&held), if self.intent.class != Class::Navigate => return Err(pending),
            set_up = self.session.set_up(&held) => set_up?,
        }
        if held.page.borrow().departure.is_some() {
            self.session.catch_up_with(&held).await?;
        }
        let tab = Tab::new(self.clone(), held);
        // The way out of a page that may not be used must stay open.
        if self.intent.class != Class::Navigate {
            policy::guard(&self.session, &tab.held).await?;
            tab.permit_reading(tab.context()).await?;
        }
        Ok(tab)
    }

    pub async fn input_tab(&self) -> Result<InputTab> {
        if !self.intent.class.is_action() {
            return Err(Code::Internal.because(format!("`{}` is not an action", self.intent.verb)));
        }
        let mut tab = self.tab().await?;
        if tab.held.is_lent_to_read() {
            return Err(Code::ReadOnly.because(format!("the person lent tab {} only to be read", tab.id())));
        }
        tab.control().permit_acting()?;
        if matches!(self.intent.class, Class::Input | Class::Script) {
            tab.permit_input(tab.context()).await?;
            tab.watching_for_popups = Some(Arc::new(policy::watch_for_popups(&self.session, &tab.held).await?));
        }
        Ok(InputTab(tab))
    }

    /// Opens a blank tab, and makes it the current one if `select` is set.
    pub async fn create_tab(&self, select: bool, signed_out: bool) -> Result<TabId> {
        self.session.refuse_if_paused()?;
        let session = self.session.clone();
        self.call.effect.dispatching();
        // In a task of its own, because a tab whose opening was abandoned would be no one's.
        let opening = async move { session.open_tab(signed_out).await };
        let opening = tokio::spawn(trace::recording(trace::current(), opening));
        let opened = opening.await.or_code(Code::Internal, "opening a tab")?;
        let tab = opened.inspect_err(|error| {
            if [Code::LimitExceeded, Code::StorageFailed, Code::SessionEnded, Code::ProfileNotActive]
                .contains(&error.code)
            {
                self.call.effect.came_to_nothing();
            }
        })?;
        self.call.effect.committed();
        if select {
            self.session.make_current(tab.id);
            self.session.show_tab(&tab).await;
        }
        Ok(tab.id)
    }

    pub async fn select_tab(&self) -> Result<TabId> {
        let tab = self.held()?;
        self.session.make_current(tab.id);
        self.call.effect.committed();
        self.session.show_tab(&tab).await;
        Ok(tab.id)
    }

    pub async fn close_tab(&self) -> Result<TabId> {
        let tab = self.held()?;
        if tab.holding == Holding::Borrowed {
            return Err(Code::TabBorrowed.because(format!("tab {} is on loan", tab.id)));
        }
        tab.control.permit_acting()?;
        if self.session.own_tabs().len() == 1 {
            return Err(Code::LastTab.because(format!("tab {} is the session's last", tab.id)));
        }
        self.call.effect.dispatching();
        self.session.close(&tab).await?;
        self.call.effect.committed();
        Ok(tab.id)
    }
}

#[cfg(test)]
#[path = "gate_tests.rs"]
mod tests;
