//! The page's calls that `hook.js` holds, until they are declined or the person is asked for help.

use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Notice, NoticeKind, PrintJob};
use crate::bidi::ContextId;
use crate::secrets::mask_url;
use crate::session::library::{LibraryCall, function};
use crate::session::{HeldTab, Holding, InputTab, Message, Session};
use crate::util::Locked;

const MOST_HELD: usize = 32;
const PERMISSIONS: &[&str] = &["location", "notifications", "camera", "microphone", "camera and microphone", "screen"];

pub(super) struct HeldCall {
    frame: ContextId,
    id: u32,
    notice: Notice,
}

/// The page can forge one, so none of it is trusted.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Call {
    Print(PrintJob),
    ChangedAfterPrint,
    Permission { about: String },
    Passkey,
    Application { about: String },
    Withdrawn,
}

#[derive(Serialize, TS)]
struct SettleHeldCall {
    id: u32,
    /// Absent for a call that stays held: the library then only learns that the daemon has heard of it.
    proceed: Option<bool>,
}
function!(SettleHeldCall, upkeep "settleHeldCall" => ());

impl HeldTab {
    pub(in crate::session) fn awaits_passkey(&self) -> bool {
        self.browser_ui.0.locked().held_calls.iter().any(|call| call.notice.kind == NoticeKind::Passkey)
    }

    pub(super) fn forget_calls_of(&self, frame: &ContextId) {
        let mut state = self.browser_ui.0.locked();
        state.held_calls.retain(|call| call.frame != *frame && *frame != self.context);
        state.print.iter_mut().filter(|_| *frame == self.context).for_each(|job| job.is_own_page = false);
    }
}

impl Session {
    pub(super) fn note_held_call(self: &Arc<Self>, tab: &Arc<HeldTab>, frame: &ContextId, message: &Message) {
        let Some(call) = (message.kind == "held").then(|| Call::deserialize(&message.data).ok()).flatten() else {
            return;
        };
        let id = u32::deserialize(&message.data["id"]).unwrap_or_default();
        let page = tab.page.borrow().frames.get(frame).map(|frame| frame.url.clone()).unwrap_or_default();
        let settle = |proceed| {
            let (session, frame) = (self.clone(), frame.clone());
            tokio::spawn(async move { session.settle(&frame, id, proceed).await });
        };
        let hold = |notice: Notice| {
            let calls = &mut tab.browser_ui.0.locked().held_calls;
            calls.extend((calls.len() < MOST_HELD).then(|| HeldCall {
                frame: frame.clone(),
                id,
                notice: notice.clone(),
            }));
            settle(None);
            notice
        };
        let notice = match call {
            Call::Withdrawn => {
                return tab.browser_ui.0.locked().held_calls.retain(|it| (&it.frame, it.id) != (frame, id));
            }
            Call::ChangedAfterPrint => {
                return tab.browser_ui.0.locked().print.iter_mut().for_each(|job| job.is_own_page = false);
            }
            _ if tab.is_persons_doing() => return settle(Some(true)),
            Call::Permission { about } if PERMISSIONS.contains(&about.as_str()) => {
                hold(NoticeKind::Permission.about(&about))
            }
            Call::Permission { .. } => return,
            Call::Passkey => hold(NoticeKind::Passkey.about("")),
            Call::Application { about } => {
                settle(Some(false));
                NoticeKind::ApplicationLink.about(&mask_url(&about))
            }
            Call::Print(job) => {
                settle(Some(false));
                self.keep_print(tab, job, &page);
                NoticeKind::Print.about("")
            }
        };
        tab.notify(notice, page);
    }

    /// A popup that prints often closes at once, so its opener keeps the job too.
    fn keep_print(&self, tab: &HeldTab, job: PrintJob, page: &str) {
        let job = PrintJob { page: page.to_owned(), ..job };
        if let Some(opener) = self.tabs().iter().find(|other| tab.holding == Holding::Popup { opener: other.id }) {
            opener.browser_ui.0.locked().print = Some(PrintJob { is_own_page: false, ..job.clone() });
            opener.notify(NoticeKind::Print.about(""), page.to_owned());
        }
        tab.browser_ui.0.locked().print = Some(job);
    }

    /// Returns whether the call's frame was still there.
    async fn settle(&self, frame: &ContextId, id: u32, proceed: Option<bool>) -> bool {
        LibraryCall::new(&SettleHeldCall { id, proceed }).after_events().send(&self.host, frame).await.is_ok()
    }

    /// Returns what the calls were that could still be settled.
    pub(in crate::session) async fn settle_held_calls(&self, tab: &HeldTab, proceed: bool) -> Vec<Notice> {
        let calls = std::mem::take(&mut tab.browser_ui.0.locked().held_calls);
        let settled =
            join_all(Vec::from_iter(calls.iter().map(|call| self.settle(&call.frame, call.id, Some(proceed))))).await;
        calls.into_iter().zip(settled).filter(|(_, is_settled)| *is_settled).map(|(call, _)| call.notice).collect()
    }
}

impl InputTab {
    /// Whether the page waits for a permission or a passkey.
    pub fn has_held_calls(&self) -> bool {
        !self.browser_ui().0.locked().held_calls.is_empty()
    }

    /// Gives the page the error that it would get if the person said no. The browser remembers nothing of it.
    pub async fn decline_held_calls(&self) -> Vec<Notice> {
        let declined = self.session().settle_held_calls(&self.held, false).await;
        self.browser_ui().0.locked().untold.retain(|(notice, _)| !declined.contains(notice));
        declined
    }
}
