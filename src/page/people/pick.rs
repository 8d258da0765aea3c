//! What the person has pointed at, as refs, snapshot lines and a picture.

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::Result;
use crate::page::meaning::Described;
use crate::page::script::{self, function};
use crate::page::see::picture::Picture;
use crate::page::see::screenshot::Camera;
use crate::page::see::{Wanted, observe};
use crate::page::{Node, refs};
use crate::session::Tab;
use crate::util::Locked;

const TOKENS_FOR_EACH: usize = 300;
/// In CSS pixels.
const TALLEST_PICTURE: u32 = 1000;

#[derive(Serialize, TS)]
struct TakePicks<'a>(&'a str);
function!(TakePicks<'_>, reads "takePicks" => Vec<Pick>);

#[derive(Deserialize, TS)]
struct Pick {
    /// In Unix milliseconds.
    at: u64,
    element: Described,
}

#[derive(Serialize)]
pub struct Picked {
    #[serde(skip)]
    node: Node,
    #[serde(rename = "ref")]
    pub reference: String,
    /// Its line of the snapshot, and the first of those inside it.
    #[serde(skip)]
    pub lines: String,
}

/// The first `most` elements that the person clicked, and how many there were. Those in frames that may not be read are left out.
pub async fn take(tab: &Tab, most: usize) -> Result<(Vec<Picked>, usize)> {
    let (frames, take) = (tab.frames(), TakePicks(&tab.call().op_id));
    let by_frame = join_all(Vec::from_iter(frames.iter().map(|(frame, _)| script::read(tab, frame, &take)))).await;
    let mut picks = Vec::new();
    for ((frame, _), found) in frames.iter().zip(by_frame) {
        picks.extend(found.unwrap_or_default().into_iter().map(|pick| (frame.clone(), pick)));
    }
    picks.sort_by_key(|(_, pick)| pick.at);
    let (count, mut picked) = (picks.len(), Vec::new());
    for (frame, Pick { element, .. }) in picks.into_iter().take(most) {
        let (reference, line) = element.show(tab, &frame);
        let node = Node { frame, handle: element.handle };
        let inside = observe(tab, Some(node.clone()), Wanted::default()).await?.outline.usable(false, false);
        let inside = inside.part(0, TOKENS_FOR_EACH);
        refs::note_shown(tab, inside.refs);
        let lines = match inside.text.starts_with(&format!("{reference} ")) {
            true => inside.text,
            false => inside.text.lines().fold(line, |lines, inner| format!("{lines}\n  {inner}")),
        };
        picked.push(Picked { node, reference, lines });
    }
    Ok((picked, count))
}

/// A PNG of the elements, one below the other.
pub async fn picture(tab: &Tab, picked: &[Picked]) -> Result<Vec<u8>> {
    let (camera, mut crops) = (Camera { max_height: TALLEST_PICTURE, ..Camera::plain(tab) }, Vec::new());
    for Picked { node, .. } in picked {
        // A menu may have closed since the person pointed at it.
        if let Ok(shot) = camera.element(node).await {
            crops.push(Picture::decode(&shot.png)?);
        }
    }
    // A point of this picture is no point of the page.
    *tab.state().views.last_screenshot.0.locked() = None;
    Picture::column(&crops, 12, [128; 3]).encode()
}
