//! A tab that one command opens for its own use, and that never outlasts it.

use std::sync::Arc;

use super::{HeldTab, Session, Tab, TabId};
use crate::bidi::trace;
use crate::error::{Code, Context, Result};

/// Closes its tab when it is dropped.
pub struct ScratchTab(Option<(Arc<Session>, Arc<HeldTab>)>, TabId);

impl Tab {
    pub async fn open_scratch_tab(&self, signed_out: bool) -> Result<ScratchTab> {
        let session = self.session().clone();
        // In a task of its own, so that the tab is closed also if the command is interrupted meanwhile.
        let opening = async move {
            let held = session.open_tab(signed_out).await?;
            Ok(ScratchTab(Some((session, held.clone())), held.id))
        };
        tokio::spawn(trace::recording(trace::current(), opening)).await.or_code(Code::Internal, "opening a tab")?
    }

    pub fn is_signed_out(&self) -> bool {
        self.held.signed_out
    }
}

impl ScratchTab {
    pub fn id(&self) -> TabId {
        self.1
    }

    /// Closes it before the reply, so that the next command does not find it.
    pub async fn close(mut self) {
        if let Some((session, held)) = self.0.take() {
            let _ = session.close(&held).await;
        }
    }
}

impl Drop for ScratchTab {
    fn drop(&mut self) {
        if let Some((session, held)) = self.0.take() {
            tokio::spawn(async move { session.close(&held).await });
        }
    }
}
