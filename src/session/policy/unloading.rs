//! A browser stops holding a tab's requests as it closes, while the page is still running and sending its last beacons.
//! So the page is unloaded first.

use std::time::Duration;

use tokio::time::timeout;

use super::guards::is_restricted;
use crate::bidi::browsing_context::HandleUserPrompt;
use crate::bidi::script::{CallFunction, SANDBOX, Target};
use crate::session::{HeldTab, Session};

/// A page that hangs, or will not be left, is closed as it is.
const PATIENCE: Duration = Duration::from_secs(2);
const BLANK: &str = "about:blank";

pub async fn unload(session: &Session, tab: &HeldTab) {
    if tab.url() == BLANK || !is_restricted(session, tab) {
        return;
    }
    let unloaded = async {
        tokio::select! {
            () = async {
                leave(session, tab).await;
                session.host.browser.await_announced(&tab.context).await;
            } => {}
            () = answer_dialogs(session, tab) => {}
            () = session.host.browser.crash_of(&tab.context, false) => {}
        }
        tab.guards.refusals.until_all_answered().await;
    };
    let _ = timeout(PATIENCE, unloaded).await;
}

/// By a script, since only then does the page hear `pagehide` before the next one comes.
async fn leave(session: &Session, tab: &HeldTab) {
    let replace = CallFunction {
        // Chrome's error page sends nothing, and the whole browser crashes if one in a popup goes to a blank page.
        function_declaration: "() => location.protocol !== 'chrome-error:' && !location.replace('about:blank')",
        target: Target { context: tab.context.clone(), sandbox: Some(SANDBOX.to_owned()) },
        arguments: &[],
        await_promise: false,
    };
    let mut changes = tab.page.subscribe();
    let reply = session.host.browser.client.send(&replace).await;
    if reply.is_ok_and(|reply| reply.result.is_none_or(|is_leaving| is_leaving.value != false)) {
        while tab.url() != BLANK && changes.borrow().gone.is_none() && changes.changed().await.is_ok() {}
    }
}

/// As closing the tab would.
async fn answer_dialogs(session: &Session, tab: &HeldTab) {
    let mut changes = tab.page.subscribe();
    loop {
        let dialog = changes.borrow_and_update().dialog.clone();
        if let Some(dialog) = dialog {
            let accept = dialog.r#type == "beforeunload";
            let _ = session
                .host
                .browser
                .client
                .send(&HandleUserPrompt { context: dialog.context, accept, user_text: None })
                .await;
        }
        if changes.changed().await.is_err() {
            return;
        }
    }
}
