//! Brings the session's clipboard to the document that an action is about to reach.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

use crate::bidi::ContextId;
use crate::error::Result;
use crate::page::script::{self, function};
use crate::session::InputTab;

#[derive(Serialize, TS)]
struct OfferClipboard {
    /// A text for each media type.
    clipboard: BTreeMap<String, String>,
    /// Whether the action is a script, which presses nothing.
    script: bool,
}
function!(OfferClipboard, acts "offerClipboard" => ());

/// A paste has to be answered while its key is down, so the page library gets the contents beforehand.
pub(super) async fn offer(tab: &InputTab, frame: &ContextId, is_script: bool) -> Result<()> {
    let formats = tab.session().clipboard.contents().map(|contents| contents.formats);
    if formats.is_none() && !is_script {
        return Ok(());
    }
    script::act(tab, frame, &OfferClipboard { clipboard: formats.unwrap_or_default(), script: is_script }).await
}
