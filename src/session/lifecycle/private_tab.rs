//! A tab of the person's that they themselves have asked the daemon to look at. No session, listing or audit has it.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedRwLockWriteGuard;

use super::{Journal, Sessions};
use crate::caller::Caller;
use crate::error::{Code, Result};
use crate::extension::TabNumber;
use crate::session::policy::Policy;
use crate::session::{Call, Class, Holding, Host, Intent, Session, Sharing, Tab, TabId, Turn};
use crate::util::random_id;

pub struct PrivateTab {
    pub tab: Tab,
    _no_loan_begins: OwnedRwLockWriteGuard<()>,
}

impl Sessions {
    /// Call `PrivateTab::release` afterwards, and do not drop this future: the tab would stay attached.
    pub async fn open_private_tab(
        &self,
        host: &Arc<Host>,
        number: TabNumber,
        caller: Caller,
        timeout: Duration,
    ) -> Result<PrivateTab> {
        let no_loan_begins = host.roster.loans_in_the_making.clone().write_owned().await;
        let context = host.extension.context_of(&host.browser, number).await?;
        if host.roster.holder(|tab| tab.context == context).is_some() {
            return Err(Code::TabInUse.because("an agent holds this tab; take it back first"));
        }
        let journal = Journal::new(&self.home, host);
        journal.close(true);
        let session =
            Session::unlisted(random_id(12), None, host.clone(), Policy::default(), Sharing::default(), journal);
        // As a borrowed tab it would never be closed.
        let held = session.hold(TabId::next(), context, Holding::Borrowed);
        let intent = Intent { verb: "screenshot", class: Class::Read, tab: Some(held.id) };
        let turn = Turn { session: session.clone(), call: Arc::new(Call::new(String::new(), caller, timeout)), intent };
        let private = PrivateTab { tab: Tab::unrestricted(turn, held.clone()), _no_loan_begins: no_loan_begins };
        let attach = async {
            host.browser.admit(&held.context).await?;
            host.browser.prepare(&held.context).await?;
            session.learn_frames(&held).await
        };
        match private.tab.call().within("the tab to answer", attach).await {
            Ok(_) => Ok(private),
            Err(error) => {
                private.release().await;
                Err(error)
            }
        }
    }
}

impl PrivateTab {
    /// Leaves the tab with nothing of tabvalet's in it.
    pub async fn release(self) {
        self.tab.session().release(&self.tab.held, Code::TabNotOwned.because("the capture has ended")).await;
    }
}
