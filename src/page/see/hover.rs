//! Learns which menus open on hover by hovering.

use std::collections::HashSet;
use std::time::Duration;

use super::{Observation, Wanted, observe};
use crate::error::{Code, Result};
use crate::page::act::{Actor, Expectations, MayHold, Point, Subject};
use crate::page::refs;
use crate::session::InputTab;
use crate::snapshot::Outline;
use crate::util::one_line;

const MOST_PROBES: usize = 16;
/// Menus open after a delay, so that a pointer that only passes does not open them.
const OPENING_TIME: Duration = Duration::from_millis(400);
/// A trigger that stays covered or keeps moving is passed over.
const HOVER_PATIENCE: Duration = Duration::from_secs(4);

/// Replaces the outline's guesses with what hovering shows. Returns how many triggers were not tried.
pub async fn probe_hover(tab: &InputTab, seen: &mut Observation) -> Result<usize> {
    let actor = Actor::new(tab.clone(), Expectations::default()).await?;
    actor.require_held_at_most(MayHold::Keys)?;
    let triggers = seen.outline.hover_candidates();
    let at_rest = refs_of(&observe(tab, None, Wanted::default()).await?.outline);
    let (mut still_open, mut tried) = (HashSet::new(), 0);
    for &(index, number) in triggers.iter().take(MOST_PROBES) {
        if tab.call().remaining() < HOVER_PATIENCE * 2 {
            break;
        }
        if !hover(&actor, Subject::Known(refs::node_of(tab, number)?)).await? {
            continue;
        }
        tokio::time::sleep(OPENING_TIME).await;
        let opened = observe(tab, None, Wanted::default()).await?.outline;
        let is_new = |number: u64| !at_rest.contains(&number) && !still_open.contains(&number);
        let entries = opened.lines.iter().filter(|line| line.reference.is_some_and(is_new));
        let names: Vec<_> = entries.map(|line| line.name.as_str()).filter(|name| !name.is_empty()).collect();
        let details = &mut seen.outline.lines[index].details;
        details.may_hover = false;
        details.menu = (!names.is_empty()).then(|| one_line(&names.join(" | "), 300));
        still_open = refs_of(&opened);
        tried += 1;
        // An open menu would cover the next trigger.
        hover(&actor, Subject::InView(Point::default())).await?;
    }
    Ok(triggers.len() - tried)
}

/// Whether the pointer got there.
async fn hover(actor: &Actor, subject: Subject) -> Result<bool> {
    use Code::{StaleRef, TargetCovered, TargetDisabled, TargetHidden, TargetNotFound};
    match tokio::time::timeout(HOVER_PATIENCE, actor.hover(&subject)).await {
        Ok(Ok(_)) => Ok(true),
        Ok(Err(error))
            if !matches!(error.code, StaleRef | TargetCovered | TargetDisabled | TargetHidden | TargetNotFound) =>
        {
            Err(error)
        }
        _ => Ok(false),
    }
}

fn refs_of(outline: &Outline) -> HashSet<u64> {
    outline.lines.iter().filter_map(|line| line.reference).collect()
}
