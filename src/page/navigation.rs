//! Taking a tab to another page.

use std::time::Duration;

use tokio::time::timeout;
use url::Url;

use super::act::{Aftermath, Followed, wait};
use super::wakefulness;
use crate::bidi::browsing_context::{Navigate, Readiness, Reload, TraverseHistory};
use crate::error::{Code, Result};
use crate::session::browser_ui::{Notice, NoticeKind};
use crate::session::{InputTab, policy};

const WAKING_TIMEOUT: Duration = Duration::from_secs(2);

pub enum Move {
    To(Url, Readiness),
    Reload(Readiness),
    Back,
    Forward,
}

/// Returns the URL that the tab has reached.
pub async fn navigate(tab: &InputTab, url: &Url) -> Result<String> {
    Ok(go(tab, &Move::To(url.clone(), Readiness::Complete)).await?.url.unwrap_or_else(|| tab.url()))
}

/// Succeeds once the tab has a new page, even one that is still loading at the deadline, or a download or a dialog.
pub async fn go(tab: &InputTab, way: &Move) -> Result<Followed> {
    if let Move::To(url, _) = way {
        policy::permit_destination(tab, url).await?;
    }
    tab.require_no_dialog()?;
    // A page may wait for the focus before it starts. The one that is being left may hang, or be out of reach.
    let _ = timeout(WAKING_TIMEOUT, wakefulness::wake_for_action(tab)).await;
    // An earlier page's error would be taken for this one's.
    tab.browser_ui().take(NoticeKind::CertificateError);
    let mut aftermath = Aftermath::begin(tab);
    tab.effect().dispatching();
    let loading = async {
        send(tab, way).await?;
        finish_if_answered_early(tab, way, &mut aftermath).await
    };
    let sent = tab.call().within("the page to load", loading).await;
    let mut arrived = match sent {
        Ok(()) => true,
        Err(error) => match error.code {
            Code::NoHistory => {
                tab.effect().came_to_nothing();
                return Err(Code::NoHistory.because("the tab's history ends here"));
            }
            Code::DialogOpen => false,
            Code::Timeout if aftermath.has_moved() => false,
            // A download, and a page that sends the tab on at once, both count as failures to the browser.
            Code::BrowserError if aftermath.was_diverted().await => false,
            Code::BrowserError => {
                // The attempt is over and certain, and an error page may stand where the old page was.
                tab.effect().committed();
                require_no_obstacle(tab)?;
                return Err(policy::refusal_of_navigation(tab).unwrap_or(Code::NavigationFailed.because(error.message)));
            }
            _ => return Err(error),
        },
    };
    tab.effect().committed();
    if matches!(way, Move::Back | Move::Forward) {
        // A page from the back-forward cache may come unannounced, and so may its frames.
        let _ = tab.catch_up().await;
        // Firefox answers after a second, whether or not the page has come.
        arrived &= !aftermath.is_on_its_way();
    }
    let followed = aftermath.after_navigation(arrived).await;
    require_no_obstacle(tab).map(|()| followed)
}

/// Firefox answers as soon as the old page or the new one uses the History API. Fails as the browser would have.
async fn finish_if_answered_early(tab: &InputTab, way: &Move, aftermath: &mut Aftermath) -> Result<()> {
    let (Move::To(_, readiness) | Move::Reload(readiness)) = way else { return Ok(()) };
    if !aftermath.saw_history_update() {
        return Ok(());
    }
    aftermath.await_page().await?;
    if matches!(readiness, Readiness::Complete) {
        // The page has come, even if it may not be read.
        let _ = wait::for_load(tab).await;
    }
    Ok(())
}

/// Fails if the tab's page did not come for want of a sign-in or of a trusted certificate.
pub fn require_no_obstacle(tab: &InputTab) -> Result<()> {
    let ui = tab.browser_ui();
    if let Some(Notice { about, detail, .. }) = ui.take(NoticeKind::CertificateError) {
        let cause = format!("the certificate of {about} is not trusted: {detail}");
        return Err(Code::CertificateError.because(cause).with_detail("origin", about).with_detail("cause", detail));
    }
    // A frame or a resource that wants a sign-in does not fail the page.
    if let Some(Notice { about, detail, .. }) =
        (ui.error_status() == Some(401)).then(|| ui.take(NoticeKind::AuthRequired)).flatten()
    {
        let cause = format!("{about} asks for a user name and password (realm {detail:?})");
        return Err(Code::AuthRequired.because(cause).with_detail("origin", about).with_detail("realm", detail));
    }
    Ok(())
}

async fn send(tab: &InputTab, way: &Move) -> Result<()> {
    let context = tab.context().clone();
    match way {
        Move::To(url, wait) => tab.act(&Navigate { context, url: url.to_string(), wait: *wait }).await.map(drop),
        Move::Reload(wait) => tab.act(&Reload { context, wait: *wait }).await.map(drop),
        Move::Back => tab.act(&TraverseHistory { context, delta: -1 }).await.map(drop),
        Move::Forward => tab.act(&TraverseHistory { context, delta: 1 }).await.map(drop),
    }
}
