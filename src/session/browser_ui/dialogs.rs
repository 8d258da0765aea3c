//! Answering a page's dialog, and looking out for one that follows it unannounced.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::bidi::Event;
use crate::bidi::browsing_context::{HandleUserPrompt, UserPrompt, UserPromptClosed};
use crate::browser::workarounds::Workaround;
use crate::browser::workarounds::dialogs::AnswerDialog;
use crate::error::Result;
use crate::session::{InputTab, Tab};
use crate::util::Locked;

const BETWEEN_LOOKS: Duration = Duration::from_millis(50);
/// Marionette gives a dialog's text, but not whether it is an alert or a confirm.
const UNKNOWN_TYPE: &str = "unknown";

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
        let mut last_seen = Instant::now();
        while last_seen.elapsed() < browser.hides_dialogs_for() && self.held.page.borrow().gone.is_none() {
            sleep(BETWEEN_LOOKS).await;
            match (browser.text_of_dialog(self.context()).await, self.dialog()) {
                (Some(message), None) => {
                    let (context, r#type) = (self.context().clone(), UNKNOWN_TYPE.to_owned());
                    let dialog = UserPrompt { context, r#type, message, default_value: None };
                    self.held.apply(&Arc::new(Event::UserPromptOpened(dialog)));
                }
                // The person has answered it, or the page was left.
                (None, Some(dialog)) if dialog.r#type == UNKNOWN_TYPE => self.note_dialog_closed(false),
                (Some(_), Some(dialog)) if dialog.r#type == UNKNOWN_TYPE => {}
                _ => continue,
            }
            last_seen = Instant::now();
        }
    }

    fn note_dialog_closed(&self, accepted: bool) {
        let closed = UserPromptClosed { context: self.context().clone(), accepted, user_text: None };
        self.held.apply(&Arc::new(Event::UserPromptClosed(closed)));
    }
}
