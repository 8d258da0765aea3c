//! How input differs between the browsers, and the CDP that Chrome needs for it.

use std::time::Duration;

use serde_json::json;

use super::Workaround;
use crate::bidi::ContextId;
use crate::browser::chrome::Recipient;
use crate::browser::{Browser, Kind};
use crate::error::Result;

/// What the browser does with input by itself. For the rest, the page library stands in.
#[derive(Debug, Clone, Copy)]
pub struct Abilities {
    /// Pointer input that is sent to a page goes on into its frames of other origins.
    pub routes_pointer: bool,
    /// A window in the background still gets `focus`, `blur` and `change`.
    pub moves_focus: bool,
    /// `InsertText` works.
    pub inserts_text: bool,
    /// Releasing the button ends an HTML drag with a drop.
    pub drops: bool,
    /// `input.setFiles` works. In Firefox it needs a preference that lets every page's process read files, and
    /// a Snap or Flatpak cannot read the agent's.
    pub sets_files: bool,
    /// Presses, keys and the wheel are lost until a new page has been painted.
    pub drops_input_before_paint: bool,
    /// The wheel is lost in a page's first moments on the screen.
    pub drops_early_wheel: bool,
    /// A dialog that opens this soon after another is neither reported nor can be answered; see `dialogs`.
    pub blind_after_dialog: Duration,
}

impl Browser {
    pub fn abilities(&self) -> Abilities {
        let chrome = self.kind() == Kind::Chrome;
        Abilities {
            routes_pointer: chrome,
            moves_focus: chrome,
            inserts_text: chrome,
            drops: chrome,
            sets_files: chrome && self.profile.package().is_none(),
            drops_input_before_paint: chrome,
            drops_early_wheel: !chrome,
            blind_after_dialog: if self.can_find_hidden_dialogs() { Duration::ZERO } else { self.hides_dialogs_for() },
        }
    }

    /// Whether a pointer press in a window's selected tab draws the focus from the browser's other windows.
    pub fn press_takes_focus(&self) -> bool {
        self.kind() == Kind::Chrome
    }
}

/// Enters text at the tab's focus in one trusted edit, as an input method does. BiDi has only keys.
pub struct InsertText<'a>(pub &'a str);

impl Workaround for InsertText<'_> {
    type Output = ();

    async fn run(self, browser: &Browser, tab: &ContextId) -> Result<()> {
        browser.cdp().send(Recipient::Page(tab), "Input.insertText", json!({"text": self.0})).await.map(drop)
    }
}
