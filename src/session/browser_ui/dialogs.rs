//! Answering a page's dialog, and looking out for one that follows it unannounced.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::bidi::Event;
use crate::bidi::browsing_context::{HandleUserPrompt, UserPromptClosed};
use crate::browser::workarounds::Workaround;
use crate::browser::workarounds::dialogs::AnswerDialog;
use crate::error::Result;
use crate::session::{InputTab, Tab};
use crate::util::Locked;

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);

impl InputTab {
    /// The dialog's closing is then among the tab's events.
    pub async fn answer_dialog(&self, answer: HandleUserPrompt) -> Result<()> {
        let looking = CancellationToken::new();
        *self.state().input.dialog_lookout.locked() = Some(looking.clone().drop_guard());
        let (frame, accepted, browser) = (answer.context.clone(), answer.accept, &self.session().host.browser);
        let is_announced = self.guarded(&frame, true, AnswerDialog(answer).run(browser, self.context())).await;
        if is_announced.as_ref().is_ok_and(|is_announced| !is_announced) {
            self.note_dialog_closed(accepted);
        }
        if browser.can_find_hidden_dialogs() {
            tokio::spawn(looking.run_until_cancelled_owned(self.0.clone().look_out_for_dialogs()));
        }
        is_announced.map(drop)
    }
}

impl Tab {
    async fn look_out_for_dialogs(self) {
        let browser = &self.session().host.browser;
        let (mut last_seen, mut last_found) = (Instant::now(), None);
        while last_seen.elapsed() < browser.hides_dialogs_for() && self.held.page.borrow().gone.is_none() {
            sleep(BETWEEN_LOOKS).await;
            let hidden = browser.hidden_dialog(self.context()).await;
            let before = std::mem::replace(&mut last_found, hidden.clone());
            match (hidden, self.dialog()) {
                (Some(hidden), known) if known.as_ref() != Some(&hidden) => {
                    self.held.apply(&Arc::new(Event::UserPromptOpened(hidden)));
                }
                (Some(_), _) => {}
                // The person has answered it, or the page was left.
                (None, known) if known.is_some() && known == before => self.note_dialog_closed(false),
                (None, _) => continue,
            }
            last_seen = Instant::now();
        }
    }

    fn note_dialog_closed(&self, accepted: bool) {
        let closed = UserPromptClosed { context: self.context().clone(), accepted, user_text: None };
        self.held.apply(&Arc::new(Event::UserPromptClosed(closed)));
    }
}
