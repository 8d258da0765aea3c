//! Showing the person an action before it is taken, and holding it to what they were shown.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::Result;
use crate::page::meaning::{Described, Shown};
use crate::page::script::{self, function};
use crate::page::see::screenshot::Camera;
use crate::page::{Handle, Node};
use crate::session::{Exhibit, InputTab};

#[derive(Deserialize, TS)]
struct Proposed {
    text: String,
    secret: bool,
}

#[derive(Serialize, TS)]
struct NoteProposed<'a> {
    handle: &'a Handle,
    op: &'a str,
}
function!(NoteProposed<'_>, reads "noteProposed" => Proposed);

#[derive(Serialize, TS)]
struct RequireAsProposed<'a> {
    handle: &'a Handle,
    op: &'a str,
}
function!(RequireAsProposed<'_>, reads "requireAsProposed" => Described);

/// Asks about an action on an element, which a drag takes onto another. Returns whether there was a need to.
pub(super) async fn on_element(tab: &InputTab, node: &Node, onto: Option<&Node>) -> Result<bool> {
    let Some(asking) = [Some(node), onto].into_iter().flatten().find(|node| tab.needs_allow(&node.frame)) else {
        return Ok(false);
    };
    // Noted before the picture, so that a change between the two counts as one.
    let Proposed { text: mut target, secret } = note(tab, node).await?;
    if let Some(onto) = onto {
        target = format!("{target} onto {}", note(tab, onto).await?.text);
    }
    let picture = picture(tab, Some(node)).await?;
    tab.await_allow(&asking.frame, Exhibit { target, is_secret: secret, picture }).await.map(|()| true)
}

/// Asks about a script or a navigation, if there is a need to.
pub async fn on_page(tab: &InputTab) -> Result<()> {
    if !tab.needs_allow(tab.context()) {
        return Ok(());
    }
    // A tab must be able to leave a page that may not be read.
    let picture = picture(tab, None).await.unwrap_or_default();
    tab.await_allow(tab.context(), Exhibit { picture, ..Exhibit::default() }).await
}

/// Refuses an element that is not what the person allowed the action on. Returns it for the guard to hold it to that.
pub(super) async fn require_as_allowed(tab: &InputTab, node: &Node) -> Result<Shown> {
    let now =
        script::read(tab, &node.frame, &RequireAsProposed { handle: &node.handle, op: &tab.call().op_id }).await?;
    Ok(now.into_shown(&node.frame))
}

async fn note(tab: &InputTab, node: &Node) -> Result<Proposed> {
    script::read(tab, &node.frame, &NoteProposed { handle: &node.handle, op: &tab.call().op_id }).await
}

async fn picture(tab: &InputTab, target: Option<&Node>) -> Result<String> {
    Ok(BASE64_STANDARD.encode(Camera::plain(tab).close_up(target).await?))
}
