//! Clears what a killed daemon, or a lost connection, left in a browser. Every step may be repeated.

use std::time::Duration;

use super::journal::{self, Entry};
use crate::bidi::browsing_context::Close;
use crate::browser::{Profile, Reach};
use crate::error::{Code, Result};
use crate::extension::TabNumber;
use crate::extension::messages::{CloseTab, GiveBack, ListTabs, TabInfo};
use crate::home::Home;
use crate::session::Host;

const TIMEOUT: Duration = Duration::from_secs(20);

/// The running browsers that hold leftovers, each with whether it was launched. Entries of closed ones are dropped.
pub fn browsers_with_leftovers(home: &Home) -> Vec<(Profile, bool)> {
    let mut browsers = Vec::new();
    for (path, entry) in journal::entries(home) {
        let profile = Profile::new(entry.browser, entry.profile);
        match profile.reach() {
            Reach::Ready => browsers.push((profile, entry.launched)),
            Reach::DebuggingOff | Reach::Unreadable => {}
            Reach::StalePortFile | Reach::NotRunning => drop(std::fs::remove_file(path)),
        }
    }
    browsers
}

/// Call it on connecting, before the browser has a session.
pub async fn clear_leftovers(home: &Home, host: &Host) {
    for (path, entry) in journal::entries(home) {
        if entry.profile != host.browser.profile.folder {
            continue;
        }
        // After a restart the same numbers name other tabs, and nothing proves whose a restored tab is.
        let cleared = match entry.instance == host.browser.instance {
            true => tokio::time::timeout(TIMEOUT, clear(host, &entry)).await.ok(),
            false => Some(Ok(())),
        };
        match cleared {
            Some(Ok(())) => drop(std::fs::remove_file(path)),
            failed => tracing::warn!(?failed, "an earlier session's tabs could not be cleared"),
        }
    }
}

async fn clear(host: &Host, entry: &Entry) -> Result<()> {
    let extension = &host.extension;
    if extension.check().is_ok() {
        // Loans first: the Agent Window closes with its last tab.
        for (_, loan) in &entry.loans {
            extension.call(&GiveBack(loan)).await?;
        }
        let open = extension.call(&ListTabs {}).await?;
        for tab in half_opened(entry, &open).into_iter().chain(entry.own_tabs.iter().filter_map(|own| own.number)) {
            extension.call(&CloseTab { tab }).await?;
        }
    }
    for own in &entry.own_tabs {
        if host.browser.admit(&own.context).await.is_ok() {
            match host.browser.client.send(&Close { context: own.context.clone() }).await {
                Err(error) if error.code != Code::FrameGone => return Err(error),
                _ => {}
            }
        }
    }
    if let Some(user_context) = &entry.user_context {
        host.browser.remove_user_context(user_context).await?;
    }
    tracing::info!(tabs = entry.own_tabs.len(), loans = entry.loans.len(), "cleared an earlier session");
    Ok(())
}

/// The tab whose opening was cut short before its number was known: the very next one that the browser opened,
/// still blank, and in no window of the person's.
fn half_opened(entry: &Entry, open: &[TabInfo]) -> Option<TabNumber> {
    let after = entry.opening_after?;
    let next = open.iter().filter(|tab| tab.id > after).min_by_key(|tab| tab.id)?;
    let is_own = |tab: &TabInfo| entry.own_tabs.iter().any(|own| own.number == Some(tab.id));
    let mut neighbours = open.iter().filter(|tab| tab.window == next.window && tab.id != next.id);
    (matches!(next.url.as_str(), "about:blank" | "") && neighbours.all(is_own)).then_some(next.id)
}
