//! The session's `@eN` names for elements.

use std::collections::HashMap;

use super::{Handle, Node};
use crate::bidi::ContextId;
use crate::error::{Code, Result};
use crate::session::Tab;
use crate::session::state::{DocumentRefs, Refs};
use crate::util::Locked;

/// The node's number: the same from one view to the next, and never another's.
pub fn number_of(tab: &Tab, node: &Node) -> u64 {
    numbering(tab, |number| number(&node.frame, &node.handle.document, node.handle.id))
}

/// Lends `work` a function from a frame, document and element id to its number, for naming many at once.
pub fn numbering<T>(tab: &Tab, work: impl FnOnce(&mut dyn FnMut(&ContextId, &str, u32) -> u64) -> T) -> T {
    let Refs { documents, last, shown } = &mut *tab.session().state.refs.locked();
    documents.retain(|frame, _| tab.session().tab_with(frame).is_some());
    work(&mut |frame, document, id| {
        if documents.get(frame).is_none_or(|known| known.document != document) {
            let fresh = DocumentRefs {
                tab: tab.id(),
                document: document.to_owned(),
                numbers_by_id: HashMap::new(),
                retired: Vec::new(),
            };
            let replaced = documents.insert(frame.clone(), fresh);
            replaced.iter().flat_map(|old| old.numbers_by_id.values()).for_each(|number| _ = shown.remove(number));
        }
        let numbers = &mut documents.get_mut(frame).expect("it was just put there").numbers_by_id;
        *numbers.entry(id).or_insert_with(|| {
            *last += 1;
            *last
        })
    })
}

/// Has the node get a new number, if the one that it has was shown with another version of its meaning.
pub(super) fn retire_unless_shown_as(tab: &Tab, node: &Node, version: u32) {
    let Some(number) = known_number(tab, &node.frame, &node.handle.document, node.handle.id) else { return };
    if shown_version(tab, number) != version
        && let Some(known) = tab.session().state.refs.locked().documents.get_mut(&node.frame)
    {
        known.retired.extend(known.numbers_by_id.remove_entry(&node.handle.id));
    }
}

/// Call with each ref that a reply shows, and the version of its element's meaning.
pub fn note_shown(tab: &Tab, shown: impl IntoIterator<Item = (u64, u32)>) {
    let mut table = tab.session().state.refs.locked();
    for (number, version) in shown {
        match version {
            0 => table.shown.remove(&number),
            _ => table.shown.insert(number, version),
        };
    }
}

pub(super) fn shown_version(tab: &Tab, number: u64) -> u32 {
    tab.session().state.refs.locked().shown.get(&number).copied().unwrap_or_default()
}

/// The number that the element already has.
pub fn known_number(tab: &Tab, frame: &ContextId, document: &str, id: u32) -> Option<u64> {
    let table = tab.session().state.refs.locked();
    table.documents.get(frame).filter(|known| known.document == document)?.numbers_by_id.get(&id).copied()
}

pub fn node_of(tab: &Tab, number: u64) -> Result<Node> {
    let table = tab.session().state.refs.locked();
    if !(1..=table.last).contains(&number) {
        return Err(Code::UnknownRef.because(format!("no snapshot of this session has shown @e{number}")));
    }
    let found = table.documents.iter().find_map(|(frame, known)| {
        let current = known.numbers_by_id.iter().map(|(&id, &own)| (id, own));
        let (id, _) = current.chain(known.retired.iter().copied()).find(|&(_, own)| own == number)?;
        Some((known.tab, Node { frame: frame.clone(), handle: Handle { document: known.document.clone(), id } }))
    });
    match found {
        Some((owner, _)) if owner != tab.id() => Err(Code::UnknownRef.because(format!("@e{number} is in tab {owner}"))),
        Some((_, node)) if tab.frame(&node.frame).is_some() => Ok(node),
        _ => Err(Code::StaleRef.because(format!("the page that held @e{number} is gone"))),
    }
}
