//! "Capture this page": a picture of a whole page of the person's, for them alone.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::caller::{Caller, Environment, Progress, ToCaller};
use crate::error::{Code, Result};
use crate::extension::TabNumber;
use crate::extension::messages::{CaptureStage, ShowCapture};
use crate::page::see::screenshot::{Camera, Shot};
use crate::page::see::scrolling;
use crate::session::{Host, Sessions};

const TIMEOUT: Duration = Duration::from_secs(120);
const RESTORE_TIMEOUT: Duration = Duration::from_secs(5);
/// How often the window is told of the progress, which is also how a Cancel is noticed.
const TELL_EVERY: Duration = Duration::from_millis(200);
const PART_BYTES: usize = 1 << 20;

/// One press of the popup's button.
pub struct Capture {
    pub host: Arc<Host>,
    /// Names the window that waits for the picture.
    pub id: String,
    pub tab: TabNumber,
}

impl Capture {
    pub async fn run(self, sessions: Arc<Sessions>) {
        let Shot { png, width, height, cut_at, .. } = match self.take(&sessions).await {
            Ok(shot) => shot,
            Err(error) => {
                self.tell(CaptureStage::Failed { why: error.message }).await;
                return;
            }
        };
        for part in png.chunks(PART_BYTES) {
            self.tell(CaptureStage::Part { base64: BASE64_STANDARD.encode(part) }).await;
        }
        self.tell(CaptureStage::Done { width, height, is_cut: cut_at.is_some() }).await;
    }

    async fn take(&self, sessions: &Sessions) -> Result<Shot> {
        let (caller, progress) = Caller::new(Environment::default());
        let private = sessions.open_private_tab(&self.host, self.tab, caller, TIMEOUT).await?;
        let (tab, camera) = (&private.tab, Camera::plain(&private.tab));
        let shot = tokio::select! {
            shot = tab.call().within("the page", camera.full_page()) => shot,
            () = self.relay_until_cancelled(progress) => Err(Code::Cancelled.because("it was cancelled")),
        };
        // A capture that was cut short has not scrolled back yet, and could not once the tab is released.
        let frames = tab.frames().into_iter().map(|(frame, _)| frame).collect();
        let _ = tokio::time::timeout(RESTORE_TIMEOUT, scrolling::restore(tab.clone(), frames)).await;
        private.release().await;
        shot
    }

    async fn relay_until_cancelled(&self, mut progress: UnboundedReceiver<ToCaller>) {
        let (mut done, mut total) = (0, 0);
        while self.tell(CaptureStage::Scrolling { done, total }).await {
            tokio::time::sleep(TELL_EVERY).await;
            while let Ok(ToCaller::Progress(Progress::Step { done: reached, total: all, .. })) = progress.try_recv() {
                (done, total) = (reached, all);
            }
        }
    }

    /// Returns whether the person still wants the picture.
    async fn tell(&self, stage: CaptureStage) -> bool {
        self.host.extension.call(&ShowCapture { capture: &self.id, stage }).await.unwrap_or(false)
    }
}
