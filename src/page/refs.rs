//! The session's `@eN` names for elements.

use std::collections::HashMap;
use std::sync::Mutex;

use super::{Handle, Node};
use crate::error::{Code, Result};
use crate::session::{Tab, TabId};
use crate::util::Locked;

#[derive(Default)]
struct Refs(Mutex<Table>);

#[derive(Default)]
struct Table {
    numbers: HashMap<Handle, u64>,
    nodes: HashMap<u64, (TabId, Node)>,
    last: u64,
}

/// The node's number: the same for as long as it lives, and never another's.
pub fn number_of(tab: &Tab, node: &Node) -> u64 {
    let refs = tab.session().memory::<Refs>();
    let Table { numbers, nodes, last } = &mut *refs.0.locked();
    *numbers.entry(node.handle.clone()).or_insert_with(|| {
        *last += 1;
        nodes.insert(*last, (tab.id(), node.clone()));
        *last
    })
}

pub fn node_of(tab: &Tab, number: u64) -> Result<Node> {
    match tab.session().memory::<Refs>().0.locked().nodes.get(&number) {
        Some((owner, _)) if *owner != tab.id() => {
            Err(Code::UnknownRef.because(format!("@e{number} is in tab {owner}")))
        }
        Some((_, node)) if tab.frame(&node.frame).is_some() => Ok(node.clone()),
        Some(_) => Err(Code::StaleRef.because(format!("the frame that held @e{number} is gone"))),
        None => Err(Code::UnknownRef.because(format!("no snapshot of this session has shown @e{number}"))),
    }
}
