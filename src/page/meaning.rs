//! A ref stands for its element and for what the agent was last shown of it: its role, its name and its row.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::script::{self, function};
use super::{Handle, Node, refs};
use crate::bidi::ContextId;
use crate::error::{Error, Result};
use crate::session::Tab;

/// A ref's element, and the version of its meaning that the agent was shown.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Shown {
    #[serde(skip)]
    pub frame: ContextId,
    handle: Handle,
    version: u32,
}

/// An element as it is now, for a reply that is about to show it.
#[derive(Deserialize, TS)]
pub struct Described {
    pub handle: Handle,
    version: u32,
    text: String,
}

#[derive(Serialize, TS)]
struct RequireMeaning<'a>(&'a Shown);
function!(RequireMeaning<'_>, reads "requireMeaning" => ());

#[derive(Serialize, TS)]
struct RenamedByAction<'a>(&'a Shown);
function!(RenamedByAction<'_>, reads "renamedByAction" => Option<Described>);

impl Described {
    pub(super) fn into_shown(self, frame: &ContextId) -> Shown {
        Shown { frame: frame.clone(), handle: self.handle, version: self.version }
    }

    /// Returns its ref and its line, such as `@e4 button "Delete" in "Ada"`. The ref has this meaning from now on.
    pub fn show(&self, tab: &Tab, frame: &ContextId) -> (String, String) {
        let number = refs::number_of(tab, &Node { frame: frame.clone(), handle: self.handle.clone() });
        refs::note_shown(tab, [(number, self.version)]);
        (format!("@e{number}"), format!("@e{number} {}", self.text))
    }
}

impl Shown {
    pub fn of(tab: &Tab, number: u64) -> Result<Shown> {
        let Node { frame, handle } = refs::node_of(tab, number)?;
        Ok(Shown { frame, handle, version: refs::shown_version(tab, number) })
    }

    pub async fn require(&self, tab: &Tab) -> Result<()> {
        script::read(tab, &self.frame, &RequireMeaning(self)).await
    }

    /// The new name that the agent's own action has given the element. The ref then stands for that.
    pub async fn renamed(&self, tab: &Tab) -> Option<String> {
        let now = script::read(tab, &self.frame, &RenamedByAction(self)).await.ok()?;
        now.inspect(|now| drop(now.show(tab, &self.frame))).map(|now| now.text)
    }
}

/// If a ref is refused because its element has changed, adds the ref of the element that has the old meaning now.
pub(super) fn add_replacement_ref(tab: &Tab, frame: &ContextId, mut refusal: Error) -> Error {
    let replacement =
        refusal.details.shift_remove("replacement").and_then(|replacement| Described::deserialize(replacement).ok());
    let Some(replacement) = replacement else { return refusal };
    // In a list that has shifted, the agent may hold the replacement's ref for another row, and be about to use it.
    refs::retire_unless_shown_as(
        tab,
        &Node { frame: frame.clone(), handle: replacement.handle.clone() },
        replacement.version,
    );
    let (reference, line) = replacement.show(tab, frame);
    refusal.message += &format!("; what it stood for is now {line}");
    refusal.with_hint(format!("Use {reference} if that is the one that you mean.")).with_detail("ref", reference)
}
