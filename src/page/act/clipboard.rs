//! Brings the session's clipboard to the document that an action is about to reach.

use serde_json::json;

use crate::bidi::ContextId;
use crate::error::Result;
use crate::page::script;
use crate::session::{Act, InputTab};

/// A paste has to be answered while its key is down, so the page library gets the contents beforehand.
pub(super) async fn offer(tab: &InputTab, frame: &ContextId, is_script: bool) -> Result<()> {
    let formats = tab.session().clipboard.contents().map(|contents| contents.formats);
    if formats.is_none() && !is_script {
        return Ok(());
    }
    script::act(
        tab,
        frame,
        Act::OfferClipboard,
        &json!({"clipboard": formats.unwrap_or_default(), "script": is_script}),
    )
    .await
}
