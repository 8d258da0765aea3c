//! Adds to a reply about a tab what has happened there since the last one.

use serde_json::{Map, Value};

use crate::secrets::{mask_fields, mask_known};
use crate::session::Tab;
use crate::session::meanwhile::{Happening, Untold};
use crate::snapshot::fence;

const FIELD: &str = "meanwhile";

/// Moves what is untold into the fields of a reply, or of an error.
pub(super) fn tell(tab: &Tab, fields: &mut Map<String, Value>) {
    let Untold { happenings, dropped } = tab.meanwhile().take();
    let secrets = tab.recorder().typed_secrets();
    let may_be_read = |happening: &&Happening| tab.may_tell_of(&happening.page);
    let line =
        |Happening { kind, text, .. }: &Happening| format!("{kind}: {}", mask_known(&mask_fields(text), &secrets));
    let mut lines = Vec::from_iter(happenings.iter().filter(may_be_read).map(line));
    if !lines.is_empty() {
        lines.extend((dropped > 0).then(|| format!("… and {dropped} more")));
        fields.insert(FIELD.to_owned(), fence(&lines.join("\n")).into());
    }
}

/// What the plain reply gains from those fields.
pub(super) fn written(fields: &Map<String, Value>) -> String {
    fields.get(FIELD).and_then(Value::as_str).map(|told| format!("\nMeanwhile:\n{told}")).unwrap_or_default()
}
