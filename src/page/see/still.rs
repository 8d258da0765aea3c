//! Pictures for the live view and the video. They are taken beside the agent's commands, and leave no trace for those.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::layout;
use super::picture::{Picture, png_size};
use super::screenshot::mark;
use crate::browser::workarounds::capture::Screenshot;
use crate::error::{Code, Result};
use crate::page::wakefulness;
use crate::session::Tab;
use crate::session::state::Still;
use crate::util::{Locked, sha256_hex};

/// After a picture the tab is left alone for this many times as long as that took, so that commands keep their pace.
const REST_FACTOR: u32 = 3;
/// An older picture is no longer live.
const STALE_AFTER: Duration = Duration::from_secs(15);

pub async fn take(tab: &Tab) -> Result<Still> {
    tab.call().within("a picture", take_masked(tab)).await
}

/// A command may change the page at any moment, so what is secret before or after the picture is painted over.
async fn take_masked(tab: &Tab) -> Result<Still> {
    let before = layout::measure(tab, None, false).await?;
    wakefulness::keep_drawing(tab).await?;
    let mut png = tab.read_by_workaround(tab.context(), Screenshot(None)).await?;
    let mut after = layout::measure(tab, None, false).await?;
    tab.control().permit_reading()?;
    after.fit_scale_to(png_size(&png)?.0);
    if !before.secrets.is_empty() || !after.secrets.is_empty() {
        let have_moved = before.secrets.len() == after.secrets.len() && before.secrets != after.secrets;
        if have_moved || before.viewport != after.viewport {
            return Err(Code::CaptureFailed.because("a secret moved while the picture was taken"));
        }
        after.secrets.extend(before.secrets);
        let mut picture = Picture::decode(&png)?;
        mark(&mut picture, after.viewport, &after);
        png = picture.encode()?;
    }
    Ok(Still { digest: sha256_hex(&png), png, scale: after.scale })
}

/// The tab's latest picture, at once. Asking is what has the next one taken, at most once in `interval`.
pub fn latest(tab: &Tab, interval: Duration) -> Option<Arc<Still>> {
    let (mut live, began) = (tab.state().views.live.locked(), Instant::now());
    if live.next_due.is_none_or(|due| due <= began) {
        live.next_due = Some(began + tab.call().timeout);
        let tab = tab.clone();
        tokio::spawn(async move {
            let still = take(&tab).await;
            let mut live = tab.state().views.live.locked();
            let rest = (began.elapsed() * REST_FACTOR).min(STALE_AFTER / 3);
            live.next_due = Some((Instant::now() + rest).max(began + interval));
            if let Ok(still) = still {
                live.latest = Some((Arc::new(still), Instant::now()));
            }
        });
    }
    live.latest.clone().filter(|(_, taken)| taken.elapsed() < STALE_AFTER).map(|(still, _)| still)
}
