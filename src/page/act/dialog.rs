//! Answering a page's dialog.

use tokio::time::Instant;

use super::followed::Dialog;
use super::{Aftermath, Followed};
use crate::bidi::Event;
use crate::bidi::browsing_context::HandleUserPrompt;
use crate::error::{Code, Result};
use crate::session::{Exhibit, InputTab, TabEvent};
use crate::util::Locked;

/// Returns the dialog that was answered, and what followed from the answer.
pub async fn answer(tab: &InputTab, accept: bool, text: Option<String>) -> Result<(Dialog, Followed)> {
    let dialog = tab.dialog().ok_or_else(|| Code::NoDialog.because("the tab has no open dialog"))?;
    if text.as_ref().is_some_and(|text| !text.is_empty()) && dialog.r#type != "prompt" {
        return Err(Code::InvalidArgument
            .because(format!("only a prompt takes --text, and this dialog is of type {}", dialog.r#type)));
    }
    let user_text = text.or_else(|| dialog.default_value.clone()).filter(|_| accept && dialog.r#type == "prompt");
    crate::bidi::trace::conceal(user_text.as_deref().unwrap_or_default());
    if tab.needs_allow(&dialog.context) {
        // A page that waits on a dialog cannot be pictured.
        let target = format!("the dialog {:?}", dialog.message);
        tab.await_allow(&dialog.context, Exhibit { target, ..Exhibit::default() }).await?;
        if tab.dialog().is_none_or(|now| now.message != dialog.message) {
            return Err(Code::TargetChanged.because("the dialog closed while the person was asked"));
        }
    }
    let (aftermath, mut events) = (Aftermath::begin(tab), tab.events());
    tab.effect().dispatching();
    let answered = tab.answer_dialog(HandleUserPrompt { context: dialog.context.clone(), accept, user_text }).await;
    if answered.as_ref().is_err_and(|error| error.code == Code::NoDialog) {
        tab.effect().came_to_nothing();
    }
    answered?;
    let closed = async {
        while let Some(event) = events.recv().await {
            if matches!(event, TabEvent::Bidi(event) if matches!(*event, Event::UserPromptClosed(_))) {
                break;
            }
        }
        Ok(())
    };
    tab.call().within("the dialog to close", closed).await?;
    tab.effect().committed();
    *tab.state().input.dialog_answered_at.locked() = Some(Instant::now());
    let followed = match (dialog.r#type.as_str(), accept) {
        ("beforeunload", true) => aftermath.after_navigation(false).await,
        ("beforeunload", false) => Followed::default(),
        _ => aftermath.after_dialog(tab.abilities().blind_after_dialog).await,
    };
    Ok((dialog.into(), followed))
}
