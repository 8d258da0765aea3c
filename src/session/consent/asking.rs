//! Putting a question to the person. A session has one before them at a time.

use std::time::Duration;

use futures_util::FutureExt;

use crate::bidi::browsing_context::Activate;
use crate::error::{Code, Error, Result};
use crate::extension::{Answer, Asker, Decision, Question};
use crate::session::{Session, Tab};
use crate::util::unix_ms;

/// A browser shows its prompts only for a tab that is in front.
const TAB_IS_SHOWN_WITHIN: Duration = Duration::from_millis(700);

impl Session {
    pub(in crate::session) fn asker(&self) -> Asker {
        Asker { session: self.prefix().to_owned(), name: self.name.clone() }
    }

    pub(in crate::session) fn too_many_questions(&self) -> Error {
        let left = self.host.settings().muted_until_ms.saturating_sub(unix_ms()).div_ceil(60_000);
        Code::TooManyQuestions.because(format!("too many requests got no yes, so none is shown for {left} min"))
    }

    /// Fails with `cannot_ask` if the extension is missing. Dropping the future takes the question off the screen.
    pub async fn ask(&self, question: &Question, timeout: Duration) -> Result<Decision> {
        let waiting = |_| Code::ConsentPending.because("the person has yet to answer this session's last question");
        let _only_question = self.consent.asking.try_lock().map_err(waiting)?;
        self.host.extension.ask(&self.asker(), question, timeout).await
    }
}

impl Tab {
    /// Hands the tab to the person until they answer. Meanwhile no other command reaches it, and nothing is recorded.
    pub async fn ask_for_help(&self, prompt: String) -> Result<Decision> {
        let notice = "The person has been asked for help in the browser.";
        self.hand_over(prompt, false, notice, async {}, self.bring_up_prompts()).await
    }

    /// `first` runs once the tab is the person's and before they are asked, and `meanwhile` until they answer.
    pub(super) async fn hand_over(
        &self,
        prompt: String,
        pointing: bool,
        notice: &str,
        first: impl Future<Output = ()>,
        meanwhile: impl Future<Output = ()>,
    ) -> Result<Decision> {
        let session = self.session();
        session.host.extension.check()?;
        let earlier_commands =
            async { Ok(if self.call().is_step { None } else { Some(session.queue.reach_front().await) }) };
        let nothing_runs = self.call().within("the session's earlier commands", earlier_commands).await?;
        self.control().permit_reading()?;
        let is_hidden = session.is_hidden_from_extension(&self.held);
        let tab = if is_hidden { None } else { Some(session.number_of(&self.held).await?) };
        let _hand_over = self.control().hand_over();
        drop(nothing_runs);
        first.await;

        // The extension brings the tab forward, unless it cannot see it.
        let is_ours_to_show = is_hidden && session.host.settings().allow_help;
        if is_ours_to_show {
            session.host.browser.client.send(&Activate { context: self.context().clone() }).await?;
        }
        let scripted = self.control().was_scripted_at(&self.url());
        let question = Question::Help { tab, url: self.url(), prompt, scripted, pointing };
        self.call().waiting_for_person(notice);
        let reply = tokio::select! {
            reply = session.ask(&question, self.call().remaining()) => reply?,
            never = meanwhile.then(|()| std::future::pending()) => never,
        };
        if is_ours_to_show {
            session.show_cover().await;
        }
        if reply.answer == Answer::Yes {
            self.control().handed_back();
        }
        Ok(reply)
    }

    /// Lets the browser show the prompts that were held back from the agent.
    async fn bring_up_prompts(&self) {
        let session = self.session();
        tokio::time::sleep(TAB_IS_SHOWN_WITHIN).await;
        session.ask_again_for_sign_in(&self.held);
        // The question has the focus, and a browser asks for a passkey only in the window that has it.
        if self.held.awaits_passkey() {
            let _ = session.host.browser.client.send(&Activate { context: self.context().clone() }).await;
        }
        session.settle_held_calls(&self.held, true).await;
    }
}
