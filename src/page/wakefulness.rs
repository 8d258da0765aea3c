//! Keeping a tab at work while nobody sees it. Each request is made once, and holds until the tab is let go.

use crate::browser::workarounds::wakefulness::{Foreground, KeepDrawing, LeaveFront, SeemInFront, SeemVisible};
use crate::error::Result;
use crate::session::{InputTab, Tab};

/// Enough for a picture. The page notices nothing.
pub async fn keep_drawing(tab: &Tab) -> Result<()> {
    tab.state().wakefulness.draws.get_or_try_init(|| tab.read_by_workaround(tab.context(), KeepDrawing)).await.copied()
}

/// Has the page also believe that it is seen, as input and lazy loading need.
pub async fn wake(tab: &Tab) -> Result<()> {
    tab.state()
        .wakefulness
        .seems_visible
        .get_or_try_init(|| tab.read_by_workaround(tab.context(), SeemVisible))
        .await?;
    keep_drawing(tab).await
}

/// Has the page also believe that it has the focus, as it would if a person were acting in it.
pub async fn wake_for_action(tab: &InputTab) -> Result<()> {
    let seem_in_front = || {
        let foreground = Foreground::default();
        tab.when_released(LeaveFront(foreground.clone()));
        tab.act_by_workaround(tab.context(), SeemInFront(foreground))
    };
    tab.state().wakefulness.seems_in_front.get_or_try_init(seem_in_front).await?;
    wake(tab).await
}
