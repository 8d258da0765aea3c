//! Keeping a tab at work while nobody sees it. Each request is made once, and holds until the tab is let go.

use tokio::sync::OnceCell;

use crate::browser::gaps::wakefulness::{KeepDrawing, SeemVisible};
use crate::error::Result;
use crate::session::Tab;

#[derive(Default)]
struct Asked {
    to_draw: OnceCell<()>,
    to_seem_visible: OnceCell<()>,
}

/// Enough for a picture. The page notices nothing.
pub async fn keep_drawing(tab: &Tab) -> Result<()> {
    tab.memory::<Asked>().to_draw.get_or_try_init(|| tab.gap(tab.context(), KeepDrawing)).await.copied()
}

/// Has the page also believe that it is seen, as input and lazy loading need.
pub async fn wake(tab: &Tab) -> Result<()> {
    tab.memory::<Asked>().to_seem_visible.get_or_try_init(|| tab.gap(tab.context(), SeemVisible)).await?;
    keep_drawing(tab).await
}
